/* Turns tiles into nodes. What these structs point to lies in the payload that names them or in
 * one above it, all of which outlast the load. */
#pragma once

#include <string.h>

#include "formats/tiles3d/metadata.h"

/* One JSON file. */
typedef struct ofly_tileset ofly_tileset;
struct ofly_tileset {
    const ofly_tileset *outer; /* That named this one, or NULL. */
    const char *path;
    uint64_t file; /* As in its payload. */
    int up_axis;
    ofly_tile_schema schema;
};

/* What a tile hands down to its children and its contents. */
typedef struct {
    const ofly_tileset *tileset;
    const ofly_affine *transform;
    double error; /* As written. */
    /* The scaled error of the tile that these stand in for; infinite if they only add to it. */
    double replaced_error;
    ofly_refine refine;
    int level;
} ofly_tile_context;

/* Of an implicit tree. */
typedef struct {
    int level, level_in_subtree;
    uint64_t at[3];
    uint64_t morton; /* Within its subtree. */
} ofly_tile_cell;

typedef struct ofly_subtree ofly_subtree;
typedef struct ofly_implicit ofly_implicit;

typedef enum {
    OFLY_LOAD_CONTENTS, /* `uris`, into one content. */
    OFLY_LOAD_EXTERNAL, /* One of `uris`: a tileset, or content under a name that does not tell. */
    OFLY_LOAD_SUBTREE,  /* The subtree file whose root is `cell`. */
    OFLY_LOAD_LEVELS,   /* The next few levels of `subtree`, below `cell`. */
} ofly_tile_load;

typedef struct {
    ofly_tile_load load;
    ofly_tile_context context;
    const char *const *uris; /* Ends with NULL. */
    const ofly_implicit *implicit;
    const ofly_subtree *subtree;
    ofly_tile_cell cell;
} ofly_tile_key;

/* Makes the root of a parsed tileset the payload's top node. `outer` is the context of the tile
 * that names it. The error does not name `path`. */
bool ofly_tileset_read(ofly_payload *payload, const cJSON *json, const char *path,
                       const ofly_tile_context *outer, GError **error);

/* Gives a zeroed node its volume, error and refinement. */
bool ofly_tile_place(ofly_payload *payload, ofly_node *node, const ofly_extent *extent,
                     const ofly_tile_context *context, GError **error);

/* `uris` must last as long as the payload. */
void ofly_tile_set_contents(ofly_payload *payload, ofly_node *node, const char *const *uris,
                            const ofly_tile_context *context);

/* Makes a placed node a mere link to what `key` loads. */
void ofly_tile_link(ofly_payload *payload, ofly_node *node, const ofly_tile_key *key);

/* Makes a placed node the root of an implicit tree. `templates` are the URIs of its contents. */
bool ofly_implicit_begin(ofly_payload *payload, ofly_node *node, const cJSON *tiling,
                         const ofly_extent *extent, const char *const *templates,
                         const ofly_tile_context *context, GError **error);

/* For OFLY_LOAD_SUBTREE and OFLY_LOAD_LEVELS. */
bool ofly_implicit_load(ofly_payload *payload, const ofly_tile_key *key, GError **error);
