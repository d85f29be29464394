#pragma once

#include "image/image.h"

/* To 3 or 4 channels. Fails if any pixel is missing or damaged. */
ofly_image *ofly_jpeg_decode(const void *bytes, size_t size, int channels, GError **error);
