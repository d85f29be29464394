/* The body of a PLY file as a run of numbers, in any of its encodings. */
#pragma once

#include "base/cursor.h"
#include "formats/ply/ply.h"

typedef struct {
    ofly_cursor bytes; /* Fails at the end, and at a word that is no number. */
    ply_encoding encoding;
} ply_values;

static inline ply_values ply_values_in(GBytes *body, ply_encoding encoding)
{
    return (ply_values){ofly_cursor_of(body), encoding};
}

/* Every value takes a byte at least. */
static inline bool ply_may_hold(const ply_values *in, uint64_t count)
{
    return count <= in->bytes.size - in->bytes.pos;
}

static inline bool ply_at_line_end(const ofly_cursor *in)
{
    return in->pos == in->size || in->data[in->pos] == '\n' || in->data[in->pos] == '\r';
}

/* In text, a record is a line, and VCGLIB has written more on it than its header says. */
static inline void ply_begin_record(ply_values *values)
{
    ofly_cursor *in = &values->bytes;
    if (values->encoding != PLY_ASCII) return;
    while (in->pos && !ply_at_line_end(in)) in->pos++;
    while (in->pos < in->size && g_ascii_isspace(in->data[in->pos])) in->pos++;
}

static inline double ply_take_word(ofly_cursor *in)
{
    const char *text = (const char *)in->data, *end = NULL;
    while (!ply_at_line_end(in) && g_ascii_isspace(text[in->pos])) in->pos++;
    size_t stop = in->pos;
    while (stop < in->size && !g_ascii_isspace(text[stop])) stop++;
    double value = 0;
    /* Some writers follow their locale. */
    for (const char *mark = ".,"; *mark && stop > in->pos && end != text + stop; mark++)
        end = ofly_scan_number(text + in->pos, text + stop, *mark, &value);
    in->failed |= !end || end != text + stop;
    in->pos = stop;
    return value;
}

static inline double ply_take(ply_values *in, ofly_type type)
{
    if (in->encoding == PLY_ASCII) return ply_take_word(&in->bytes);
    size_t size = ofly_type_size(type);
    const uint8_t *at = ofly_cursor_take(&in->bytes, 1, size);
    uint8_t bytes[8];
    for (size_t i = 0; at && i < size; i++)
        bytes[i] = at[in->encoding == PLY_BIG_ENDIAN ? size - 1 - i : i];
    double value = 0;
    if (at) ofly_field_decode(&(ofly_field){.type = type, .scale = 1}, bytes, 0, 1, &value);
    return value;
}

static inline size_t ply_take_length(ply_values *in, const ply_property *list)
{
    double length = ply_take(in, list->length_type);
    in->bytes.failed |= !(length >= 0 && length < 0x1p48 && ply_may_hold(in, (uint64_t)length));
    return in->bytes.failed ? 0 : (size_t)length;
}

static inline void ply_skip(ply_values *in, const ply_property *property)
{
    for (size_t left = property->is_list ? ply_take_length(in, property) : 1; left; left--)
        ply_take(in, property->type);
}
