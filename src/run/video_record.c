#include "run/video_record.h"

#include "run/files.h"
#include "run/ownership.h"
#include "run/reader.h"
#include "run/record.h"
#include "run/video.h"

static bool is_record_of(const char *path, const char *video)
{
    g_autoptr(ofly_reader) record = ofly_reader_open(path, NULL);
    g_autofree char *name = g_path_get_basename(video), *whole = g_utf8_make_valid(name, -1);
    g_autofree char *partial = ofly_video_variant(whole, "partial");
    const char *recorded = record ? ofly_text_at(record->head, "video") : "";
    return g_str_equal(recorded, whole) || g_str_equal(recorded, partial);
}

/* Shards and journals count, since they will become run.json. */
static bool has_other_run(const char *folder, const char *video)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        ofly_run_file file = ofly_run_file_named(name);
        if (file.kind != OFLY_FILE_RECORD && file.kind != OFLY_FILE_JOURNAL) continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!is_record_of(path, video)) return true;
    }
    return false;
}

char *ofly_video_record_path(const char *video, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(video);
    g_autofree char *own = g_strconcat(video, "." OFLY_RUN_FILE, NULL);
    if (!g_file_test(own, G_FILE_TEST_EXISTS) && !has_other_run(folder, video))
        return g_build_filename(folder, OFLY_RUN_FILE, NULL);
    bool ours = ofly_check_replaceable(own, "\"" OFLY_RUN_FORMAT "\"", error);
    return ours ? g_steal_pointer(&own) : NULL;
}
