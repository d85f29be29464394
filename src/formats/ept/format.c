/* Entwine Point Tile 1.0 and 1.1 (entwine.io): ept.json, and a file for each page and node. */
#include <zstd.h>

#include "base/text.h"
#include "formats/inplace/metadata.h"
#include "formats/las/las.h"
#include "formats/las/laz.h"
#include "io/asset.h"

#define METADATA "ept.json"

typedef enum { LASZIP, BINARY, ZSTANDARD } data_type;

static const char *const data_types[] = {"laszip", "binary", "zstandard", NULL};
static const char *const extensions[] = {"laz", "bin", "zst"};

typedef struct {
    ofly_index index;
    data_type type;
    bool zipped_pages;
} ept;

static char *path_of(const ofly_index *index, const char *folder, ofly_index_cell cell,
                     const char *extension)
{
    g_autofree char *name = ofly_index_cell_name(cell);
    g_autofree char *relative = g_strdup_printf("%s/%s.%s", folder, name, extension);
    return ofly_metadata_sibling(index, relative);
}

static char *tile_path(const ofly_index *index, const ofly_entry *node)
{
    return path_of(index, "ept-data", node->cell, extensions[((const ept *)index)->type]);
}

static bool parse_entry(const cJSON *item, ofly_entry *entry)
{
    g_auto(GStrv) words = g_strsplit(item->string, "-", 0);
    bool ok = g_strv_length(words) == 4;
    for (int i = 0; ok && i < 4; i++)
        ok = g_ascii_string_to_unsigned(words[i], 10, 0, UINT64_MAX,
                                        i ? &entry->cell.at[i - 1] : &entry->cell.depth, NULL);
    double points = cJSON_GetNumberValue(item);
    if (!ok || !(points >= -1 && points <= UINT32_MAX) || points != floor(points)) return false;
    entry->is_page = points == -1;
    entry->points = (uint64_t)MAX(points, 0);
    return true;
}

static bool read_page(ofly_index *index, const ofly_entry *page, GArray *entries,
                      uint64_t *transfer_bytes, GError **error)
{
    const char *extension = ((ept *)index)->zipped_pages ? "json.gz" : "json";
    g_autofree char *path = path_of(index, "ept-hierarchy", page->cell, extension);
    *transfer_bytes = 0;
    g_autoptr(GBytes) bytes = ofly_asset_read(path, transfer_bytes, error);
    if (!bytes) return false;
    g_autoptr(cJSON) json =
        ofly_json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!json) return ofly_fail_in(error, path);
    if (!cJSON_IsObject(json)) return ofly_fail(error, "%s: not a page of a hierarchy", path);
    for (const cJSON *item = json->child; item; item = item->next) {
        ofly_entry entry = {0};
        if (!parse_entry(item, &entry))
            return ofly_fail(error, "%s: \"%.80s\" is not a node with a count", path, item->string);
        g_array_append_val(entries, entry);
    }
    return true;
}

static bool fail_count(const char *path, const ofly_entry *node, GError **error)
{
    return ofly_fail(error, "%s: does not hold the %" G_GUINT64_FORMAT " points in the hierarchy",
                     path, node->points);
}

/* A LAZ tile has its own layout, scale and offset, which outrank the schema. */
static bool read_laz(const char *path, const ofly_entry *node, const ofly_columns *only,
                     ofly_node_data *data, GError **error)
{
    g_autoptr(ofly_part) tile = ofly_las_open(path, error);
    if (!tile) return false;
    if (tile->points != node->points) return fail_count(path, node, error);
    data->own_layout = ofly_layout_copy(&tile->layout);
    return ofly_las_read_all(tile, only, data->records, &data->transfer_bytes, error);
}

static bool read_node(ofly_index *index, const ofly_entry *node, const ofly_columns *only,
                      ofly_node_data *data, GError **error)
{
    data_type type = ((ept *)index)->type;
    g_autofree char *path = tile_path(index, node);
    if (type == LASZIP) return read_laz(path, node, only, data, error);

    g_autoptr(GBytes) bytes = ofly_read_file(path, OFLY_INDEX_MAX_NODE_BYTES, error);
    GByteArray *records = data->records;
    if (!bytes || !ofly_index_make_room(index, node, bytes, records, error)) return false;
    size_t size = data->transfer_bytes = g_bytes_get_size(bytes);
    const void *stored = g_bytes_get_data(bytes, NULL);
    if (type == ZSTANDARD) {
        size = ZSTD_decompress(records->data, records->len, stored, size);
        if (ZSTD_isError(size))
            return ofly_fail(error, "%s: corrupt, or more points than in the hierarchy: %s", path,
                             ZSTD_getErrorName(size));
    } else if (size == records->len) {
        memcpy(records->data, stored, size);
    }
    return size == records->len || fail_count(path, node, error);
}

static bool add_dimension(ofly_index *index, const cJSON *dimension, GError **error)
{
    const char *name = NULL, *kind = "";
    double size = 0, scale = 1, offset = 0;
    if (!ofly_json_get_text(dimension, "name", &name, error) ||
        !ofly_json_get_text(dimension, "type", &kind, error) ||
        !ofly_json_get_number(dimension, "size", &size, error) ||
        !ofly_json_get_number(dimension, "scale", &scale, error) ||
        !ofly_json_get_number(dimension, "offset", &offset, error))
        return false;
    bool is_number = false;
    for (ofly_type type = 0; name && type < OFLY_TYPE_COUNT; type++) {
        const char *its_kind = type >= OFLY_F32 ? "float" : type % 2 ? "signed" : "unsigned";
        if (!g_str_has_prefix(kind, its_kind)) continue; /* Or "floating". */
        is_number = true;
        if (size == ofly_type_size(type))
            return ofly_metadata_add_field(index, name, type, scale, offset, error);
    }
    if (!name || is_number || !(size >= 1 && size <= OFLY_MAX_FIELDS) || size != floor(size))
        return ofly_fail(error, "\"%s\" in the schema has no known type and size",
                         name ? name : "");
    for (int i = 0; i < (int)size; i++) { /* An application's own type is kept as bytes. */
        g_autofree char *numbered = g_strdup_printf("%s_%d", name, i);
        if (!ofly_metadata_add_field(index, numbered, OFLY_U8, 1, 0, error)) return false;
    }
    return true;
}

static bool get_box(const cJSON *json, const char *key, ofly_box *box, GError **error)
{
    double v[6] = {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY};
    if (!ofly_json_get_numbers(json, key, v, 6, error)) return false;
    *box = (ofly_box){ofly_xyz(v[0], v[1], v[2]), ofly_xyz(v[3], v[4], v[5])};
    return true;
}

static char *get_crs(const cJSON *srs)
{
    const char *wkt = cJSON_GetStringValue(cJSON_GetObjectItem(srs, "wkt"));
    const char *authority = cJSON_GetStringValue(cJSON_GetObjectItem(srs, "authority"));
    const char *code = cJSON_GetStringValue(cJSON_GetObjectItem(srs, "horizontal"));
    const char *vertical = cJSON_GetStringValue(cJSON_GetObjectItem(srs, "vertical"));
    if (wkt && *wkt) return g_strdup(wkt);
    if (!authority || !code) return NULL;
    return g_strconcat(authority, ":", code, vertical && *vertical ? "+" : NULL, vertical, NULL);
}

static bool parse_metadata(ept *self, const cJSON *json, GError **error)
{
    ofly_index *index = &self->index;
    const char *type = "", *hierarchy = "json";
    double span = 128;
    if (!ofly_json_get_text(json, "dataType", &type, error) ||
        !ofly_json_get_text(json, "hierarchyType", &hierarchy, error) ||
        !ofly_json_get_number(json, "span", &span, error) ||
        !get_box(json, "bounds", &index->cube, error) ||
        !get_box(json, "boundsConforming", &index->claimed, error))
        return false;
    int choice = ofly_parse_choice(type, data_types, "dataType", error);
    if (choice < 0) return false;
    self->type = choice;
    if (self->type == LASZIP && !ofly_laz_available(error)) return false;
    self->zipped_pages = strcmp(hierarchy, "gzip") == 0;
    if (!self->zipped_pages && strcmp(hierarchy, "json") != 0)
        return ofly_fail(error, "hierarchyType \"%s\" is not supported", hierarchy);
    const cJSON *dimension;
    cJSON_ArrayForEach (dimension, cJSON_GetObjectItem(json, "schema")) {
        if (!add_dimension(index, dimension, error)) return false;
    }
    index->spacing = ofly_box_longest_side(index->cube) / span;
    index->crs = get_crs(cJSON_GetObjectItem(json, "srs"));
    return ofly_metadata_finish(index, json, error);
}

static void free_ept(ofly_index *index)
{
    g_free(index);
}

static ofly_index *open_index(const char *path, GError **error)
{
    ept *self = g_new0(ept, 1);
    g_autoptr(ofly_index) index = &self->index;
    *index = (ofly_index){read_page, read_node, free_ept, "ept", .root_page.is_page = true};
    g_autoptr(cJSON) json = ofly_metadata_read(index, path, METADATA, error);
    bool ok = json && (parse_metadata(self, json, error) || ofly_fail_in(error, index->name));
    return ok ? g_steal_pointer(&index) : NULL;
}

static ofly_source *open_tree(const char *path, GError **error)
{
    return ofly_index_to_source(open_index(path, error), error);
}

static bool open_parts(const char *path, ofly_cloud *cloud, ofly_workers *workers G_GNUC_UNUSED,
                       GError **error)
{
    g_autoptr(ofly_index) index = open_index(path, error);
    if (!index || ((ept *)index)->type != LASZIP)
        return ofly_index_add_part(g_steal_pointer(&index), cloud, error);
    g_autoptr(GArray) nodes = ofly_index_list_nodes(index, error);
    for (unsigned i = 0; nodes && i < nodes->len; i++) {
        g_autofree char *tile = tile_path(index, &g_array_index(nodes, ofly_entry, i));
        if (!ofly_las_add_part(tile, index->format, cloud, error)) return false;
        ofly_part *part = ofly_cloud_part(cloud, cloud->parts->len - 1);
        if (!part->crs) part->crs = g_strdup(index->crs);
        part->geographic = index->geographic;
    }
    return nodes;
}

static ofly_claim claim(const ofly_probe *probe)
{
    return ofly_metadata_claim(probe, METADATA, METADATA);
}

const ofly_format ofly_format_ept = {
    .claim = claim,
    .open_parts = open_parts,
    .open_tree = open_tree,
};
