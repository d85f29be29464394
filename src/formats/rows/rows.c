#include "formats/rows/rows.h"

#include "formats/rows/quoted.h"

enum { BLOCK_BYTES = 1 << 20, MAX_RECORD_BYTES = 256 << 20, SAMPLE_ROWS = 64 };
G_STATIC_ASSERT((int)BLOCK_BYTES >= (int)OFLY_HEAD_BYTES);

static GString *read_text(const ofly_rows *rows, uint64_t block, GError **error)
{
    g_autoptr(ofly_input) input = ofly_part_reopen(&rows->part, error);
    if (!input) return NULL;
    return (rows->words_allowed ? ofly_read_joined_lines : ofly_read_lines)(
        input, rows->encoding, block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES, error);
}

/* The line before the block's first row. */
static ofly_line skip_header(const ofly_rows *rows, uint64_t block, const GString *text)
{
    ofly_line line = {0};
    for (unsigned i = 0; block == 0 && i < rows->header_lines; i++) ofly_next_line(text, &line);
    return line;
}

static uint64_t count_of(char letter, const char *at, const char *end)
{
    uint64_t count = 0;
    for (; at < end; at++) count += *at == letter;
    return count;
}

static uint64_t lines_in(const char *at, const char *end)
{
    return count_of('\n', at, end) + count_of('\r', at, end);
}

/* Lines are numbered only for a message, by reading up to the bad one again. */
static bool fail_at(const ofly_rows *rows, uint64_t block, const GString *text, ofly_line line,
                    GError **error)
{
    uint64_t number = 1 + lines_in(text->str, line.at);
    for (uint64_t b = 0; b < block; b++) {
        g_autoptr(GString) earlier = read_text(rows, b, NULL);
        if (earlier) number += lines_in(earlier->str, earlier->str + earlier->len);
    }
    if (count_of('"', line.at, line.end) % 2) g_prefix_error(error, "a quote is left open: ");
    g_prefix_error(error, "%s: line %" G_GUINT64_FORMAT ": ", rows->part.name, number);
    return false;
}

static bool repeats_header(const ofly_rows *rows, ofly_line line)
{
    if (!rows->header || g_ascii_isdigit(*line.at)) return false;
    if (!strncmp(line.at, "\ufeff", 3)) line.at += 3;
    size_t length = strlen(rows->header);
    return !strncmp(line.at, rows->header, length) &&
           line.at + length + strspn(line.at + length, " \t") == line.end;
}

/* Steps to the next row, adding the lengths of scans on the way to `claimed`. */
static bool next_row(const ofly_rows *rows, const GString *text, ofly_line *line, uint64_t *claimed)
{
    while (ofly_next_line(text, line)) {
        uint64_t count;
        if (rows->scan_counts && ofly_line_is_count(*line, &count))
            *claimed += MIN(count, UINT64_C(1) << 44);
        else if (!ofly_line_is_idle(*line) && !repeats_header(rows, *line))
            return true;
    }
    return false;
}

static bool read_block(ofly_part *part, uint64_t block, GByteArray *records, GError **error)
{
    const ofly_rows *rows = (const ofly_rows *)part;
    uint64_t row = rows->rows_before ? rows->rows_before[block] : 0, claimed = 0;
    g_byte_array_set_size(records, 0);
    if (row >= rows->end_row) return true;
    g_autoptr(GString) text = read_text(rows, block, error);
    if (!text) return false;

    size_t size = part->layout.record_size, used = 0;
    ofly_line line = skip_header(rows, block, text);
    for (; row < rows->end_row && next_row(rows, text, &line, &claimed); row++) {
        if (row < rows->first_row) continue;
        if (used > MAX_RECORD_BYTES)
            return ofly_fail(error, "%s: most rows leave out most columns", part->name);
        if (used + size > records->len) g_byte_array_set_size(records, used + 256 * size);
        bool kept;
        if (!ofly_rows_parse(rows, line, records->data + used, &kept, error))
            return fail_at(rows, block, text, line, error);
        used += kept ? size : 0;
    }
    g_byte_array_set_size(records, used);
    return true;
}

static void free_rows(ofly_part *part)
{
    ofly_rows *rows = (ofly_rows *)part;
    g_array_unref(rows->columns);
    g_free(rows->header);
    g_free(rows->rows_before);
    g_free(rows);
}

ofly_rows *ofly_rows_new(const char *format, const ofly_input *input, ofly_encoding encoding)
{
    ofly_rows *rows = g_new(ofly_rows, 1);
    *rows = (ofly_rows){
        .part = {.read = read_block, .free = free_rows, .costly = true},
        .encoding = encoding,
        .columns = g_array_new(FALSE, FALSE, sizeof(ofly_text_column)),
        .end_row = UINT64_MAX,
    };
    ofly_part_init(&rows->part, format, input);
    rows->part.blocks = (ofly_input_size(input) + BLOCK_BYTES - 1) / BLOCK_BYTES;
    return rows;
}

void ofly_rows_add_column(ofly_rows *rows, ofly_column_kind kind, uint32_t field)
{
    g_array_append_vals(rows->columns, &(ofly_text_column){kind, field}, 1);
}

void ofly_rows_add_value(ofly_rows *rows, const char *name, ofly_role role, ofly_type type)
{
    ofly_layout *layout = &rows->part.layout;
    ofly_rows_add_column(rows, OFLY_HOLDS_VALUE, layout->field_count);
    /* Writers print more digits than the float that they declare can hold. */
    ofly_layout_add_named(layout, name, role, role <= OFLY_ROLE_Z ? OFLY_F64 : type,
                          layout->record_size);
}

typedef struct {
    ofly_rows *rows;
    _Atomic uint64_t claimed;
} census;

static bool count_block(void *context, uint64_t block, int lane G_GNUC_UNUSED, GError **error)
{
    census *job = context;
    g_autoptr(GString) text = read_text(job->rows, block, error);
    if (!text) return false;
    uint64_t count = 0, claimed = 0;
    ofly_line line = skip_header(job->rows, block, text);
    while (next_row(job->rows, text, &line, &claimed)) count++;
    job->rows->rows_before[block + 1] = count;
    job->claimed += claimed;
    return true;
}

bool ofly_rows_count(ofly_rows *rows, uint64_t promised, ofly_workers *workers, GError **error)
{
    uint64_t blocks = rows->part.blocks;
    census job = {rows, promised};
    rows->rows_before = g_new0(uint64_t, blocks + 1);
    if (!ofly_parallel_for(workers, blocks, count_block, &job, error)) return false;
    for (uint64_t b = 0; b < blocks; b++) rows->rows_before[b + 1] += rows->rows_before[b];
    rows->part.points = rows->rows_before[blocks];
    return rows->part.points >= job.claimed ||
           ofly_fail(error,
                     "%s: cut short: it holds %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
                     " rows that it announces",
                     rows->part.name, rows->part.points, (uint64_t)job.claimed);
}

bool ofly_rows_expect(ofly_rows *rows, const GString *head, ofly_line last_header_line,
                      uint64_t first, uint64_t points, uint64_t total, ofly_workers *workers,
                      GError **error)
{
    if (!ofly_layout_check(&rows->part.layout, error)) return ofly_fail_in(error, rows->part.name);
    ofly_line sample[SAMPLE_ROWS], line = last_header_line;
    size_t sampled = 0;
    while (sampled < SAMPLE_ROWS && ofly_next_line(head, &line)) sample[sampled++] = line;
    rows->dialect = ofly_guess_dialect(sample, sampled);
    if (rows->dialect.separator == '\t') rows->dialect.separator = ' ';
    rows->header_lines = count_of('\n', head->str, last_header_line.end + 1);
    rows->least_cells = rows->columns->len;
    rows->first_row = first, rows->end_row = first + points;

    if (!ofly_rows_count(rows, total, workers, error)) return false;
    if (rows->part.points > total)
        return ofly_fail(error,
                         "%s: it holds %" G_GUINT64_FORMAT
                         " rows, but its header announces %" G_GUINT64_FORMAT,
                         rows->part.name, rows->part.points, total);
    rows->part.points = points;
    return true;
}
