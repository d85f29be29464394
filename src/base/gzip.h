#pragma once

#include <stdint.h>

#include "base/error.h"

bool ofly_is_gzip(const void *bytes, size_t size);

/* Unzips every member, or a zlib stream. Fails past `limit` bytes, or past what ofly_unpack_limit
 * allows. */
GBytes *ofly_gunzip(const uint8_t *zipped, size_t size, size_t limit, GError **error);
