/* The metadata that takes precedence over a tile's own volume and error. */
#pragma once

#include "formats/gltf/document.h"
#include "formats/tiles3d/extent.h"

/* Volumes come first, in the order of ofly_extent_kind. */
typedef enum {
    OFLY_TILE_BOX,
    OFLY_TILE_REGION,
    OFLY_TILE_SPHERE,
    OFLY_TILE_MINIMUM_HEIGHT,
    OFLY_TILE_MAXIMUM_HEIGHT,
    OFLY_TILE_ERROR,
    OFLY_TILE_SEMANTIC_COUNT,
} ofly_tile_semantic;

typedef struct ofly_tile_property ofly_tile_property;

/* What it points to lies in a payload. */
typedef struct {
    const ofly_tile_property *properties; /* A chain of those with one of these semantics. */
    const char *base, *uri;               /* Of a schema in its own file, which is still unread. */
} ofly_tile_schema;

/* For each semantic, the values of each tile in turn, or NULL. NaN stands for no data. */
typedef struct {
    const double *values[OFLY_TILE_SEMANTIC_COUNT];
} ofly_tile_overrides;

/* Adds the schema of a tileset to that of the tileset which names it. `path` must last as long as
 * the payload. */
void ofly_tile_schema_add(ofly_payload *payload, const cJSON *tileset, const char *path,
                          ofly_tile_schema *schema);

/* Reads the first `count` rows of a subtree's property table into the document's payload. */
bool ofly_tile_overrides_read(ofly_gltf_document *document, ofly_tile_schema schema,
                              const cJSON *table, uint64_t count, ofly_tile_overrides *overrides,
                              GError **error);

void ofly_tile_overrides_apply(const ofly_tile_overrides *overrides, uint64_t row,
                               ofly_extent *extent, double *geometric_error);

/* Applies the "metadata" of a tile that is written out. */
void ofly_tile_metadata_apply(ofly_tile_schema schema, const cJSON *metadata, ofly_extent *extent,
                              double *geometric_error);
