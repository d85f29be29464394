#include "image/jpeg_write.h"

#include <stdio.h>

#include <jpeglib.h>

GBytes *ofly_jpeg_encode(const ofly_image *image, int quality, GError **error)
{
    /* Within this limit only a lack of memory stops libjpeg, and that ends the program anyway. */
    if (MIN(image->width, image->height) < 1 ||
        MAX(image->width, image->height) > JPEG_MAX_DIMENSION)
        return ofly_fail_null(error, "JPEG cannot hold %dx%d pixels", image->width, image->height);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = image->width;
    jpeg.image_height = image->height;
    jpeg.input_components = image->channels;
    jpeg.in_color_space = image->channels == 4 ? JCS_EXT_RGBA : JCS_EXT_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.dct_method = JDCT_IFAST;
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0, row_bytes = (size_t)image->width * image->channels; y < jpeg.image_height;
         y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(uint8_t *)image->pixels + y * row_bytes}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return g_bytes_new_take(g_realloc(bytes, size), size);
}
