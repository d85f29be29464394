/* LZF, a piece at a time: liblzf needs the whole of its input and output in memory. */
#pragma once

#include "base/spill.h"
#include "io/input.h"

enum { OFLY_LZF_BEST_RATIO = 88 }; /* Three bytes give 264 at most. */

/* Unpacks the `packed_size` bytes at `offset`, which must give exactly `size`, into `out`. */
bool ofly_lzf_unpack(ofly_input *input, uint64_t offset, uint64_t packed_size, ofly_spill *out,
                     uint64_t size, GError **error);
