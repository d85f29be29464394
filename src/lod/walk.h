/* Going through a whole tree, whatever the camera. */
#pragma once

#include "base/workers.h"
#include "lod/source.h"

typedef struct {
    uint64_t nodes, contents, depth;
    ofly_tally tally;    /* Of source points, not of the copies in replaced nodes. */
    GPtrArray *failures; /* Messages, one for each part that did not load. */
} ofly_census;

ofly_census ofly_census_empty(void);
void ofly_census_clear(ofly_census *census);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_census, ofly_census_clear)

typedef struct {
    /* Optional. Called parents first, in order. */
    void (*on_node)(void *context, const ofly_node *node, int depth);
    void *context;
    ofly_workers *workers; /* If set, every content is loaded, checked and tallied. */
} ofly_walk_desc;

/* Adds to `census`. Fails only if the roots do not load or the tree is past a limit. */
bool ofly_walk(ofly_source *source, const ofly_walk_desc *desc, ofly_census *census,
               GError **error);
