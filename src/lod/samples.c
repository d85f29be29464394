#include "lod/samples.h"

ofly_samples *ofly_samples_new(size_t count, ofly_columns columns)
{
    size_t point_bytes = 3 * sizeof(double) + sizeof(uint32_t) + sizeof(float) + sizeof(uint8_t);
    ofly_samples *samples = g_malloc(sizeof *samples + count * point_bytes);
    double *positions = (double *)(samples + 1);
    uint32_t *rgb = (uint32_t *)(positions + 3 * count);
    *samples = (ofly_samples){
        .count = count,
        .axis = {positions, positions + count, positions + 2 * count},
        .rgb = columns & OFLY_COLUMN_RGB ? rgb : NULL,
        .intensity = columns & OFLY_COLUMN_INTENSITY ? (float *)(rgb + count) : NULL,
        .classification = columns & OFLY_COLUMN_CLASS ? (uint8_t *)(rgb + 2 * count) : NULL,
    };
    return samples;
}

void ofly_samples_free(ofly_samples *samples)
{
    g_free(samples);
}

ofly_samples ofly_samples_slice(const ofly_samples *samples, size_t first, size_t count)
{
    return (ofly_samples){
        .count = count,
        .axis = {samples->axis[0] + first, samples->axis[1] + first, samples->axis[2] + first},
        .rgb = samples->rgb ? samples->rgb + first : NULL,
        .intensity = samples->intensity ? samples->intensity + first : NULL,
        .classification = samples->classification ? samples->classification + first : NULL,
    };
}
