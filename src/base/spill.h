/* Temporary bytes: the first of them in memory, the rest in a file that has no name. Any number
 * of threads may use it at once. */
#pragma once

#include "base/error.h"

#define OFLY_INDEX_FOLDER "index"

typedef struct ofly_spill ofly_spill;

/* Keeps at most `resident` bytes in memory. The file is made when needed, on the disk that `path`
 * is on, and errors name `path`. */
ofly_spill *ofly_spill_new(uint64_t resident, const char *path);
void ofly_spill_free(ofly_spill *spill); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_spill, ofly_spill_free)

/* The offset of `size` bytes that no other call gets. */
uint64_t ofly_spill_reserve(ofly_spill *spill, uint64_t size);

/* The bytes themselves if they are all in memory, else NULL. */
uint8_t *ofly_spill_memory(ofly_spill *spill, uint64_t offset, size_t size);

bool ofly_spill_write(ofly_spill *spill, uint64_t offset, const void *data, size_t size,
                      GError **error);
bool ofly_spill_read(ofly_spill *spill, uint64_t offset, void *data, size_t size, GError **error);

/* A path in the cache folder of indexes if that can be written to, else in the temporary folder.
 * The caller frees it. */
char *ofly_scratch_path(const char *name);
