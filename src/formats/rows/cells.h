/* Splits a line into values. */
#pragma once

#include "formats/rows/lines.h"
#include "formats/rows/number.h"

typedef struct {
    char separator; /* ' ' stands for any run of spaces and tabs. */
    char decimal_mark;
} ofly_dialect;

typedef enum { OFLY_CELL_NONE, OFLY_CELL_EMPTY, OFLY_CELL_NUMBER, OFLY_CELL_TEXT } ofly_cell_kind;

typedef struct {
    ofly_cell_kind kind; /* NONE past the last; EMPTY also for "n/a" and the like. */
    int length;
    const char *text; /* Without its quotes. */
    double value;     /* NaN unless it is a number. */
} ofly_cell;

/* A spreadsheet's last row, whose label would be ignored and whose sums would make a point. */
static inline bool ofly_cell_is_total(ofly_cell cell)
{
    return (cell.length == 5 && !g_ascii_strncasecmp(cell.text, "total", 5)) ||
           (cell.length == 3 && !g_ascii_strncasecmp(cell.text, "sum", 3));
}

/* The quote before `end` that closes the one at `at`, or NULL. Looks at the byte at `end` too. */
const char *ofly_closing_quote(const char *at, const char *end);

/* Takes the next cell off the front of `line`, the slow way. */
ofly_cell ofly_take_any_cell(ofly_line *line, ofly_dialect dialect);

static inline ofly_cell ofly_take_cell(ofly_line *line, ofly_dialect dialect)
{
    if (line->at > line->end) return (ofly_cell){OFLY_CELL_NONE, 0, line->end, NAN};
    const char *text = line->at;
    while (*text == ' ') text++;
    double value;
    const char *end = ofly_scan_number(text, line->end, dialect.decimal_mark, &value);
    if (end && dialect.decimal_mark != dialect.separator) {
        const char *next = end + (end + 1 == line->end && *end == ' '); /* Once a CR. */
        if (*next == dialect.separator || next == line->end) {
            line->at = next + 1;
            return (ofly_cell){OFLY_CELL_NUMBER, (int)(end - text), text, value};
        }
    }
    return ofly_take_any_cell(line, dialect);
}

typedef struct {
    unsigned cells, numbers, texts;
    unsigned width; /* Up to the last cell that is not empty. */
} ofly_cell_counts;

ofly_cell_counts ofly_count_cells(ofly_line line, ofly_dialect dialect);

/* Where a comment's text starts; NULL if the line is not one. */
const char *ofly_comment_text(ofly_line line);

/* True for a comment, and for a line of nothing but blanks, quotes and separators. */
bool ofly_line_is_idle(ofly_line line);

/* True for a line with one whole number, as before each scan of a PTS file. */
bool ofly_line_is_count(ofly_line line, uint64_t *count);

/* The dialect in which these lines read best as rows of three numbers or more. */
ofly_dialect ofly_guess_dialect(const ofly_line *lines, size_t count);
ofly_dialect ofly_dialect_of(const GString *text); /* The same from its first lines. */
