/* One line into one record. */
#include <errno.h>

#include "formats/rows/rows.h"

enum { QUOTED_BYTES = 40 };

static bool fail_cell(const ofly_field *field, ofly_cell cell, const char *cause, GError **error)
{
    g_autofree char *text = g_strndup(cell.text, MIN(cell.length, QUOTED_BYTES));
    return ofly_fail(error, "%s is \"%s\", which %s", field->name, g_strdelimit(text, "\r", ' '),
                     cause);
}

static bool store_integer(const ofly_field *field, ofly_cell cell, uint8_t *to, GError **error)
{
    size_t size = ofly_type_size(field->type);
    bool is_signed = field->type % 2;
    double limit = (double)(UINT64_C(1) << (8 * size - 1)) * (is_signed ? 1 : 2);
    double least = is_signed ? -limit : 0;
    /* Writers that declare a color as char mean its byte, whichever way they print it. */
    if (size == 1 && ofly_is_color(field->role)) least = -128;
    bool fits = cell.value >= least && cell.value < limit;
    uint64_t bits = 0;
    if (fits && fabs(cell.value) < 0x1p53) {
        bits = (int64_t)cell.value;
        fits = (double)(int64_t)bits == cell.value;
    } else if (size == 8 && cell.value >= least) { /* A double has lost some of its digits. */
        char *end;
        errno = 0;
        bits = is_signed ? (uint64_t)g_ascii_strtoll(cell.text, &end, 10)
                         : g_ascii_strtoull(cell.text, &end, 10);
        fits = errno == 0 && end == cell.text + cell.length;
    }
    for (size_t i = 0; i < size; i++) to[i] = bits >> 8 * i;
    return fits || fail_cell(field, cell, "does not fit its integer type", error);
}

/* PCL prints a color either as an integer or as the float that has the same bits. */
static void store_packed(double value, uint8_t *to)
{
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    if (value >= INT32_MIN && value <= UINT32_MAX && value == (double)(int64_t)value)
        bits = (uint32_t)(int64_t)value;
    memcpy(to, &bits, sizeof bits);
}

static inline bool store(const ofly_field *field, ofly_cell cell, uint8_t *to, GError **error)
{
    if (field->type == OFLY_F64) {
        memcpy(to, &cell.value, sizeof cell.value);
    } else if (field->type == OFLY_F32) {
        float single = (float)cell.value;
        memcpy(to, &single, sizeof single);
    } else {
        return store_integer(field, cell, to, error);
    }
    return true;
}

static bool skip_list(ofly_line *line, ofly_dialect dialect, double length, GError **error)
{
    bool ok = length >= 0 && length <= OFLY_MAX_LINE_BYTES;
    for (int i = 0; ok && i < (int)length; i++) ok = ofly_take_cell(line, dialect).kind;
    return ok || ofly_fail(error, "a list does not have the length that it states");
}

/* Codes and remarks mix numbers with words. What starts as a number does is a mistake. */
static bool is_allowed_word(const ofly_rows *rows, const ofly_field *field, ofly_cell cell)
{
    return rows->words_allowed && field->role == OFLY_ROLE_OTHER &&
           (g_ascii_isalpha(*cell.text) || *cell.text & 0x80);
}

bool ofly_rows_parse(const ofly_rows *rows, ofly_line line, uint8_t *record, bool *kept,
                     GError **error)
{
    ofly_vec position = {0};
    const ofly_field *unfit = NULL; /* A coordinate that is not finite, and its cell. */
    ofly_cell unfit_cell = {0};
    for (unsigned c = 0; c < rows->columns->len; c++) {
        ofly_text_column column = g_array_index(rows->columns, ofly_text_column, c);
        ofly_cell cell = ofly_take_cell(&line, rows->dialect);
        if (!cell.kind && c < rows->least_cells)
            return ofly_fail(error, "the row has %u of its %u values", c, rows->least_cells);
        if (column.kind == OFLY_HOLDS_WORDS) {
            if (c == 0 && ofly_cell_is_total(cell))
                return ofly_fail(error, "a row of totals is not a point");
            if (cell.length > 1 && *cell.text == '"' && cell.text[1] != '"' &&
                !ofly_closing_quote(cell.text, line.end))
                return ofly_fail(error, "the next lines may be points or part of its value");
            continue;
        }
        if (column.kind == OFLY_HOLDS_LIST) {
            if (!skip_list(&line, rows->dialect, cell.value, error)) return false;
            continue;
        }
        const ofly_field *field = &rows->part.layout.fields[column.field];
        if (cell.kind == OFLY_CELL_TEXT && !is_allowed_word(rows, field, cell))
            return fail_cell(field, cell, "is not a number", error);
        if (field->role <= OFLY_ROLE_Z) {
            if (cell.kind != OFLY_CELL_NUMBER)
                return ofly_fail(error, "%s has no value", field->name);
            if (!isfinite(cell.value)) unfit = field, unfit_cell = cell;
            position.axis[field->role] = cell.value;
        }
        if (column.kind == OFLY_HOLDS_PACKED)
            store_packed(cell.value, record + field->at);
        else if (!store(field, cell, record + field->at, error))
            return false;
    }
    if (line.at < line.end && ofly_count_cells(line, rows->dialect).numbers)
        return ofly_fail(error, "the row has more than %u values", rows->columns->len);
    *kept = !unfit;
    return !unfit || ofly_is_gap(position, rows->gaps) ||
           fail_cell(unfit, unfit_cell, "is not a finite number", error);
}
