#include "formats/tiles3d/subtree.h"

#include "formats/gltf/document.h"
#include "io/asset.h"
#include "lod/reuse.h"

static bool parse(ofly_cursor in, ofly_gltf_document *document, GError **error)
{
    if (ofly_looks_like_json(in.data, in.size))
        return (document->json = ofly_json_parse(in.data, in.size, error));
    const uint8_t *magic = ofly_cursor_take(&in, 1, 8);
    if (!magic || memcmp(magic, "subt\1\0\0", 8) != 0)
        return ofly_fail(error, "not a subtree of version 1");
    uint64_t json_size = ofly_cursor_u64(&in), body_size = ofly_cursor_u64(&in);
    const uint8_t *json = ofly_cursor_take(&in, json_size, 1);
    document->body = (ofly_cursor){.data = ofly_cursor_take(&in, body_size, 1), .size = body_size};
    if (in.failed) return ofly_fail(error, "cut short at byte %zu", in.size);
    return (document->json = ofly_json_parse_padded(json, json_size, error));
}

static bool read_availability(ofly_payload *payload, ofly_gltf_document *document,
                              const cJSON *json, uint64_t count, ofly_availability *set,
                              GError **error)
{
    const cJSON *view = cJSON_GetObjectItem(json, "bitstream");
    if (!view) view = cJSON_GetObjectItem(json, "bufferView"); /* As the draft had it. */
    set->constant = ofly_number_at(json, "constant") == 1;
    enum { CELL_BYTES = 64 }; /* Whoever walks the tree has to visit them all. */
    if (!view)
        return ofly_payload_reserve(
                   payload, set->constant ? MIN(count, UINT32_MAX) * CELL_BYTES : 0, error) ||
               ofly_fail_in(error, "a subtree with all available");
    ofly_cursor bytes;
    if (!ofly_gltf_view(document, view, &bytes, NULL, error)) return false;
    if (bytes.size < (count + 7) / 8) return ofly_fail(error, "an availability has too few bits");
    set->bits = ofly_payload_copy(payload, bytes.data, (count + 7) / 8);
    return true;
}

/* Returns how many tiles there are. */
static uint64_t rank_tiles(ofly_payload *payload, ofly_subtree *subtree, uint64_t cells)
{
    if (!subtree->tiles.bits) return cells;
    uint32_t *before = ofly_payload_alloc(payload, (cells + 7) / 8 * sizeof *before), count = 0;
    for (uint64_t i = 0; i < cells; i++) {
        if (i % 8 == 0) before[i / 8] = count;
        count += ofly_is_available(subtree->tiles, i);
    }
    subtree->tiles_before = before;
    return count;
}

static bool read_overrides(ofly_payload *payload, ofly_gltf_document *document,
                           ofly_subtree_shape shape, ofly_subtree *subtree, GError **error)
{
    const cJSON *index = cJSON_GetObjectItem(document->json, "tileMetadata");
    if (!(shape.schema.properties || shape.schema.uri) || !cJSON_IsNumber(index)) return true;
    const cJSON *table =
        cJSON_GetArrayItem(cJSON_GetObjectItem(document->json, "propertyTables"), index->valueint);
    uint64_t tiles = rank_tiles(payload, subtree, ofly_cells_above(shape.axes, shape.levels));
    return ofly_tile_overrides_read(document, shape.schema, table, tiles, &subtree->overrides,
                                    error);
}

static bool read_subtree(ofly_payload *payload, ofly_gltf_document *document,
                         ofly_subtree_shape shape, ofly_subtree *subtree, GError **error)
{
    const cJSON *json = document->json, *tiles = cJSON_GetObjectItem(json, "tileAvailability");
    uint64_t cells = ofly_cells_above(shape.axes, shape.levels);
    if (!tiles) return ofly_fail(error, "the subtree has no \"tileAvailability\"");
    if (!read_availability(payload, document, tiles, cells, &subtree->tiles, error) ||
        !read_availability(payload, document, cJSON_GetObjectItem(json, "childSubtreeAvailability"),
                           UINT64_C(1) << shape.axes * shape.levels, &subtree->children, error))
        return false;
    if (!ofly_is_available(subtree->tiles, 0))
        return ofly_fail(error, "the subtree's root is not available");

    const cJSON *draft = ofly_json_extension(json, "3DTILES_multiple_contents");
    const cJSON *list = cJSON_GetObjectItem(draft ? draft : json, "contentAvailability");
    const cJSON *item = cJSON_IsArray(list) ? list->child : list;
    subtree->contents =
        ofly_payload_alloc(payload, (shape.content_count + 1) * sizeof *subtree->contents);
    for (size_t i = 0; item && i < shape.content_count; i++) {
        if (!read_availability(payload, document, item, cells, &subtree->contents[i], error))
            return false;
        item = item == list ? NULL : item->next;
    }
    return read_overrides(payload, document, shape, subtree, error);
}

const ofly_subtree *ofly_subtree_read(ofly_payload *payload, const char *path,
                                      ofly_subtree_shape shape, GError **error)
{
    g_autoptr(GBytes) bytes = ofly_asset_read(path, &payload->transfer_bytes, error);
    if (!bytes) return NULL;
    ofly_payload_set_file(payload, path);
    g_auto(ofly_gltf_document) document = {.path = path, .payload = payload};
    ofly_subtree *subtree = ofly_payload_alloc(payload, sizeof *subtree);
    if (parse(ofly_cursor_of(bytes), &document, error)) {
        ofly_gltf_index(&document);
        if (read_subtree(payload, &document, shape, subtree, error)) return subtree;
    }
    ofly_fail_in(error, ofly_asset_name(path));
    return NULL;
}

void ofly_subtree_override(const ofly_subtree *subtree, uint64_t index, ofly_extent *extent,
                           double *geometric_error)
{
    uint64_t rank = index;
    if (subtree->tiles_before)
        rank = subtree->tiles_before[index / 8] +
               __builtin_popcount(subtree->tiles.bits[index / 8] & ((1U << index % 8) - 1));
    ofly_tile_overrides_apply(&subtree->overrides, rank, extent, geometric_error);
}
