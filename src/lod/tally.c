#include "lod/samples.h"

ofly_tally ofly_tally_empty(void)
{
    return (ofly_tally){.bounds = ofly_box_empty()};
}

ofly_tally ofly_tally_of(const ofly_samples *samples)
{
    ofly_tally tally = ofly_tally_empty();
    if (!samples->count) return tally;
    /* Offsets from one point are small, so doubles add them up without loss. */
    ofly_vec first = ofly_samples_position(samples, 0), offsets = {0};
    for (size_t i = 0; i < samples->count; i++) {
        ofly_vec position = ofly_samples_position(samples, i);
        tally.bounds = ofly_box_with(tally.bounds, position);
        offsets = ofly_add(offsets, ofly_sub(position, first));
    }
    tally.points = samples->count;
    for (int a = 0; a < 3; a++)
        tally.sum[a] = (long double)first.axis[a] * samples->count + offsets.axis[a];
    return tally;
}

void ofly_tally_add(ofly_tally *total, const ofly_tally *part)
{
    total->points += part->points;
    total->triangles += part->triangles;
    total->vertices += part->vertices;
    total->bounds = ofly_box_union(total->bounds, part->bounds);
    for (int a = 0; a < 3; a++) total->sum[a] += part->sum[a];
}
