#include "run/journal.h"

#include <string.h>

#include "base/outfile.h"

typedef struct {
    uint64_t offset, size; /* 0 while the frame is absent. */
} extent;

struct ofly_journal {
    ofly_outfile *file;
    GMutex lock;
    uint64_t size, count;
    extent *places;
};

static char *head_text(const cJSON *head)
{
    g_autofree char *text = cJSON_Print(head);
    text[strlen(text) - strlen("\n}")] = 0;
    return g_strconcat(text, ",\n" OFLY_FRAMES_LINE, NULL);
}

static bool append(ofly_outfile *file, const char *text, GError **error)
{
    return ofly_outfile_append(file, text, strlen(text), error);
}

ofly_journal *ofly_journal_new(const char *path, const cJSON *head, uint64_t count, GError **error)
{
    g_autofree char *text = head_text(head);
    g_autoptr(ofly_journal) journal = g_new(ofly_journal, 1);
    *journal = (ofly_journal){ofly_outfile_new(path, error), .size = strlen(text), .count = count,
                              .places = g_new0(extent, count)};
    return journal->file && append(journal->file, text, error) ? g_steal_pointer(&journal) : NULL;
}

void ofly_journal_free(ofly_journal *journal)
{
    if (!journal) return;
    ofly_outfile_free(journal->file);
    g_mutex_clear(&journal->lock);
    g_free(journal->places);
    g_free(journal);
}

bool ofly_journal_publish(ofly_journal *journal, GError **error)
{
    return ofly_outfile_commit(journal->file, error);
}

bool ofly_journal_add(ofly_journal *journal, uint64_t place, const char *line, GError **error)
{
    g_autofree char *text = g_strconcat(line, "\n", NULL);
    size_t size = strlen(text);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&journal->lock);
    if (!ofly_outfile_write_at(journal->file, journal->size, text, size, error)) return false;
    journal->places[place] = (extent){journal->size, size - 1};
    journal->size += size;
    return true;
}

bool ofly_journal_has(ofly_journal *journal, uint64_t place)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&journal->lock);
    return place < journal->count && journal->places[place].size;
}

void ofly_journal_forget(ofly_journal *journal, uint64_t place)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&journal->lock);
    journal->places[place] = (extent){0};
}

static bool copy_frames(ofly_journal *journal, ofly_outfile *file, ofly_summary *summary,
                        GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (const extent *at = journal->places; at < journal->places + journal->count; at++) {
        if (!at->size) continue;
        size_t start = g_string_assign(line, line->len ? ",\n" : "")->len;
        g_string_set_size(line, start + at->size);
        if (!ofly_outfile_read_at(journal->file, at->offset, line->str + start, at->size, error) ||
            !append(file, line->str, error))
            return false;
        g_autoptr(cJSON) frame = cJSON_Parse(line->str + start);
        if (!frame) return ofly_fail(error, "the journal was changed by another program");
        ofly_summary_add(summary, frame);
    }
    return true;
}

bool ofly_journal_save(ofly_journal *journal, const char *path, const cJSON *head,
                       ofly_ending ending, GError **error)
{
    g_autofree char *start = head_text(head);
    g_autoptr(ofly_summary) summary = ofly_summary_new(path);
    g_autoptr(ofly_outfile) file = ofly_outfile_new(path, error);
    if (!file || !append(file, start, error) || !copy_frames(journal, file, summary, error))
        return false;
    g_autoptr(cJSON) json = ofly_summary_to_json(summary, ending, error);
    if (!json) return false;
    g_autofree char *text = cJSON_Print(json);
    g_autofree char *end = g_strconcat("\n],\n\"summary\": ", text, "}\n", NULL);
    return append(file, end, error) && ofly_outfile_commit(file, error);
}
