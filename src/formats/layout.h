/* Every point format reduces to fixed-size, little-endian records and a layout that names their
 * fields. Records are carried whole, so bytes that no field names survive too. */
#pragma once

#include "lod/samples.h"

/* The values are stored in NPC files. */
typedef enum {
    OFLY_U8 = 0,
    OFLY_I8 = 1,
    OFLY_U16 = 2,
    OFLY_I16 = 3,
    OFLY_U32 = 4,
    OFLY_I32 = 5,
    OFLY_U64 = 6,
    OFLY_I64 = 7,
    OFLY_F32 = 8,
    OFLY_F64 = 9,
    OFLY_TYPE_COUNT
} ofly_type;

size_t ofly_type_size(ofly_type type);

/* What octofly itself understands of a field. The values are stored in NPC files. */
typedef enum {
    OFLY_ROLE_X = 0,
    OFLY_ROLE_Y = 1,
    OFLY_ROLE_Z = 2,
    OFLY_ROLE_RED = 3,
    OFLY_ROLE_GREEN = 4,
    OFLY_ROLE_BLUE = 5,
    OFLY_ROLE_INTENSITY = 6,
    OFLY_ROLE_CLASS = 7,
    OFLY_ROLE_OTHER = 8,
} ofly_role;

const char *ofly_role_name(ofly_role role); /* Not for OFLY_ROLE_OTHER. */

static inline bool ofly_is_color(ofly_role role)
{
    return role >= OFLY_ROLE_RED && role <= OFLY_ROLE_BLUE;
}

/* The value of a full channel, given the largest that a file has: 1, 255 or 65535. */
static inline int ofly_full_color(double peak, bool is_float)
{
    if (is_float && peak <= 1) return 1;
    return peak <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

enum { OFLY_MAX_RECORD_SIZE = 65535, OFLY_MAX_FIELDS = 4096 };

typedef struct {
    char name[64];
    ofly_role role; /* Each but OTHER appears at most once in a layout. */
    ofly_type type;
    uint32_t at;          /* Byte offset in the record. */
    uint8_t shift, bits;  /* For a bit field within an unsigned type; `bits` 0: the whole value. */
    double scale, offset; /* value = stored * scale + offset. Adding a field turns scale 0 to 1. */
} ofly_field;

typedef struct {
    uint32_t record_size;
    uint32_t field_count;
    ofly_field *fields;
} ofly_layout;

/* Start from a zeroed layout. Grows `record_size` to hold the field. */
void ofly_layout_add(ofly_layout *layout, ofly_field field);

/* The same for a name from a file: makes it valid UTF-8 of at most `length` bytes and, by adding a
 * number, unlike the other names in any letter case. */
void ofly_layout_add_unique(ofly_layout *layout, ofly_field field, size_t length);

bool ofly_layout_equal(const ofly_layout *a, const ofly_layout *b);
ofly_layout ofly_layout_copy(const ofly_layout *layout);
GStrv ofly_layout_names(const ofly_layout *layout); /* Of its fields. The caller frees them. */
void ofly_layout_clear(ofly_layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_layout, ofly_layout_clear)

const ofly_field *ofly_layout_find(const ofly_layout *layout, ofly_role role); /* Or NULL. */
ofly_columns ofly_layout_columns(const ofly_layout *layout);

/* Fails unless x, y and z are there, and every field lies in the record with a usable scale. */
bool ofly_layout_check(const ofly_layout *layout, GError **error);

/* Writes the values of one field in `count` records that lie `stride` bytes apart. */
void ofly_field_decode(const ofly_field *field, const void *records, size_t stride, size_t count,
                       double *values);

/* The least and greatest number that an integer field can store, before scale and offset. */
void ofly_field_limits(const ofly_field *field, double *low, double *high);

/* The reverse of decoding, to the nearest value. Returns false if one had to be clamped. */
bool ofly_field_encode(const ofly_field *field, const double *values, size_t count, void *records,
                       size_t stride);

/* Copies `count` items of `size` bytes between two strided arrays. */
void ofly_copy_column(void *to, size_t to_stride, const void *from, size_t from_stride, size_t size,
                      size_t count);

/* The largest color channel in these records; 0 without color. Files do not say whether their
 * colors run to 1, 255 or 65535, so this decides it, once, over all of a file's records. */
double ofly_layout_color_peak(const ofly_layout *layout, const void *records, size_t count);

/* Fills the columns that `samples` has from `samples->count` records. Where the layout lacks an
 * attribute, or `color_peak` is 0, the column gets 0, or light gray for color. */
void ofly_layout_decode(const ofly_layout *layout, const void *records, double color_peak,
                        ofly_samples *samples);
