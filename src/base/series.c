#include "base/series.h"

#include <string.h>

bool ofly_series_add(ofly_series *series, ofly_spill *spill, double value, GError **error)
{
    ofly_series_block *last = &series->last;
    last->values[series->count++ % OFLY_SERIES_BLOCK] = value;
    if (series->count % OFLY_SERIES_BLOCK) return true;
    uint64_t offset = ofly_spill_reserve(spill, sizeof *last);
    bool ok = ofly_spill_write(spill, offset, last, sizeof *last, error);
    last->previous = offset;
    return ok;
}

bool ofly_series_percentiles(const ofly_series *series, ofly_spill *spill, ofly_percentiles *out,
                             GError **error)
{
    g_autofree double *values = g_new(double, series->count + 1);
    ofly_series_block block = series->last;
    uint64_t at = series->count % OFLY_SERIES_BLOCK;
    memcpy(values, block.values, at * sizeof *values);
    for (; at < series->count; at += OFLY_SERIES_BLOCK) {
        if (!ofly_spill_read(spill, block.previous, &block, sizeof block, error)) return false;
        memcpy(values + at, block.values, sizeof block.values);
    }
    *out = ofly_percentiles_of(values, series->count);
    return true;
}
