/* A part whose points are lines of text: all of XYZ and CSV, and the ASCII forms of PLY and PCD. */
#pragma once

#include "formats/rows/cells.h"
#include "formats/rows/fields.h"

typedef enum {
    OFLY_HOLDS_WORDS, /* Words or padding. */
    OFLY_HOLDS_VALUE,
    OFLY_HOLDS_PACKED, /* PCL's four bytes of color, starting at the field for blue. */
    OFLY_HOLDS_LIST,   /* A count and that many values, all ignored. */
} ofly_column_kind;

typedef struct {
    ofly_column_kind kind;
    uint32_t field; /* In the layout. Coordinates must be doubles. */
} ofly_text_column;

typedef struct {
    ofly_part part;
    ofly_encoding encoding;
    ofly_dialect dialect;
    ofly_gaps gaps;
    GArray *columns;       /* Of ofly_text_column. */
    unsigned least_cells;  /* Columns past these may be left off a row. */
    unsigned header_lines; /* All lie in the head of the file. */
    char *header;          /* A line that joined files repeat, or NULL. */
    bool words_allowed; /* They count as missing values of no role; quoted ones may span lines. */
    bool scan_counts;   /* A line with one number gives the length of a scan. */
    uint64_t first_row, end_row; /* The rows that are points. */
    uint64_t *rows_before;       /* Each block and the end, once counted. */
} ofly_rows;

/* The caller describes the file and frees the result with ofly_part_free. */
ofly_rows *ofly_rows_new(const char *format, const ofly_input *input, ofly_encoding encoding);

static inline void ofly_rows_free(ofly_rows *rows)
{
    ofly_part_free(&rows->part);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_rows, ofly_rows_free)

/* Adds a column, and a field for it at the end of the record. */
void ofly_rows_add_value(ofly_rows *rows, const char *name, ofly_role role, ofly_type type);
void ofly_rows_add_column(ofly_rows *rows, ofly_column_kind kind, uint32_t field);

/* Fails if there are fewer rows than `promised` and the counts of later scans add up to. */
bool ofly_rows_count(ofly_rows *rows, uint64_t promised, ofly_workers *workers, GError **error);

/* For a file whose header says that `total` rows follow `last_header_line` of `head`, with `points`
 * points from row `first` on. Finds the dialect and checks the count. */
bool ofly_rows_expect(ofly_rows *rows, const GString *head, ofly_line last_header_line,
                      uint64_t first, uint64_t points, uint64_t total, ofly_workers *workers,
                      GError **error);

/* row.c: fills `record` from a line, and sets `kept` unless it is a gap. */
bool ofly_rows_parse(const ofly_rows *rows, ofly_line line, uint8_t *record, bool *kept,
                     GError **error);
