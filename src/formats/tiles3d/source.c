#include "formats/tiles3d/source.h"

#include <xxhash.h>

#include "formats/gltf/document.h"
#include "formats/tiles3d/content.h"
#include "formats/tiles3d/tileset.h"
#include "geo/ellipsoid.h"
#include "io/asset.h"
#include "io/url.h"

enum { DEFAULT_MAX_ERROR = 16, Y_AXIS = 1 };

/* Its tiles name their own sources, but not Google, which must be named too. */
static const char GOOGLE_ROOT[] = "/v1/3dtiles/root.json";

typedef struct {
    ofly_source source;
    char *path;
    uint64_t size;          /* Of that file. */
    cJSON *json;            /* NULL for a lone file of content. */
    ofly_tileset outermost; /* Has no path. It holds what the first real one inherits. */
    ofly_affine identity;
    ofly_volume volume;
} tiles;

static ofly_tile_context top_context(const tiles *self)
{
    return (ofly_tile_context){&self->outermost, &self->identity, .replaced_error = INFINITY};
}

static ofly_tile_file file_at(const char *path, const ofly_tile_context *context,
                              ofly_payload *payload, ofly_content *content)
{
    return (ofly_tile_file){{payload, content, context->level, context->tileset->up_axis, false},
                            path,
                            *context->transform};
}

/* A NULL `uri` is the lone file itself. */
static char *resolve(const tiles *self, const ofly_tile_context *context, const char *uri,
                     GError **error)
{
    return uri ? ofly_asset_resolve(context->tileset->path, uri, error) : g_strdup(self->path);
}

static bool load_contents(const tiles *self, const ofly_tile_key *key, ofly_payload *payload,
                          GError **error)
{
    ofly_content *content = ofly_payload_add_content(payload);
    for (size_t i = 0; !i || (key->uris && key->uris[i]); i++) {
        g_autofree char *path =
            resolve(self, &key->context, key->uris ? key->uris[i] : NULL, error);
        g_autoptr(GBytes) bytes =
            path ? ofly_asset_read(path, &payload->transfer_bytes, error) : NULL;
        ofly_tile_file file = file_at(path, &key->context, payload, content);
        if (!bytes || !ofly_tile_file_read(&file, bytes, error)) return false;
    }
    return true;
}

/* Leaves `*json` NULL if the bytes are content. */
static bool parse_tileset(const char *path, GBytes *bytes, cJSON **json, GError **error)
{
    ofly_cursor in = ofly_cursor_of(bytes);
    if (!ofly_looks_like_json(in.data, in.size)) return true;
    if (!(*json = ofly_json_parse(in.data, in.size, error)))
        return ofly_fail_in(error, ofly_asset_name(path));
    if (!cJSON_HasObjectItem(*json, "root") && !cJSON_HasObjectItem(*json, "geometricError"))
        g_clear_pointer(json, cJSON_Delete);
    return true;
}

static bool load_external(const ofly_tile_key *key, ofly_payload *payload, GError **error)
{
    g_autofree char *path = ofly_asset_resolve(key->context.tileset->path, key->uris[0], error);
    g_autoptr(GBytes) bytes = path ? ofly_asset_read(path, &payload->transfer_bytes, error) : NULL;
    g_autoptr(cJSON) json = NULL;
    if (!bytes || !parse_tileset(path, bytes, &json, error)) return false;
    if (json)
        return ofly_tileset_read(payload, json, path, &key->context, error) ||
               ofly_fail_in(error, ofly_asset_name(path));

    /* The tile above has been culled already. */
    payload->top = ofly_payload_add_nodes(payload, payload->top_count = 1);
    *payload->top = (ofly_node){.bounds = ofly_box_everywhere(),
                                .content = ofly_payload_add_content(payload),
                                .is_link = true};
    ofly_tile_file file = file_at(path, &key->context, payload, payload->top->content);
    file.target.level--;
    return ofly_tile_file_read(&file, bytes, error);
}

static bool load_roots(const tiles *self, ofly_payload *payload, GError **error)
{
    ofly_tile_key key = {.load = OFLY_LOAD_CONTENTS, .context = top_context(self)};
    if (self->json) {
        payload->transfer_bytes = self->size;
        return ofly_tileset_read(payload, self->json, self->path, &key.context, error) ||
               ofly_fail_in(error, self->source.name);
    }
    ofly_box bounds = self->source.bounds;
    payload->top = ofly_payload_add_nodes(payload, payload->top_count = 1);
    *payload->top =
        (ofly_node){.bounds = bounds,
                    .center = ofly_box_center(bounds),
                    .edge = ofly_box_longest_side(bounds),
                    .content_from = ofly_payload_add_resource(payload, &key, sizeof key),
                    .points = self->source.points,
                    .triangles = self->source.triangles};
    return true;
}

static bool load(ofly_source *source, const void *data, ofly_payload *payload, GError **error)
{
    const tiles *self = (tiles *)source;
    const ofly_tile_key *key = data;
    if (!key) return load_roots(self, payload, error);
    if (key->load == OFLY_LOAD_CONTENTS) return load_contents(self, key, payload, error);
    if (key->load == OFLY_LOAD_EXTERNAL) return load_external(key, payload, error);
    return ofly_implicit_load(payload, key, error);
}

static void free_tiles(ofly_source *source)
{
    tiles *self = (tiles *)source;
    cJSON_Delete(self->json);
    g_free(self->path);
    g_free(self);
}

static cJSON *details_of(const cJSON *json)
{
    static const char *const keys[] = {"asset",     "metadata", "schema",
                                       "schemaUri", "groups",   "extensionsUsed"};
    cJSON *details = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *item = cJSON_GetObjectItem(json, keys[i]);
        if (!item)
            item = cJSON_GetObjectItem(ofly_json_extension(json, "3DTILES_metadata"), keys[i]);
        if (item) cJSON_AddItemToObject(details, keys[i], cJSON_Duplicate(item, true));
    }
    return details;
}

/* Returns false if some nodes are in other files. */
static bool count_nodes(ofly_source *source, const ofly_node *node, uint64_t depth)
{
    source->nodes++;
    source->depth = MAX(source->depth, depth);
    bool known = !node->children_from;
    for (uint32_t i = 0; known && i < node->child_count; i++)
        known = count_nodes(source, &node->children[i], depth + 1);
    return known;
}

static bool describe_tileset(tiles *self, GError **error)
{
    ofly_source *source = &self->source;
    g_autoptr(ofly_payload) roots = ofly_source_load(source, NULL, NULL, error);
    if (!roots) return false;
    if (!count_nodes(source, roots->top, 0)) source->nodes = source->depth = OFLY_UNKNOWN;
    source->points = source->triangles = OFLY_UNKNOWN;
    source->bounds = roots->top->bounds;
    source->details = details_of(self->json);
    self->volume = *roots->top->volume;
    return true;
}

/* Nothing tells a lone file's bounds but its vertices. */
static bool describe_content(tiles *self, GBytes *bytes, GError **error)
{
    ofly_source *source = &self->source;
    g_autoptr(ofly_payload) payload = ofly_payload_new(NULL);
    ofly_tile_context context = top_context(self);
    ofly_tile_file file = file_at(self->path, &context, payload, ofly_payload_add_content(payload));
    file.target.skip_textures = true;
    payload->transfer_bytes = g_bytes_get_size(bytes);
    if (!ofly_tile_file_read(&file, bytes, error)) return false;
    const ofly_tally *tally = file.target.content->tally;
    source->nodes = 1;
    source->points = tally->points;
    source->triangles = tally->triangles;
    source->bounds = ofly_box_is_empty(tally->bounds) ? (ofly_box){0} : tally->bounds;
    ofly_cursor in = ofly_cursor_of(bytes);
    if (ofly_looks_like_json(in.data, in.size) || in.data[0] == 'g') source->format = "gltf";
    ofly_affine half = ofly_affine_scaling(ofly_scale(ofly_box_size(source->bounds), 0.5));
    self->volume.center = ofly_box_center(source->bounds);
    memcpy(self->volume.half_axes, half.column, sizeof half.column);
    return true;
}

/* Tilesets do not say so, but no other data lies on the Earth's surface by chance. */
static bool is_on_globe(ofly_box bounds)
{
    enum { HIGHEST = 20000 };
    double height = ofly_globe_to_geodetic(ofly_box_center(bounds)).height;
    return fabs(height) < HIGHEST + ofly_length(ofly_box_size(bounds)) / 2;
}

ofly_source *ofly_tiles3d_open(const char *path, GError **error)
{
    tiles *self = g_new(tiles, 1);
    *self = (tiles){.source = {.load = load,
                               .free = free_tiles,
                               .reuse = ofly_reuse_new(),
                               .format = "3dtiles",
                               .name = g_strdup(path),
                               .columns = OFLY_COLUMN_RGB,
                               .max_error = DEFAULT_MAX_ERROR,
                               .volume = &self->volume},
                    .path = g_strdup(path),
                    .outermost.up_axis = Y_AXIS,
                    .identity = ofly_affine_identity()};
    g_autoptr(ofly_source) source = &self->source;
    g_autoptr(GBytes) bytes = ofly_asset_read(path, &self->size, error);
    if (!bytes || !parse_tileset(path, bytes, &self->json, error) ||
        !(self->json ? describe_tileset(self, error) : describe_content(self, bytes, error)))
        return NULL;
    source->fingerprint = XXH3_64bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    source->spread = (ofly_spread){.core = source->bounds,
                                   .height = {source->bounds.min.z, source->bounds.max.z}};
    if (ofly_is_url(path) && g_str_has_suffix(path, GOOGLE_ROOT))
        source->credits = g_strdupv((char *[]){"Google Maps", NULL});
    source->on_globe = is_on_globe(source->bounds);
    return g_steal_pointer(&source);
}
