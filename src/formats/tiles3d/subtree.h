/* A subtree file: which tiles, contents and further subtrees of an implicit tree exist. */
#pragma once

#include "formats/tiles3d/tileset.h"

typedef struct {
    const uint8_t *bits; /* NULL: all are `constant`. */
    bool constant;
} ofly_availability;

static inline bool ofly_is_available(ofly_availability set, uint64_t index)
{
    return set.bits ? set.bits[index / 8] >> index % 8 & 1 : set.constant;
}

struct ofly_subtree {
    ofly_availability tiles, children;
    ofly_availability *contents;
    ofly_tile_overrides overrides; /* A row for each available tile. */
    const uint32_t *tiles_before;  /* Each byte of `tiles`, if there are overrides. */
};

typedef struct {
    int axes, levels;
    size_t content_count;
    ofly_tile_schema schema;
} ofly_subtree_shape;

/* How many cells all the levels above `level` have. */
static inline uint64_t ofly_cells_above(int axes, int level)
{
    return ((UINT64_C(1) << axes * level) - 1) / ((1U << axes) - 1);
}

/* The result lies in the payload. The error names the file. */
const ofly_subtree *ofly_subtree_read(ofly_payload *payload, const char *path,
                                      ofly_subtree_shape shape, GError **error);

/* Applies the metadata of an available tile. */
void ofly_subtree_override(const ofly_subtree *subtree, uint64_t index, ofly_extent *extent,
                           double *geometric_error);
