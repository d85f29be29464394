/* Temporary room for batches of rows, in several spills. Each is freed once it has been read, so
 * the output reuses its pages and disk space, and threads do not wait on one file's lock. */
#pragma once

#include "base/spill.h"

typedef struct ofly_shelves ofly_shelves;

typedef struct {
    uint64_t resident; /* Bytes in memory, at most. */
    int threads;
    int files; /* Open at once, roughly. */
    const char *path;
    ofly_spill *borrowed; /* If set, it is the only shelf, and is kept. */
} ofly_shelves_desc;

/* `sizes` are the batches' bytes, and may be zero. */
ofly_shelves *ofly_shelves_new(const uint64_t *sizes, size_t count, const ofly_shelves_desc *desc);
void ofly_shelves_free(ofly_shelves *shelves); /* Accepts NULL. */

/* The spill that has room for a batch that is not empty, and where. */
ofly_spill *ofly_shelves_find(const ofly_shelves *shelves, size_t batch, uint64_t *offset);

/* Notes that `size` bytes of a batch will not be read again. Any thread may call it. */
void ofly_shelves_release(ofly_shelves *shelves, size_t batch, uint64_t size);
