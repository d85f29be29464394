/* What stands above the points: titles, comments, a count, the names of the columns, their units.
 */
#include "formats/text/text.h"

static char *name_in(ofly_cell cell)
{
    /* An apostrophe keeps a spreadsheet from taking the name for a formula. */
    int guard = cell.length > 1 && cell.text[0] == '\'' && strchr("=+-@", cell.text[1]);
    GString *name = g_string_new_len(cell.text + guard, cell.length - guard);
    g_string_replace(name, "\"\"", "\"", 0);
    g_string_replace(name, " \r", "\r", 0);
    g_string_replace(name, "\r", " ", 0);
    return g_string_free(name, FALSE);
}

static GPtrArray *split_names(ofly_line line, char separator)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    ofly_dialect dialect = {separator, '.'};
    unsigned width = ofly_count_cells(line, dialect).width;
    for (unsigned c = 0; c < MIN(width, OFLY_MAX_FIELDS + 1); c++) {
        ofly_cell cell = ofly_take_cell(&line, dialect);
        bool is_unit = separator == ' ' && c && (*cell.text == '(' || *cell.text == '[');
        if (!is_unit) g_ptr_array_add(names, name_in(cell));
    }
    return names;
}

static int count_coordinates(const GPtrArray *names)
{
    g_autofree ofly_role *roles = g_new(ofly_role, names->len);
    ofly_roles_from_names((const char *const *)names->pdata, names->len, roles);
    int count = 0;
    for (unsigned c = 0; c < names->len; c++) count += roles[c] <= OFLY_ROLE_Z;
    return count;
}

/* The line as a header that names two coordinates or more, or NULL. Its separator need not be that
 * of the rows. */
static GPtrArray *read_names(const text_sample *sample, ofly_line line)
{
    const char *comment = ofly_comment_text(line);
    if (comment) {
        const char *label_end = g_strstr_len(comment, line.end - comment, ": ");
        line.at = label_end ? label_end + 2 : comment;
    }
    const char separators[] = {sample->dialect.separator, ',', ';', '\t', '|', ' '};
    for (size_t s = 0; s < sizeof separators; s++) {
        if (separators[s] != ' ' && !memchr(line.at, separators[s], line.end - line.at)) continue;
        g_autoptr(GPtrArray) names = split_names(line, separators[s]);
        /* A comment may merely mention x and y. */
        if (comment && names->len != sample->usual_width) continue;
        if (count_coordinates(names) >= 2) return g_steal_pointer(&names);
    }
    return NULL;
}

/* A broken first row must be reported like any other, not passed over as a title. */
static bool resembles_row(const text_sample *sample, ofly_line line)
{
    ofly_cell_counts counts = ofly_count_cells(line, sample->dialect);
    unsigned matches = 0, clashes = 0;
    for (unsigned c = 0; c < MIN(counts.width, sample->usual_width); c++) {
        text_column column = text_column_at(sample, c);
        ofly_cell_kind kind = ofly_take_cell(&line, sample->dialect).kind;
        matches += column.numbers > column.texts && kind == OFLY_CELL_NUMBER;
        clashes += column.numbers > column.texts && kind == OFLY_CELL_TEXT;
    }
    if (!counts.texts) return counts.numbers > 0;
    return (matches >= 3 && !clashes) || (matches >= 2 && counts.width == sample->usual_width);
}

static bool is_units_row(const text_sample *sample, ofly_line line)
{
    for (ofly_cell cell; (cell = ofly_take_cell(&line, sample->dialect)).kind;)
        if (cell.length && g_ascii_isdigit(cell.text[cell.length > 1 && *cell.text == '-']))
            return false;
    return true;
}

static void set_names(text_sample *sample, GPtrArray *names, unsigned line)
{
    if (sample->names) g_ptr_array_unref(sample->names);
    sample->names = names, sample->names_line = line;
}

void ofly_text_find_header(text_sample *sample)
{
    unsigned i;
    for (i = 0; i < sample->head_lines; i++) {
        ofly_line line = text_line(sample, i);
        bool idle = ofly_line_is_idle(line);
        if (ofly_line_is_count(line, &sample->first_scan)) {
            sample->scan_counts++;
            continue;
        }
        GPtrArray *names = idle && sample->named ? NULL : read_names(sample, line);
        if (names) {
            set_names(sample, names, i);
            sample->named = true;
        } else if (idle) {
            continue;
        } else if (resembles_row(sample, line) || (sample->named && !is_units_row(sample, line))) {
            break;
        } else if (!sample->named) {
            ofly_cell_counts counts = ofly_count_cells(line, sample->dialect);
            bool fits = counts.width == sample->usual_width && !counts.numbers;
            if (fits) set_names(sample, split_names(line, sample->dialect.separator), i);
            sample->titles += !fits;
        }
    }
    sample->header_lines = i;
}
