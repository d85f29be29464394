#pragma once

#include "image/image.h"

/* The stored values, whatever gamma or profile the file names. Three channels lay it on black. */
ofly_image *ofly_png_decode(const void *bytes, size_t size, int channels, GError **error);
