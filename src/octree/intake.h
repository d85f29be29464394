/* The first pass over a cloud, which learns all that the tree's shape depends on. */
#pragma once

#include "base/spill.h"
#include "formats/npc/catalog.h"
#include "octree/pile.h"
#include "octree/recipe.h"

typedef struct {
    uint64_t points;
    ofly_box bounds;
    ofly_columns columns;
    ofly_samples *sample; /* Never empty. */
    ofly_spread spread;
    uint64_t *part_points;
    double *color_peaks; /* 0, 1, 255 or 65535 for each part. */

    const ofly_cloud *cloud;
    const ofly_npc_rows *format;
    ofly_spill *decoded; /* The records of costly parts. */
    struct ofly_block_note *blocks;
    GPtrArray *lane_records;
} ofly_intake;

/* The bytes that it would like to keep in `decoded`. */
uint64_t ofly_intake_spill_bytes(const ofly_cloud *cloud);

/* Takes over `decoded`. Fails if there are no points. */
ofly_intake *ofly_intake_new(const ofly_cloud *cloud, ofly_spill *decoded, ofly_workers *workers,
                             GError **error);
void ofly_intake_free(ofly_intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_intake, ofly_intake_free)

/* The whole cloud as rows. `intake` and `format` must outlive it. */
ofly_pile ofly_intake_pile(ofly_intake *intake, const ofly_npc_rows *format);

/* Frees what only the pile needs. */
void ofly_intake_drop_records(ofly_intake *intake);
