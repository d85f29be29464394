#include "formats/rows/quoted.h"
#include "formats/text/text.h"

enum { HEAD_ROWS = 400, STRETCHES = 4, STRETCH_BYTES = 8192, STRETCH_ROWS = 100 };

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

/* Takes lines up to the `most`th that starts as a number does. */
static void add_lines(text_sample *sample, GString *text, unsigned most)
{
    g_ptr_array_add(sample->texts, text);
    for (ofly_line line = {0}; most && ofly_next_line(text, &line);) {
        g_array_append_val(sample->lines, line);
        most -= g_ascii_isdigit(line.at[strspn(line.at, " \t\"-")]);
    }
}

/* The first rows are often unlike the rest: black, at the origin, or whole numbers. */
static bool read_lines(text_sample *sample, GError **error)
{
    GString *head = ofly_read_head(sample->input, &sample->encoding, error);
    if (!head) return false;
    ofly_join_quoted_lines(head);
    add_lines(sample, head, HEAD_ROWS);
    sample->head_lines = sample->lines->len;
    uint64_t size = ofly_input_size(sample->input), unit = sample->encoding.utf16 ? 2 : 1;
    uint64_t taken =
        sample->head_lines ? text_line(sample, sample->head_lines - 1).end + 1 - head->str : 0;
    taken = taken * unit + sample->encoding.mark + 2;
    for (int i = 0; i < STRETCHES && taken < size; i++) {
        uint64_t step = (size - taken) / STRETCHES & ~UINT64_C(1);
        uint64_t from = (taken & ~UINT64_C(1)) + i * step + (step - MIN(step, STRETCH_BYTES));
        GString *text = ofly_read_joined_lines(sample->input, sample->encoding, from,
                                               from + MIN(step, STRETCH_BYTES), error);
        if (!text) return false;
        add_lines(sample, text, STRETCH_ROWS);
    }
    return true;
}

static void add_cell(text_column *column, ofly_cell cell)
{
    column->texts += cell.kind == OFLY_CELL_TEXT;
    if (!isfinite(cell.value)) return;
    if (!column->numbers) column->min = column->max = cell.value;
    column->steps_up += column->numbers && cell.value == column->last + 1;
    column->fractions += cell.value != floor(cell.value);
    column->long_integers += cell.value >= 0x1p53 && cell.value <= 0x1p64 &&
                             strspn(cell.text, "0123456789") == (size_t)cell.length;
    column->min = MIN(column->min, cell.value);
    column->max = MAX(column->max, cell.value);
    column->last = cell.value;
    column->numbers++;
}

static void add_row(text_sample *sample, ofly_line line, unsigned width)
{
    double squared_length = 0, left_change = 0;
    sample->rows++;
    sample->row_bytes += line.end + 1 - line.at;
    if (width > sample->columns->len) g_array_set_size(sample->columns, width);
    for (unsigned c = 0; c < width; c++) {
        ofly_cell cell = ofly_take_cell(&line, sample->dialect);
        text_column *column = &g_array_index(sample->columns, text_column, c);
        double change = isfinite(cell.value) && column->numbers ? cell.value - column->last : 0;
        column->from_left += fabs(change - left_change);
        left_change = change;
        add_cell(column, cell);
        if (c >= 3 && c < 6) squared_length += cell.value * cell.value;
    }
    sample->unit_normals += fabs(squared_length - 1) < 0.02 || squared_length == 0;
}

/* Sums up the rows with three numbers or more, from `header_lines` on. */
static void survey_rows(text_sample *sample)
{
    enum { WIDEST = OFLY_MAX_FIELDS + 1 };
    g_autofree unsigned *by_width = g_new0(unsigned, WIDEST + 1);
    g_autofree unsigned *by_cells = g_new0(unsigned, WIDEST + 1);
    g_array_set_size(sample->columns, 0);
    sample->rows = sample->unit_normals = sample->row_bytes = 0;
    for (unsigned i = sample->header_lines; i < sample->lines->len; i++) {
        ofly_line line = text_line(sample, i);
        if (ofly_line_is_idle(line)) continue;
        ofly_cell_counts row = ofly_count_cells(line, sample->dialect);
        if (row.numbers < 3) continue;
        add_row(sample, line, MIN(row.width, WIDEST));
        by_width[MIN(row.width, WIDEST)]++;
        by_cells[MIN(row.cells, WIDEST)]++;
    }
    sample->usual_width = 0;
    for (unsigned n = 1; n <= WIDEST; n++)
        if (by_width[n] && by_width[n] >= by_width[sample->usual_width]) sample->usual_width = n;
    /* One short row is a mistake; several are a habit. */
    for (sample->least_cells = 0; sample->least_cells < sample->usual_width; sample->least_cells++)
        if (by_cells[sample->least_cells] > 1) break;
}

static ofly_dialect find_dialect(const text_sample *sample)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(ofly_line));
    for (unsigned i = 0; i < sample->lines->len; i++) {
        ofly_line line = text_line(sample, i);
        if (!ofly_line_is_idle(line)) g_array_append_val(lines, line);
    }
    return ofly_guess_dialect((const ofly_line *)lines->data, lines->len);
}

bool ofly_text_sample(const char *path, text_sample *sample, GError **error)
{
    *sample = (text_sample){.input = ofly_input_open(path, error),
                            .texts = g_ptr_array_new_with_free_func(free_text),
                            .lines = g_array_new(FALSE, FALSE, sizeof(ofly_line)),
                            .columns = g_array_new(FALSE, TRUE, sizeof(text_column))};
    if (!sample->input || !read_lines(sample, error)) return false;
    sample->dialect = find_dialect(sample);
    survey_rows(sample);
    ofly_text_find_header(sample);
    if (sample->header_lines) survey_rows(sample);
    return true;
}

void ofly_text_clear_sample(text_sample *sample)
{
    ofly_input_free(sample->input);
    g_ptr_array_unref(sample->texts);
    g_array_unref(sample->lines);
    g_array_unref(sample->columns);
    if (sample->names) g_ptr_array_unref(sample->names);
}
