/* Binary vertices. Lists make records uneven, so elements that have them are walked once. */
#include "base/cursor.h"
#include "formats/ply/ply.h"

enum { WINDOW_BYTES = 1 << 20, MAX_BLOCK_BYTES = 256 << 20 };

typedef struct {
    ofly_part part;
    bool big_endian;
    GArray *properties;
    GArray *starts; /* Of uint64_t: where each block starts in the file, and where the last ends. */
} ply_part;

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
}

/* The bytes that a list takes, its length included. A senseless length gives more than any file. */
static uint64_t list_size(const ply_property *list, const uint8_t *at, bool big_endian)
{
    uint8_t bytes[8];
    size_t size = ofly_type_size(list->length_type);
    memcpy(bytes, at, size);
    if (big_endian) reverse(bytes, size);
    double length;
    ofly_field_decode(&(ofly_field){.type = list->length_type, .scale = 1}, bytes, 0, 1, &length);
    if (!(length >= 0 && length < 0x1p48)) length = 0x1p48;
    return size + (uint64_t)length * ofly_type_size(list->type);
}

typedef struct {
    ofly_input *input;
    bool big_endian;
    uint64_t offset;
    uint8_t *window;
    uint64_t window_start, window_end;
} walker;

static bool step_over_list(walker *walk, const ply_property *list, GError **error)
{
    size_t size = ofly_type_size(list->length_type);
    if (walk->offset + size > walk->window_end) {
        uint64_t left =
            ofly_input_size(walk->input) - MIN(walk->offset, ofly_input_size(walk->input));
        size_t length = CLAMP(left, size, WINDOW_BYTES);
        if (!ofly_input_read(walk->input, walk->offset, walk->window, length, error)) return false;
        walk->window_start = walk->offset, walk->window_end = walk->offset + length;
    }
    walk->offset +=
        list_size(list, walk->window + (walk->offset - walk->window_start), walk->big_endian);
    return true;
}

/* The least that a record takes. */
static size_t fixed_size(const GArray *properties, bool *has_lists)
{
    size_t size = 0;
    *has_lists = false;
    for (unsigned p = 0; p < properties->len; p++) {
        const ply_property *property = &g_array_index(properties, ply_property, p);
        size += ofly_type_size(property->is_list ? property->length_type : property->type);
        *has_lists |= property->is_list;
    }
    return size;
}

/* Steps over an element, noting in `starts`, if given, where each run of `run` records starts. */
static bool step_over(walker *walk, const ply_element *element, uint64_t run, GArray *starts,
                      GError **error)
{
    bool has_lists;
    size_t size = fixed_size(element->properties, &has_lists);
    if (!ofly_check_room(walk->input, walk->offset, element->count, size, error)) return false;
    for (uint64_t first = 0; first < element->count; first += run) {
        uint64_t count = MIN(run, element->count - first);
        if (starts) g_array_append_val(starts, walk->offset);
        if (!has_lists) walk->offset += count * size;
        for (uint64_t i = 0; has_lists && i < count; i++)
            for (unsigned p = 0; p < element->properties->len; p++) {
                const ply_property *property = &g_array_index(element->properties, ply_property, p);
                if (!property->is_list)
                    walk->offset += ofly_type_size(property->type);
                else if (!step_over_list(walk, property, error))
                    return false;
            }
    }
    if (starts) g_array_append_val(starts, walk->offset);
    return walk->offset <= ofly_input_size(walk->input) ||
           ofly_fail(error, "%s: cut short in a list", ofly_input_name(walk->input));
}

static void remove_lists(const ply_part *ply, GByteArray *records)
{
    ofly_cursor in = {.data = records->data, .size = records->len};
    size_t kept = 0;
    for (unsigned p = 0; in.pos < in.size; p = (p + 1) % ply->properties->len) {
        const ply_property *property = &g_array_index(ply->properties, ply_property, p);
        size_t size = ofly_type_size(property->is_list ? property->length_type : property->type);
        const uint8_t *at = ofly_cursor_take(&in, 1, size);
        if (!at) break;
        if (property->is_list) {
            ofly_cursor_take(&in, list_size(property, at, ply->big_endian) - size, 1);
        } else {
            memmove(records->data + kept, at, size);
            kept += size;
        }
    }
    g_byte_array_set_size(records, kept);
}

static void swap_bytes(const ofly_layout *layout, GByteArray *records)
{
    for (uint32_t f = 0; f < layout->field_count; f++) {
        size_t size = ofly_type_size(layout->fields[f].type), stride = layout->record_size;
        uint8_t *data = records->data;
        for (size_t at = layout->fields[f].at, end = records->len; size > 1 && at < end;
             at += stride)
            size == 4   ? reverse(data + at, 4)
            : size == 8 ? reverse(data + at, 8)
                        : reverse(data + at, 2);
    }
}

static bool read_block(ofly_part *part, uint64_t block, GByteArray *records, GError **error)
{
    const ply_part *ply = (const ply_part *)part;
    const uint64_t *start = &g_array_index(ply->starts, uint64_t, block);
    if (start[1] - start[0] > MAX_BLOCK_BYTES)
        return ofly_fail(error, "%s: the vertices' lists are too long", part->name);
    g_autoptr(ofly_input) input = ofly_part_reopen(part, error);
    g_byte_array_set_size(records, start[1] - start[0]);
    if (!input || !ofly_input_read(input, *start, records->data, records->len, error)) return false;
    if (ply->properties->len > part->layout.field_count) remove_lists(ply, records);
    if (ply->big_endian) swap_bytes(&part->layout, records);
    return ofly_drop_gaps(&part->layout, OFLY_GAPS_ALL_NAN,
                          block * ofly_block_points(&part->layout), records, error) ||
           ofly_fail_in(error, part->name);
}

static void free_part(ofly_part *part)
{
    ply_part *ply = (ply_part *)part;
    g_array_unref(ply->properties);
    g_array_unref(ply->starts);
    g_free(ply);
}

bool ofly_ply_add_binary(ofly_input *input, const ply_header *header, ofly_cloud *cloud,
                         GError **error)
{
    const ofly_role *roles = header->roles;
    const ply_element *elements = ply_element_at(header, 0);
    const ply_element *vertices = &elements[header->vertices];
    ply_part *ply = g_new(ply_part, 1);
    *ply = (ply_part){{.read = read_block, .free = free_part, .geographic = header->geographic},
                      header->encoding == PLY_BIG_ENDIAN,
                      g_array_ref(vertices->properties),
                      g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    g_autoptr(ofly_part) part = &ply->part;
    ofly_part_init(part, "ply", input);
    for (unsigned p = 0; p < ply->properties->len; p++) {
        const ply_property *property = &g_array_index(ply->properties, ply_property, p);
        if (!property->is_list)
            ofly_layout_add_named(&part->layout, property->name, roles[p],
                                  ply_field_type(property, roles[p]), part->layout.record_size);
    }
    if (!ofly_layout_check(&part->layout, error)) return ofly_fail_in(error, part->name);

    g_autofree uint8_t *window = g_malloc(WINDOW_BYTES);
    walker walk = {input, ply->big_endian, header->body, window, 0, 0};
    for (const ply_element *element = elements; element < vertices; element++)
        if (!step_over(&walk, element, element->count, NULL, error)) return false;
    if (!step_over(&walk, vertices, ofly_block_points(&part->layout), ply->starts, error))
        return false;
    if (header->vertices + 1 == (int)header->elements->len &&
        ofly_input_size(input) - walk.offset >= part->layout.record_size)
        return ofly_fail(error, "%s: it holds more than the vertices that its header announces",
                         part->name);
    ofly_part_set_points(part, vertices->count);
    g_ptr_array_add(cloud->parts, g_steal_pointer(&part));
    return true;
}
