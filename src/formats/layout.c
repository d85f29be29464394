#include "formats/layout.h"

#include <float.h>

#include "base/cursor.h"
#include "base/vectorized.h"

enum { STRIP = 512, GRAY = 0xc8c8c8 }; /* A strip of records stays in the first-level cache. */

size_t ofly_type_size(ofly_type type)
{
    static const uint8_t sizes[OFLY_TYPE_COUNT] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

const char *ofly_role_name(ofly_role role)
{
    static const char *const names[OFLY_ROLE_OTHER] = {
        "x", "y", "z", "red", "green", "blue", "intensity", "classification"};
    return names[role];
}

void ofly_layout_add(ofly_layout *layout, ofly_field field)
{
    if (field.scale == 0) field.scale = 1;
    layout->fields = g_renew(ofly_field, layout->fields, layout->field_count + 1);
    layout->fields[layout->field_count++] = field;
    layout->record_size = MAX(layout->record_size, field.at + ofly_type_size(field.type));
}

static bool has_name(const ofly_layout *layout, const char *name)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (g_ascii_strcasecmp(layout->fields[i].name, name) == 0) return true;
    return false;
}

void ofly_layout_add_unique(ofly_layout *layout, ofly_field field, size_t length)
{
    g_autofree char *stem = g_utf8_make_valid(field.name, -1);
    char suffix[16] = "";
    /* After the first clash, numbers start beyond those that earlier fields can have been given. */
    for (uint32_t number = 2;; number = MAX(number + 1, layout->field_count)) {
        const char *end;
        g_utf8_validate(stem, MIN(strlen(stem), length - strlen(suffix)), &end);
        memset(field.name, 0, sizeof field.name);
        g_snprintf(field.name, sizeof field.name, "%.*s%s", (int)(end - stem), stem, suffix);
        if (!has_name(layout, field.name)) break;
        g_snprintf(suffix, sizeof suffix, "_%u", number);
    }
    ofly_layout_add(layout, field);
}

bool ofly_layout_equal(const ofly_layout *a, const ofly_layout *b)
{
    bool equal = a->record_size == b->record_size && a->field_count == b->field_count;
    for (uint32_t i = 0; equal && i < a->field_count; i++) {
        const ofly_field *f = &a->fields[i], *g = &b->fields[i];
        equal = strcmp(f->name, g->name) == 0 && f->role == g->role && f->type == g->type &&
                f->at == g->at && f->shift == g->shift && f->bits == g->bits &&
                f->scale == g->scale && f->offset == g->offset;
    }
    return equal;
}

ofly_layout ofly_layout_copy(const ofly_layout *layout)
{
    ofly_layout copy = *layout;
    copy.fields = g_memdup2(layout->fields, layout->field_count * sizeof(ofly_field));
    return copy;
}

void ofly_layout_clear(ofly_layout *layout)
{
    g_free(layout->fields);
    *layout = (ofly_layout){0};
}

const ofly_field *ofly_layout_find(const ofly_layout *layout, ofly_role role)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].role == role) return &layout->fields[i];
    return NULL;
}

ofly_columns ofly_layout_columns(const ofly_layout *layout)
{
    bool rgb = ofly_layout_find(layout, OFLY_ROLE_RED) &&
               ofly_layout_find(layout, OFLY_ROLE_GREEN) &&
               ofly_layout_find(layout, OFLY_ROLE_BLUE);
    return (rgb ? OFLY_COLUMN_RGB : 0) |
           (ofly_layout_find(layout, OFLY_ROLE_INTENSITY) ? OFLY_COLUMN_INTENSITY : 0) |
           (ofly_layout_find(layout, OFLY_ROLE_CLASS) ? OFLY_COLUMN_CLASS : 0);
}

bool ofly_layout_check(const ofly_layout *layout, GError **error)
{
    if (layout->record_size > OFLY_MAX_RECORD_SIZE || layout->field_count > OFLY_MAX_FIELDS)
        return ofly_fail(error, "a point may have at most %d bytes and %d attributes",
                         OFLY_MAX_RECORD_SIZE, OFLY_MAX_FIELDS);
    for (int a = 0; a < 3; a++)
        if (!ofly_layout_find(layout, OFLY_ROLE_X + a))
            return ofly_fail(error, "the points have no %c coordinate", "xyz"[a]);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const ofly_field *field = &layout->fields[i];
        if (field->type >= OFLY_TYPE_COUNT || field->role > OFLY_ROLE_OTHER ||
            field->at + ofly_type_size(field->type) > layout->record_size ||
            (size_t)field->shift + MAX(field->bits, 1) > 8 * ofly_type_size(field->type))
            return ofly_fail(error, "attribute \"%s\" does not fit in a point record", field->name);
        /* Squares of distances must stay finite too. */
        double largest = field->role <= OFLY_ROLE_Z ? 1e100 : DBL_MAX;
        if (!(fabs(field->scale) <= largest && fabs(field->offset) <= largest) || field->scale == 0)
            return ofly_fail(error, "attribute \"%s\" has an unusable scale or offset",
                             field->name);
    }
    return true;
}

void ofly_field_decode(const ofly_field *field, const void *records, size_t stride, size_t count,
                       double *values)
{
    const uint8_t *at = (const uint8_t *)records + field->at;
    double scale = field->scale, offset = field->offset;
    if (field->bits) {
        uint64_t mask = UINT64_MAX >> (64 - field->bits);
        size_t size = ofly_type_size(field->type);
        for (size_t i = 0; i < count; i++, at += stride) {
            uint64_t word = *at;
            if (size > 1) memcpy(&word, at, size);
            values[i] = (double)(word >> field->shift & mask) * scale + offset;
        }
        return;
    }
#define DECODE(type, load)                                                                         \
    case type:                                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = (double)load(at + i * stride) * scale + offset;                            \
        break
    switch (field->type) {
        DECODE(OFLY_U8, ofly_load_u8);
        DECODE(OFLY_I8, ofly_load_i8);
        DECODE(OFLY_U16, ofly_load_u16);
        DECODE(OFLY_I16, ofly_load_i16);
        DECODE(OFLY_U32, ofly_load_u32);
        DECODE(OFLY_I32, ofly_load_i32);
        DECODE(OFLY_U64, ofly_load_u64);
        DECODE(OFLY_I64, ofly_load_i64);
        DECODE(OFLY_F32, ofly_load_f32);
        DECODE(OFLY_F64, ofly_load_f64);
    default:
        g_assert_not_reached();
    }
}

void ofly_field_limits(const ofly_field *field, double *low, double *high)
{
    bool is_signed = field->type % 2 && !field->bits;
    int bits = field->bits ? field->bits : 8 * (int)ofly_type_size(field->type);
    double span = ldexp(1, bits - is_signed);
    *low = is_signed ? -span : 0;
    *high = floor(nextafter(span, 0));
}

/* Rounds to nearest without a call, which baseline x86-64 would need for rint. */
static inline double nearest(double value)
{
    double large = copysign(0x1p52, value);
    return fabs(value) < 0x1p52 ? value + large - large : value;
}

bool ofly_field_encode(const ofly_field *field, const double *values, size_t count, void *records,
                       size_t stride)
{
    uint8_t *at = (uint8_t *)records + field->at;
    double scale = field->scale, offset = field->offset, low, high;
    ofly_field_limits(field, &low, &high);
    uint64_t mask = field->bits ? UINT64_MAX >> (64 - field->bits) << field->shift : UINT64_MAX;
    int shift = field->bits ? field->shift : 0;
    bool fits = true;
#define ENCODE_REAL(real)                                                                          \
    for (size_t i = 0; i < count; i++)                                                             \
    memcpy(at + i * stride, &(real){(values[i] - offset) / scale}, sizeof(real))
#define ENCODE_INTEGER(word, load)                                                                 \
    for (size_t i = 0; i < count; i++) {                                                           \
        double wanted = nearest((values[i] - offset) / scale);                                     \
        double value = wanted > low ? MIN(wanted, high) : low;                                     \
        uint64_t stored = value < 0x1p63 ? (uint64_t)(int64_t)value : (uint64_t)value;             \
        fits &= value == wanted;                                                                   \
        stored = (load(at + i * stride) & ~mask) | stored << shift;                                \
        memcpy(at + i * stride, &stored, sizeof(word));                                            \
    }
    size_t size = ofly_type_size(field->type);
    if (field->type == OFLY_F32) {
        ENCODE_REAL(float);
    } else if (field->type == OFLY_F64) {
        ENCODE_REAL(double);
    } else if (size == 1) {
        ENCODE_INTEGER(uint8_t, ofly_load_u8)
    } else if (size == 2) {
        ENCODE_INTEGER(uint16_t, ofly_load_u16)
    } else if (size == 4) {
        ENCODE_INTEGER(uint32_t, ofly_load_u32)
    } else {
        ENCODE_INTEGER(uint64_t, ofly_load_u64)
    }
    return fits;
}

void ofly_copy_column(void *to, size_t to_stride, const void *from, size_t from_stride, size_t size,
                      size_t count)
{
#define COPY(bytes)                                                                                \
    for (size_t i = 0; i < count; i++)                                                             \
        memcpy((uint8_t *)to + i * to_stride, (const uint8_t *)from + i * from_stride, bytes);     \
    break
    switch (size) { /* A constant size makes each copy one move. */
    case 1:
        COPY(1);
    case 2:
        COPY(2);
    case 4:
        COPY(4);
    case 8:
        COPY(8);
    default:
        COPY(size);
    }
}

double ofly_layout_color_peak(const ofly_layout *layout, const void *records, size_t count)
{
    if (!(ofly_layout_columns(layout) & OFLY_COLUMN_RGB)) return 0;
    size_t stride = layout->record_size;
    double peaks[STRIP] = {0}, values[STRIP], peak = 0;
    for (size_t first = 0; first < count; first += STRIP) {
        size_t length = MIN(STRIP, count - first);
        for (int c = 0; c < 3; c++) {
            ofly_field_decode(ofly_layout_find(layout, OFLY_ROLE_RED + c),
                              (const uint8_t *)records + first * stride, stride, length, values);
            for (size_t i = 0; i < length; i++) peaks[i] = MAX(values[i], peaks[i]);
        }
    }
    for (size_t i = 0; i < STRIP; i++) peak = MAX(peaks[i], peak);
    return peak;
}

/* NaN becomes 0. */
static inline uint32_t to_byte(double value)
{
    value = value > 0 ? value : 0;
    return (int32_t)(value < 255 ? value : 255);
}

static void decode_rgb(const ofly_layout *layout, const uint8_t *records, double peak, size_t count,
                       uint32_t *rgb)
{
    bool colored = peak > 0 && ofly_layout_columns(layout) & OFLY_COLUMN_RGB;
    for (size_t i = 0; i < count; i++) rgb[i] = colored ? 0 : GRAY;
    for (int c = 0; colored && c < 3; c++) {
        const ofly_field *field = ofly_layout_find(layout, OFLY_ROLE_RED + c);
        int full = ofly_full_color(peak, field->type >= OFLY_F32);
        double factor = full == UINT16_MAX ? 1.0 / 256 : 255.0 / full, values[STRIP];
        double rounding = full == 1 ? 0.5 : 0;
        ofly_field_decode(field, records, layout->record_size, count, values);
        for (size_t i = 0; i < count; i++)
            rgb[i] |= to_byte(values[i] * factor + rounding) << 8 * c;
    }
}

static void decode_role(const ofly_layout *layout, ofly_role role, const uint8_t *records,
                        size_t count, double *values)
{
    const ofly_field *field = ofly_layout_find(layout, role);
    if (field)
        ofly_field_decode(field, records, layout->record_size, count, values);
    else
        memset(values, 0, count * sizeof *values);
}

/* Four records at a time, for x, y and z as 32-bit integers in a row. Returns how many it did. */
OFLY_VECTORIZED static size_t decode_integer_positions(const ofly_field *const axes[3],
                                                       const uint8_t *records, size_t stride,
                                                       const ofly_samples *strip)
{
    typedef int32_t words __attribute__((vector_size(16), aligned(1), may_alias));
    typedef double reals __attribute__((vector_size(32), aligned(8), may_alias));
    double scale[3], offset[3], *to[3];
    for (int a = 0; a < 3; a++) {
        if (!axes[a] || axes[a]->type != OFLY_I32 || axes[a]->bits ||
            axes[a]->at != axes[0]->at + 4 * a || axes[0]->at + sizeof(words) > stride)
            return 0;
        scale[a] = axes[a]->scale, offset[a] = axes[a]->offset, to[a] = strip->axis[a];
    }
    size_t done = 0, count = strip->count;
    for (const uint8_t *at = records + axes[0]->at; done + 4 <= count; done += 4) {
        words row[4];
        for (int i = 0; i < 4; i++) row[i] = *(const words *)(at + (done + i) * stride);
        words xy[2], z[2];
        for (int i = 0; i < 2; i++) {
            xy[i] = __builtin_shufflevector(row[2 * i], row[2 * i + 1], 0, 4, 1, 5);
            z[i] = __builtin_shufflevector(row[2 * i], row[2 * i + 1], 2, 6, 3, 7);
        }
        words axis[3] = {__builtin_shufflevector(xy[0], xy[1], 0, 1, 4, 5),
                         __builtin_shufflevector(xy[0], xy[1], 2, 3, 6, 7),
                         __builtin_shufflevector(z[0], z[1], 0, 1, 4, 5)};
        for (int a = 0; a < 3; a++)
            *(reals *)(to[a] + done) =
                __builtin_convertvector(axis[a], reals) * scale[a] + offset[a];
    }
    return done;
}

static void decode_positions(const ofly_layout *layout, const uint8_t *records,
                             const ofly_samples *strip)
{
    const ofly_field *axes[3];
    for (int a = 0; a < 3; a++) axes[a] = ofly_layout_find(layout, OFLY_ROLE_X + a);
    size_t done = decode_integer_positions(axes, records, layout->record_size, strip);
    for (int a = 0; a < 3 && done < strip->count; a++)
        decode_role(layout, OFLY_ROLE_X + a, records + done * layout->record_size,
                    strip->count - done, strip->axis[a] + done);
}

void ofly_layout_decode(const ofly_layout *layout, const void *records, double color_peak,
                        ofly_samples *samples)
{
    for (size_t first = 0; first < samples->count; first += STRIP) {
        const uint8_t *at = (const uint8_t *)records + first * layout->record_size;
        ofly_samples strip = ofly_samples_slice(samples, first, MIN(STRIP, samples->count - first));
        double values[STRIP];
        decode_positions(layout, at, &strip);
        if (strip.rgb) decode_rgb(layout, at, color_peak, strip.count, strip.rgb);
        if (strip.intensity) {
            decode_role(layout, OFLY_ROLE_INTENSITY, at, strip.count, values);
            for (size_t i = 0; i < strip.count; i++) strip.intensity[i] = (float)values[i];
        }
        if (strip.classification) {
            decode_role(layout, OFLY_ROLE_CLASS, at, strip.count, values);
            for (size_t i = 0; i < strip.count; i++) strip.classification[i] = to_byte(values[i]);
        }
    }
}

GStrv ofly_layout_names(const ofly_layout *layout)
{
    GStrv names = g_new0(char *, layout->field_count + 1);
    for (uint32_t f = 0; f < layout->field_count; f++) names[f] = g_strdup(layout->fields[f].name);
    return names;
}
