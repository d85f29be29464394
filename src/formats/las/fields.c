#include "formats/las/fields.h"

const ofly_las_format ofly_las_formats[OFLY_LAS_FORMATS] = {
    {20, 0, 0, 0, 0},    {28, 20, 0, 0, 0},   {26, 0, 20, 0, 0},    {34, 20, 28, 0, 0},
    {57, 20, 0, 0, 28},  {63, 20, 28, 0, 34}, {30, 22, 0, 0, 0},    {36, 22, 30, 0, 0},
    {38, 22, 30, 36, 0}, {59, 22, 0, 0, 30},  {67, 22, 30, 36, 38},
};

#define FIELD(name, role, type, at)                                                                \
    {                                                                                              \
        name, OFLY_ROLE_##role, OFLY_##type, at, 0, 0, 1, 0                                        \
    }
#define BITS(name, at, shift, bits)                                                                \
    {                                                                                              \
        name, OFLY_ROLE_OTHER, OFLY_U8, at, shift, bits, 1, 0                                      \
    }

static const ofly_field common[] = {
    FIELD("x", X, I32, 0),
    FIELD("y", Y, I32, 4),
    FIELD("z", Z, I32, 8),
    FIELD("intensity", INTENSITY, U16, 12),
};
static const ofly_field narrow[] = {
    BITS("return_number", 14, 0, 3),
    BITS("number_of_returns", 14, 3, 3),
    BITS("scan_direction_flag", 14, 6, 1),
    BITS("edge_of_flight_line", 14, 7, 1),
    {"classification", OFLY_ROLE_CLASS, OFLY_U8, 15, 0, 5, 1, 0},
    BITS("synthetic", 15, 5, 1),
    BITS("key_point", 15, 6, 1),
    BITS("withheld", 15, 7, 1),
    FIELD("scan_angle", OTHER, I8, 16),
    FIELD("user_data", OTHER, U8, 17),
    FIELD("point_source_id", OTHER, U16, 18),
};
static const ofly_field wide[] = {
    BITS("return_number", 14, 0, 4),
    BITS("number_of_returns", 14, 4, 4),
    BITS("synthetic", 15, 0, 1),
    BITS("key_point", 15, 1, 1),
    BITS("withheld", 15, 2, 1),
    BITS("overlap", 15, 3, 1),
    BITS("scanner_channel", 15, 4, 2),
    BITS("scan_direction_flag", 15, 6, 1),
    BITS("edge_of_flight_line", 15, 7, 1),
    FIELD("classification", CLASS, U8, 16),
    FIELD("user_data", OTHER, U8, 17),
    {"scan_angle", OFLY_ROLE_OTHER, OFLY_I16, 18, 0, 0, 0.006, 0},
    FIELD("point_source_id", OTHER, U16, 20),
};
static const ofly_field gps_time[] = {FIELD("gps_time", OTHER, F64, 0)};
static const ofly_field rgb[] = {
    FIELD("red", RED, U16, 0),
    FIELD("green", GREEN, U16, 2),
    FIELD("blue", BLUE, U16, 4),
};
static const ofly_field infrared[] = {FIELD("nir", OTHER, U16, 0)};
static const ofly_field waveform[] = {
    FIELD("wavepacket_index", OTHER, U8, 0),
    FIELD("wavepacket_offset", OTHER, U64, 1),
    FIELD("wavepacket_size", OTHER, U32, 9),
    FIELD("return_point_wave_location", OTHER, F32, 13),
    FIELD("x_t", OTHER, F32, 17),
    FIELD("y_t", OTHER, F32, 21),
    FIELD("z_t", OTHER, F32, 25),
};

static void add_group(ofly_layout *layout, const ofly_field *fields, size_t count, uint32_t at)
{
    for (size_t i = 0; i < count; i++) {
        ofly_field field = fields[i];
        field.at += at;
        ofly_layout_add(layout, field);
    }
}

ofly_layout ofly_las_standard_layout(int format)
{
#define ADD(group, at) add_group(&layout, group, G_N_ELEMENTS(group), at)
    const ofly_las_format *has = &ofly_las_formats[format];
    ofly_layout layout = {0};
    ADD(common, 0);
    if (format < OFLY_LAS_FIRST_WIDE_FORMAT)
        ADD(narrow, 0);
    else
        ADD(wide, 0);
    if (has->time) ADD(gps_time, has->time);
    if (has->rgb) ADD(rgb, has->rgb);
    if (has->infrared) ADD(infrared, has->infrared);
    if (has->waveform) ADD(waveform, has->waveform);
    return layout;
}

typedef struct __attribute__((packed)) {
    uint8_t reserved[2];
    uint8_t type; /* 0: `options` untyped bytes. Else 1 + an ofly_type + 10 per further element. */
    uint8_t options;
    char name[OFLY_LAS_NAME_LENGTH];
    uint8_t unused[4];
    uint64_t no_data[3], min[3], max[3];
    double scale[3], offset[3];
    char description[32];
} extra_bytes;

G_STATIC_ASSERT(sizeof(extra_bytes) == 192);

enum { EXTRA_BYTES_ID = 4 };
enum { HAS_NO_DATA = 1, HAS_MIN = 2, HAS_MAX = 4, HAS_SCALE = 8, HAS_OFFSET = 16 };

static bool add_described(ofly_layout *layout, const extra_bytes *extra, uint32_t record_size)
{
    ofly_type type = extra->type ? (extra->type - 1) % OFLY_TYPE_COUNT : OFLY_U8;
    int count = extra->type ? 1 + (extra->type - 1) / OFLY_TYPE_COUNT : extra->options;
    if (extra->type > 3 * OFLY_TYPE_COUNT || layout->field_count + count > OFLY_MAX_FIELDS ||
        layout->record_size + count * ofly_type_size(type) > record_size)
        return false;
    g_autofree char *name = g_strstrip(g_strndup(extra->name, sizeof extra->name));
    for (int i = 0; i < count; i++) {
        ofly_field field = {.role = OFLY_ROLE_OTHER, .type = type, .at = layout->record_size};
        int options = extra->type ? extra->options : 0;
        if (options & HAS_SCALE && isfinite(extra->scale[i])) field.scale = extra->scale[i];
        if (options & HAS_OFFSET && isfinite(extra->offset[i])) field.offset = extra->offset[i];
        g_snprintf(field.name, sizeof field.name, count > 1 ? "%s_%d" : "%s",
                   *name ? name : "extra", i);
        ofly_layout_add_unique(layout, field, sizeof field.name - 1);
    }
    return true;
}

/* Descriptions may be spread over several VLRs. One that names more bytes than there are is void.
 */
static void add_described_extras(const ofly_las_frame *frame, ofly_layout *layout)
{
    for (ofly_las_vlr vlr = {0}; ofly_las_next_vlr(frame, "LASF_Spec", EXTRA_BYTES_ID, &vlr);) {
        uint32_t fields_before = layout->field_count, size_before = layout->record_size;
        for (size_t i = 0; i < vlr.size / sizeof(extra_bytes); i++) {
            if (add_described(layout, (const extra_bytes *)vlr.data + i, frame->header.record_size))
                continue;
            layout->field_count = fields_before;
            layout->record_size = size_before;
            return;
        }
    }
}

/* In LAS 1.0 the class has all of its byte. */
static void remove_class_flags(ofly_layout *layout)
{
    uint32_t kept = 0, at = ofly_layout_find(layout, OFLY_ROLE_CLASS)->at;
    for (uint32_t f = 0; f < layout->field_count; f++) {
        ofly_field field = layout->fields[f];
        if (field.role == OFLY_ROLE_CLASS) field.bits = 0;
        if (field.role == OFLY_ROLE_CLASS || field.at != at) layout->fields[kept++] = field;
    }
    layout->field_count = kept;
}

bool ofly_las_layout(const ofly_las_frame *frame, ofly_layout *layout, GError **error)
{
    const ofly_las_header *header = &frame->header;
    int format = header->format & ~OFLY_LAS_COMPRESSED;
    if (format >= OFLY_LAS_FORMATS) return ofly_fail(error, "unknown point format %d", format);
    *layout = ofly_las_standard_layout(format);
    if (header->minor == 0) remove_class_flags(layout);
    uint32_t standard_size = layout->record_size;
    if (header->record_size < standard_size)
        return ofly_fail(error, "point format %d needs %u bytes, and the header gives it %d",
                         format, standard_size, header->record_size);
    for (int a = 0; a < 3; a++) {
        if (header->scale[a] == 0) return ofly_fail(error, "the scale of %c is 0", "xyz"[a]);
        layout->fields[a].scale = header->scale[a];
        layout->fields[a].offset = header->offset[a];
    }
    add_described_extras(frame, layout);
    while (layout->record_size < header->record_size && layout->field_count < OFLY_MAX_FIELDS) {
        ofly_field field = {.role = OFLY_ROLE_OTHER, .type = OFLY_U8, .at = layout->record_size};
        g_snprintf(field.name, sizeof field.name, "extra_%u", field.at - standard_size);
        ofly_layout_add_unique(layout, field, sizeof field.name - 1);
    }
    layout->record_size = header->record_size;
    return ofly_layout_check(layout, error);
}

/* Keeps what the frame says of the same attribute, stored in the same way. */
static void inherit_notes(extra_bytes *extra, const ofly_las_frame *frame)
{
    for (ofly_las_vlr vlr = {0}; ofly_las_next_vlr(frame, "LASF_Spec", EXTRA_BYTES_ID, &vlr);) {
        const extra_bytes *old = (const extra_bytes *)vlr.data;
        for (size_t left = vlr.size / sizeof *old; left; left--, old++) {
            if (old->type != extra->type || strncmp(old->name, extra->name, sizeof old->name) != 0)
                continue;
            memcpy(extra->description, old->description, sizeof old->description);
            extra->options |= old->options & HAS_NO_DATA;
            extra->no_data[0] = old->options & HAS_NO_DATA ? old->no_data[0] : 0;
        }
    }
}

void ofly_las_forget_extra_ranges(ofly_las_frame *frame)
{
    for (ofly_las_vlr vlr = {0}; ofly_las_next_vlr(frame, "LASF_Spec", EXTRA_BYTES_ID, &vlr);) {
        extra_bytes *extra = (extra_bytes *)vlr.data;
        for (size_t left = vlr.size / sizeof *extra; left; left--, extra++) {
            if (extra->type) extra->options &= ~(HAS_MIN | HAS_MAX);
            for (int i = 0; i < 3; i++) extra->min[i] = extra->max[i] = 0;
        }
    }
}

void ofly_las_describe_extras(ofly_las_frame *frame, const ofly_layout *layout)
{
    g_autofree extra_bytes *extras = g_new0(extra_bytes, layout->field_count);
    size_t count = 0, per_vlr = OFLY_LAS_MAX_VLR_SIZE / sizeof *extras;
    for (uint32_t f = 0; f < layout->field_count; f++) {
        const ofly_field *field = &layout->fields[f];
        if (field->at < ofly_las_formats[frame->header.format].size) continue;
        extra_bytes *extra = &extras[count++];
        extra->type = field->type + 1;
        memcpy(extra->name, field->name, strnlen(field->name, sizeof extra->name));
        inherit_notes(extra, frame);
        if (field->scale == 1 && field->offset == 0) continue;
        extra->options |= HAS_SCALE | HAS_OFFSET;
        extra->scale[0] = field->scale;
        extra->offset[0] = field->offset;
    }
    ofly_las_remove_vlrs(frame, "LASF_Spec", EXTRA_BYTES_ID);
    for (size_t first = 0; first < count; first += per_vlr)
        ofly_las_add_vlr(frame, "LASF_Spec", EXTRA_BYTES_ID, extras + first,
                         MIN(per_vlr, count - first) * sizeof *extras);
}
