#include "formats/tiles3d/tileset.h"

#include "base/text.h"
#include "formats/gltf/json.h"
#include "io/asset.h"
#include "lod/reuse.h"

static const char *const known_extensions[] = {
    "3DTILES_batch_table_hierarchy",
    "3DTILES_content_gltf",
    "3DTILES_draco_point_compression",
    "3DTILES_implicit_tiling",
    "3DTILES_metadata",
    "3DTILES_multiple_contents",
    NULL,
};

bool ofly_tile_place(ofly_payload *payload, ofly_node *node, const ofly_extent *extent,
                     const ofly_tile_context *context, GError **error)
{
    ofly_volume *volume = ofly_payload_alloc(payload, sizeof *volume);
    if (!ofly_extent_volume(extent, context->transform, volume, error)) return false;
    ofly_affine axes = {
        .column = {volume->half_axes[0], volume->half_axes[1], volume->half_axes[2]}};
    *node = (ofly_node){
        .bounds = ofly_volume_bounds(volume),
        .center = volume->center,
        .edge = 2 * fmax(volume->radius, ofly_affine_stretch(&axes)),
        /* Infinity would mark a group. */
        .error = fmin(fmax(context->error, 0) * ofly_affine_stretch(context->transform), 1e100),
        .rule = OFLY_BY_TILE_ERROR,
        .refine = context->refine,
        .volume = volume};
    return true;
}

/* A query may hold a key, and a data: URI is no name. */
static const char *name_of(ofly_payload *payload, const char *uri)
{
    size_t length = strcspn(uri, "?,");
    if (!uri[length]) return uri;
    return memcpy(ofly_payload_alloc(payload, length + 1), uri, length);
}

void ofly_tile_set_contents(ofly_payload *payload, ofly_node *node, const char *const *uris,
                            const ofly_tile_context *context)
{
    if (!uris[0]) return;
    ofly_tile_key key = {.load = OFLY_LOAD_CONTENTS, .context = *context, .uris = uris};
    node->content_from =
        ofly_payload_add_resource(payload, &key, offsetof(ofly_tile_key, implicit));
    node->more_contents = g_strv_length((char **)uris) - 1;
    node->points = node->triangles = OFLY_UNKNOWN;
    node->name = name_of(payload, uris[0]);
}

void ofly_tile_link(ofly_payload *payload, ofly_node *node, const ofly_tile_key *key)
{
    node->error = INFINITY;
    node->is_link = true;
    node->children_from = ofly_payload_add_resource(payload, key, sizeof *key);
}

/* Of the path in a URI, and in any letter case. */
static bool has_extension(const char *uri, const char *extension)
{
    g_autofree char *path = g_strndup(uri, strcspn(uri, "?#"));
    return ofly_ends_with(path, extension);
}

static bool names_content(const char *uri)
{
    static const char *const extensions[] = {".b3dm", ".glb", ".pnts", ".i3dm", ".cmpt", ".gltf"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (has_extension(uri, extensions[i])) return true;
    return false;
}

static const cJSON *first_of(const cJSON *list)
{
    return cJSON_IsArray(list) ? list->child : NULL;
}

/* Yields a list that ends with NULL. */
static const char **read_uris(ofly_payload *payload, const cJSON *tile, GError **error)
{
    const cJSON *draft = ofly_json_extension(tile, "3DTILES_multiple_contents");
    const cJSON *list = cJSON_GetObjectItem(draft ? draft : tile, "contents");
    if (!list) list = cJSON_GetObjectItem(draft, "content");
    const cJSON *content = list ? first_of(list) : cJSON_GetObjectItem(tile, "content");
    const char **uris = ofly_payload_alloc(payload, (cJSON_GetArraySize(list) + 2) * sizeof *uris);
    for (size_t count = 0; content; content = list ? content->next : NULL) {
        const char *uri = "";
        if (!ofly_json_get_text(content, "url", &uri, error) ||
            !ofly_json_get_text(content, "uri", &uri, error))
            return NULL;
        if (*uri) uris[count++] = ofly_payload_copy_text(payload, uri);
    }
    return uris;
}

/* Moves those of `uris` that are or may be tilesets to `external`. The contents of a leaf then all
 * go there, as they show together with those tilesets and do not give way to them. */
static void split_uris(const char **uris, bool is_leaf, GPtrArray *external)
{
    bool all = false;
    for (const char **uri = uris; is_leaf && *uri; uri++) all |= !names_content(*uri);
    const char **kept = uris;
    for (; *uris; uris++) {
        if (all || has_extension(*uris, ".json"))
            g_ptr_array_add(external, (char *)*uris);
        else
            *kept++ = *uris;
    }
    *kept = NULL;
}

/* Writers put null for what they do not have. */
static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    return cJSON_IsNull(item) ? NULL : item;
}

static bool inherit(ofly_payload *payload, const cJSON *tile, ofly_tile_context *context,
                    GError **error)
{
    if (member(tile, "geometricError") &&
        !ofly_json_get_number(tile, "geometricError", &context->error, error))
        return false;
    const char *refine = cJSON_GetStringValue(member(tile, "refine"));
    if (refine && *refine) {
        int choice =
            ofly_parse_choice(refine, (const char *[]){"REPLACE", "ADD", NULL}, "refine", error);
        if (choice < 0) return false;
        context->refine = choice ? OFLY_REFINE_ADD : OFLY_REFINE_REPLACE;
    }
    if (!member(tile, "transform")) return true;
    double matrix[16];
    if (!ofly_json_get_numbers(tile, "transform", matrix, 16, error)) return false;
    ofly_affine transform = ofly_affine_of_matrix(matrix);
    transform = ofly_affine_mul(context->transform, &transform);
    context->transform = ofly_payload_copy(payload, &transform, sizeof transform);
    return true;
}

static bool read_extent(const cJSON *tile, ofly_tile_context *context, ofly_extent *extent,
                        GError **error)
{
    if (!ofly_extent_read(member(tile, "boundingVolume"), extent, error)) return false;
    if (!context->tileset->schema.properties) return true;
    const cJSON *metadata = member(tile, "metadata");
    if (!metadata) metadata = ofly_json_extension(tile, "3DTILES_metadata");
    if (metadata)
        ofly_tile_metadata_apply(context->tileset->schema, metadata, extent, &context->error);
    return true;
}

/* A NULL `json` leaves `result` alone. */
static bool read_volume(ofly_payload *payload, const cJSON *json, const ofly_affine *transform,
                        const ofly_volume **result, GError **error)
{
    if (!json) return true;
    ofly_extent extent;
    ofly_volume *volume = ofly_payload_alloc(payload, sizeof *volume);
    *result = volume;
    return ofly_extent_read(json, &extent, error) &&
           ofly_extent_volume(&extent, transform, volume, error);
}

static double loose_reach(const ofly_volume *box, ofly_vec direction)
{
    double reach = 0;
    for (int i = 0; i < 9; i++)
        reach += fabs(box->half_axes[i / 3].axis[i % 3] * direction.axis[i % 3]);
    return reach;
}

/* The rough test that CesiumJS makes, so that both select the same tiles. */
static bool encloses_children(const ofly_node *node)
{
    const ofly_volume *outer = node->volume;
    for (uint32_t i = 0; i < node->child_count; i++) {
        const ofly_volume *inner = node->children[i].volume;
        ofly_vec offset = ofly_sub(inner->center, outer->center);
        double distance = ofly_length(offset);
        ofly_vec toward = ofly_scale(offset, 1 / distance);
        if (outer->kind != OFLY_VOLUME_BOX || inner->kind != OFLY_VOLUME_BOX ||
            (distance > 0 && loose_reach(outer, toward) <= loose_reach(inner, toward) + distance))
            return false;
    }
    return true;
}

static bool read_tile(ofly_payload *payload, const cJSON *tile, ofly_tile_context context,
                      ofly_node *node, GError **error);

static bool read_children(ofly_payload *payload, const cJSON *list, const GPtrArray *external,
                          ofly_tile_context context, ofly_node *node, GError **error)
{
    node->child_count = external->len + (first_of(list) ? cJSON_GetArraySize(list) : 0);
    if (!node->child_count) return true;
    /* An empty tile that lacks more than the one that it replaces would open a hole. */
    if (!node->content_from &&
        (external->len || node->error == 0 || node->error >= context.replaced_error))
        node->error = INFINITY;
    else
        context.replaced_error = node->refine == OFLY_REFINE_ADD ? INFINITY : node->error;
    context.level++;

    ofly_node *child = node->children = ofly_payload_add_nodes(payload, node->child_count);
    for (unsigned i = 0; i < external->len; i++, child++) {
        const char *uris[] = {external->pdata[i], NULL};
        *child = (ofly_node){.bounds = node->bounds, .volume = node->volume};
        ofly_tile_link(payload, child,
                       &(ofly_tile_key){.load = OFLY_LOAD_EXTERNAL,
                                        .context = context,
                                        .uris = ofly_payload_copy(payload, uris, sizeof uris)});
        if (!node->name) node->name = name_of(payload, uris[0]);
    }
    for (const cJSON *tile = first_of(list); tile; tile = tile->next)
        if (!read_tile(payload, tile, context, child++, error)) return false;
    node->culled_with_children = node->refine == OFLY_REFINE_REPLACE && encloses_children(node);
    return true;
}

static bool read_tile(ofly_payload *payload, const cJSON *tile, ofly_tile_context context,
                      ofly_node *node, GError **error)
{
    if (context.level > OFLY_MAX_DEPTH)
        return ofly_fail(error, "tiles nest deeper than %d levels", OFLY_MAX_DEPTH);
    ofly_extent extent;
    const char **uris = read_uris(payload, tile, error);
    if (!uris || !inherit(payload, tile, &context, error) ||
        !read_extent(tile, &context, &extent, error) ||
        !ofly_tile_place(payload, node, &extent, &context, error) ||
        !read_volume(payload, member(tile, "viewerRequestVolume"), context.transform,
                     &node->request_volume, error)) {
        g_prefix_error(error, "tile at level %d: ", context.level);
        return false;
    }
    const cJSON *tiling = member(tile, "implicitTiling");
    if (!tiling) tiling = ofly_json_extension(tile, "3DTILES_implicit_tiling");
    if (tiling)
        return ofly_implicit_begin(payload, node, tiling, &extent, uris, &context, error) ||
               ofly_fail_in(error, "implicitTiling");

    const cJSON *children = member(tile, "children");
    g_autoptr(GPtrArray) external = g_ptr_array_new();
    split_uris(uris, !first_of(children), external);
    ofly_tile_set_contents(payload, node, uris, &context);
    return read_volume(payload, member(member(tile, "content"), "boundingVolume"),
                       context.transform, &node->content_volume, error) &&
           read_children(payload, children, external, context, node, error);
}

static bool read_header(ofly_payload *payload, const cJSON *json, ofly_tileset *tileset,
                        GError **error)
{
    const cJSON *asset = member(json, "asset");
    const char *version = cJSON_GetStringValue(member(asset, "version"));
    if (version && g_ascii_strtod(version, NULL) >= 2)
        return ofly_fail(error, "3D Tiles version %s is not one that octofly reads", version);
    const char *lacking =
        ofly_unknown_extension(member(json, "extensionsRequired"), known_extensions);
    if (lacking) return ofly_fail(error, "it requires %s, which octofly lacks", lacking);

    ofly_tile_schema_add(payload, json, tileset->path, &tileset->schema);
    const char *axis = cJSON_GetStringValue(member(asset, "gltfUpAxis"));
    if (axis)
        tileset->up_axis =
            ofly_parse_choice(axis, (const char *[]){"X", "Y", "Z", NULL}, "gltfUpAxis", error);
    return tileset->up_axis >= 0;
}

bool ofly_tileset_read(ofly_payload *payload, const cJSON *json, const char *path,
                       const ofly_tile_context *outer, GError **error)
{
    ofly_payload_set_file(payload, path);
    for (const ofly_tileset *above = outer->tileset; above->path; above = above->outer)
        if (above->file == payload->file)
            return ofly_fail(error, "the tileset contains itself, by way of %s",
                             ofly_asset_name(outer->tileset->path));
    ofly_tile_context context = *outer;
    ofly_tileset *tileset = ofly_payload_alloc(payload, sizeof *tileset);
    *tileset = *outer->tileset;
    tileset->outer = outer->tileset;
    tileset->path = ofly_payload_copy_text(payload, path);
    tileset->file = payload->file;
    context.tileset = tileset;
    const cJSON *root = member(json, "root");
    if (!root) return ofly_fail(error, "the tileset has no \"root\"");
    ofly_json_get_number(json, "geometricError", &context.error, NULL);
    payload->top = ofly_payload_add_nodes(payload, payload->top_count = 1);
    return read_header(payload, json, tileset, error) &&
           read_tile(payload, root, context, payload->top, error);
}
