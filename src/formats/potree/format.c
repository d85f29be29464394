/* Potree 2.0, as PotreeConverter 2 writes it: metadata.json, hierarchy.bin and octree.bin. */
#include <brotli/decode.h>

#include "base/cursor.h"
#include "base/random.h"
#include "base/text.h"
#include "formats/inplace/metadata.h"
#include "io/input.h"

#define METADATA "metadata.json"
#define HIERARCHY "hierarchy.bin"

enum { PROXY = 2, CODE_SIZE = 8 };

/* The Brotli encoding stores one attribute after the other, and these two as Morton codes. */
typedef enum { PLAIN, POSITION, RGB } packing;

typedef struct {
    packing packing;
    uint32_t at, size, stored_size;
} attribute;

typedef struct {
    ofly_index index;
    char *hierarchy, *octree;
    GArray *attributes; /* NULL unless compressed. */
    uint64_t stored_size;
} potree;

static GBytes *read_span(const char *path, const ofly_entry *entry, GError **error)
{
    g_autoptr(ofly_input) input = ofly_input_open(path, error);
    return input ? ofly_input_read_bytes(input, entry->offset, entry->size, error) : NULL;
}

/* Records come breadth first, each in the place that its parent's mask gave it. */
static bool read_page(ofly_index *index, const ofly_entry *page, GArray *entries,
                      uint64_t *transfer_bytes, GError **error)
{
    const potree *self = (potree *)index;
    g_autoptr(GBytes) bytes = read_span(self->hierarchy, page, error);
    if (!bytes) return false;
    ofly_cursor in = {.data = g_bytes_get_data(bytes, NULL), .size = page->size};
    g_array_append_vals(entries, page, 1);
    for (unsigned i = 0; i < entries->len && !in.failed; i++) {
        ofly_entry entry = {.cell = g_array_index(entries, ofly_entry, i).cell};
        entry.is_page = ofly_cursor_u8(&in) == PROXY;
        unsigned children = ofly_cursor_u8(&in);
        entry.points = ofly_cursor_u32(&in);
        entry.offset = ofly_cursor_u64(&in);
        entry.size = ofly_cursor_u64(&in);
        if (entry.size == 0) entry.points = 0; /* PotreeConverter leaves a count in empty nodes. */
        g_array_index(entries, ofly_entry, i) = entry;
        for (int child = 0; child < 8 && !entry.is_page; child++) {
            int octant = child >> 2 | (child & 2) | (child & 1) << 2; /* Its high bit is x. */
            ofly_entry listed = {.cell = ofly_index_cell_child(entry.cell, octant)};
            if (children >> child & 1) g_array_append_val(entries, listed);
        }
        in.failed |= entries->len > page->size;
    }
    *transfer_bytes = page->size;
    return !in.failed || ofly_fail(error, "%s: the page at byte %" G_GUINT64_FORMAT " is corrupt",
                                   self->hierarchy, page->offset);
}

/* Bits 0, 3, 6 and so on to 45, packed. */
static uint16_t every_third_bit(uint64_t code)
{
    code &= 0x249249249249;
    code = (code | code >> 2) & 0x0c30c30c30c3;
    code = (code | code >> 4) & 0x00f00f00f00f;
    code = (code | code >> 8) & 0x0000ff0000ff;
    return code | code >> 16;
}

static void unpack(const attribute *what, const uint8_t *column, size_t count, uint8_t *records,
                   size_t stride)
{
    uint8_t *to = records + what->at;
    if (what->packing == PLAIN) ofly_copy_column(to, stride, column, what->size, what->size, count);
    for (size_t i = 0; what->packing != PLAIN && i < count; i++) {
        const uint8_t *codes = column + i * what->stored_size;
        for (int a = 0; a < 3; a++) {
            uint16_t first = every_third_bit(ofly_load_u64(codes) >> a);
            if (what->packing == RGB) {
                memcpy(to + i * stride + a * sizeof first, &first, sizeof first);
                continue;
            }
            uint32_t whole =
                (uint32_t)first << 16 | every_third_bit(ofly_load_u64(codes + CODE_SIZE) >> a);
            memcpy(to + i * stride + a * sizeof whole, &whole, sizeof whole);
        }
    }
}

static bool decompress(const potree *self, GBytes *bytes, size_t count, uint8_t *records)
{
    size_t expected = count * self->stored_size, size = expected;
    g_autofree uint8_t *columns = g_try_malloc(size);
    if (!columns ||
        BrotliDecoderDecompress(g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL), &size,
                                columns) != BROTLI_DECODER_RESULT_SUCCESS ||
        size != expected)
        return false;
    for (size_t i = 0, at = 0; i < self->attributes->len; i++) {
        const attribute *what = &g_array_index(self->attributes, attribute, i);
        unpack(what, columns + at, count, records, self->index.layout.record_size);
        at += count * what->stored_size;
    }
    return true;
}

static bool read_node(ofly_index *index, const ofly_entry *node,
                      const ofly_columns *only G_GNUC_UNUSED, ofly_node_data *data, GError **error)
{
    const potree *self = (potree *)index;
    GByteArray *records = data->records;
    g_autoptr(GBytes) bytes = read_span(self->octree, node, error);
    if (!bytes || !ofly_index_make_room(index, node, bytes, records, error)) return false;
    bool sound = self->attributes ? decompress(self, bytes, node->points, records->data)
                                  : node->size == records->len;
    if (sound && !self->attributes)
        memcpy(records->data, g_bytes_get_data(bytes, NULL), node->size);
    return sound || ofly_fail(error, "%s: the points at byte %" G_GUINT64_FORMAT " are corrupt",
                              self->octree, node->offset);
}

static double element(const cJSON *json, const char *key, int i, double otherwise)
{
    const cJSON *item = cJSON_GetArrayItem(cJSON_GetObjectItem(json, key), i);
    return cJSON_IsNumber(item) ? item->valuedouble : otherwise;
}

static ofly_box get_box(const cJSON *json)
{
    ofly_box box;
    for (int a = 0; a < 3; a++) {
        box.min.axis[a] = element(json, "min", a, INFINITY);
        box.max.axis[a] = element(json, "max", a, -INFINITY);
    }
    return box;
}

static bool add_elements(ofly_index *index, const cJSON *json, const char *name, ofly_type type,
                         int count, packing packing, GError **error)
{
    static const char *const names[][3] = {
        [POSITION] = {"x", "y", "z"}, [RGB] = {"red", "green", "blue"}};
    for (int i = 0; i < count; i++) {
        g_autofree char *own = g_strdup_printf(count > 1 ? "%s_%d" : "%s", name, i);
        /* LAS's angles keep their bytes, under a wrong sign or with no scale. */
        if (type == OFLY_U8 && strcmp(name, "scan angle rank") == 0) type = OFLY_I8;
        double scale = strcmp(name, "scan angle") == 0 ? 0.006 : element(json, "scale", i, 1);
        if (!ofly_metadata_add_field(index, packing ? names[packing][i] : own, type, scale,
                                     element(json, "offset", i, 0), error))
            return false;
    }
    return true;
}

/* The low four bits of a LAS record's flags. */
static void add_flags(ofly_layout *layout)
{
    static const char *const names[] = {"synthetic", "key_point", "withheld", "overlap"};
    ofly_field flag = {
        .role = OFLY_ROLE_OTHER, .type = OFLY_U8, .at = layout->record_size, .bits = 1};
    for (; flag.shift < G_N_ELEMENTS(names); flag.shift++) {
        g_strlcpy(flag.name, names[flag.shift], sizeof flag.name);
        ofly_layout_add_unique(layout, flag, sizeof flag.name - 1);
    }
}

static bool add_attribute(potree *self, const cJSON *root, const cJSON *json, GError **error)
{
    static const char *const types[] = {"uint8",  "int8",  "uint16", "int16",  "uint32",    "int32",
                                        "uint64", "int64", "float",  "double", "undefined", NULL};
    const char *name = "", *type_name = "";
    double size = 0;
    if (!ofly_json_get_text(json, "name", &name, error) ||
        !ofly_json_get_text(json, "type", &type_name, error) ||
        !ofly_json_get_number(json, "size", &size, error))
        return false;
    int type = ofly_parse_choice(type_name, types, "attribute type", error);
    if (type < 0) return false;
    type %= OFLY_TYPE_COUNT; /* Undefined: bytes. */
    double count = size / ofly_type_size(type);
    if (!(count >= 1 && count <= OFLY_MAX_FIELDS) || count != floor(count))
        return ofly_fail(error, "attribute \"%s\" has an impossible size", name);

    attribute what = {PLAIN, self->index.layout.record_size, (uint32_t)size, (uint32_t)size};
    if (strcmp(name, "position") == 0 && type == OFLY_I32 && count == 3) {
        what.packing = POSITION;
        what.stored_size = 2 * CODE_SIZE;
        self->index.claimed = get_box(json);
        json = root; /* Which has its scale and offset. */
    } else if (strcmp(name, "rgb") == 0 && type == OFLY_U16 && count == 3) {
        what.packing = RGB;
        what.stored_size = CODE_SIZE;
    }
    if (self->attributes) g_array_append_val(self->attributes, what);
    self->stored_size += what.stored_size;
    if (strcmp(name, "classification flags") != 0 || size != 1)
        return add_elements(&self->index, json, name, type, (int)count, what.packing, error);
    add_flags(&self->index.layout);
    return true;
}

static bool parse_metadata(potree *self, const cJSON *json, GError **error)
{
    static const char *const encodings[] = {"BROTLI", "DEFAULT", "UNCOMPRESSED", NULL};
    ofly_index *index = &self->index;
    const char *version = "", *encoding = "DEFAULT", *projection = "";
    double first_page = 0;
    if (!ofly_json_get_text(json, "version", &version, error) ||
        !ofly_json_get_text(json, "encoding", &encoding, error) ||
        !ofly_json_get_text(json, "projection", &projection, error) ||
        !ofly_json_get_number(json, "spacing", &index->spacing, error) ||
        !ofly_json_get_number(cJSON_GetObjectItem(json, "hierarchy"), "firstChunkSize", &first_page,
                              error))
        return false;
    if (!g_str_has_prefix(version, "2."))
        return ofly_fail(error, "Potree version \"%s\" is not supported", version);
    int choice = ofly_parse_choice(encoding, encodings, "encoding", error);
    if (choice < 0) return false;
    if (choice == 0) self->attributes = g_array_new(FALSE, FALSE, sizeof(attribute));
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(json, "attributes")) {
        if (!add_attribute(self, json, item, error)) return false;
    }
    index->root_page.size = (uint64_t)CLAMP(first_page, 0, UINT32_MAX);
    index->cube = get_box(cJSON_GetObjectItem(json, "boundingBox"));
    index->crs = *projection ? g_strdup(projection) : NULL;
    return ofly_metadata_finish(index, json, error);
}

static bool add_file(potree *self, const char *name, char **path, GError **error)
{
    *path = ofly_metadata_sibling(&self->index, name);
    g_autoptr(ofly_input) input = ofly_input_open(*path, error);
    if (!input) return false;
    self->index.stamp = ofly_random(self->index.stamp, ofly_input_stamp(input));
    self->index.fingerprint = ofly_random(self->index.fingerprint, ofly_input_size(input));
    return true;
}

static void free_potree(ofly_index *index)
{
    potree *self = (potree *)index;
    g_free(self->hierarchy);
    g_free(self->octree);
    g_clear_pointer(&self->attributes, g_array_unref);
    g_free(self);
}

static ofly_index *open_index(const char *path, GError **error)
{
    potree *self = g_new0(potree, 1);
    g_autoptr(ofly_index) index = &self->index;
    *index = (ofly_index){read_page,
                          read_node,
                          free_potree,
                          "potree",
                          .root_page.is_page = true,
                          .claimed = ofly_box_empty(),
                          .spacing = NAN};
    g_autoptr(cJSON) json = ofly_metadata_read(index, path, METADATA, error);
    bool ok = json && (parse_metadata(self, json, error) || ofly_fail_in(error, index->name)) &&
              add_file(self, HIERARCHY, &self->hierarchy, error) &&
              add_file(self, "octree.bin", &self->octree, error);
    return ok ? g_steal_pointer(&index) : NULL;
}

static ofly_source *open_tree(const char *path, GError **error)
{
    return ofly_index_to_source(open_index(path, error), error);
}

static bool open_parts(const char *path, ofly_cloud *cloud, ofly_workers *workers G_GNUC_UNUSED,
                       GError **error)
{
    return ofly_index_add_part(open_index(path, error), cloud, error);
}

/* Many things are called metadata.json. */
static ofly_claim claim(const ofly_probe *probe)
{
    ofly_claim by_hierarchy = ofly_metadata_claim(probe, METADATA, HIERARCHY);
    return by_hierarchy ? by_hierarchy : ofly_metadata_claim(probe, METADATA, "octree.bin");
}

const ofly_format ofly_format_potree = {
    .claim = claim,
    .open_parts = open_parts,
    .open_tree = open_tree,
};
