/* Numbers that are gathered for their percentiles. All but the last few wait on disk, so that many
 * long series take the memory of one. */
#pragma once

#include "base/numbers.h"
#include "base/spill.h"

enum { OFLY_SERIES_BLOCK = 255 };

typedef struct {
    uint64_t previous; /* Where the block before it is. */
    double values[OFLY_SERIES_BLOCK];
} ofly_series_block;

/* Zeroed, it is empty. Each call on it must be given the same spill. */
typedef struct {
    uint64_t count;
    ofly_series_block last;
} ofly_series;

bool ofly_series_add(ofly_series *series, ofly_spill *spill, double value, GError **error);
bool ofly_series_percentiles(const ofly_series *series, ofly_spill *spill, ofly_percentiles *out,
                             GError **error);
