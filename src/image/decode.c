#include "image/decode.h"

#include <string.h>
#include <webp/decode.h>

#include "base/expansion.h"
#include "image/jpeg_read.h"
#include "image/png_read.h"

ofly_image *ofly_image_new_checked(int64_t width, int64_t height, int channels, size_t stored,
                                   GError **error)
{
    if (MIN(width, height) < 1 || MAX(width, height) > OFLY_MAX_DECODED_SIDE ||
        width * height > OFLY_MAX_DECODED_PIXELS)
        return ofly_fail_null(error,
                              "an image of %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT
                              " pixels is past the limit of %d a side and %d in all",
                              width, height, OFLY_MAX_DECODED_SIDE, OFLY_MAX_DECODED_PIXELS);
    if (!ofly_check_expanded(stored, width * height * channels, error)) return NULL;
    return ofly_image_new((int)width, (int)height, channels);
}

static ofly_image *decode_webp(const void *bytes, size_t size, int channels, GError **error)
{
    int width, height;
    if (WebPGetInfo(bytes, size, &width, &height)) {
        g_autoptr(ofly_image) image = ofly_image_new_checked(width, height, channels, size, error);
        if (!image) return NULL;
        if ((channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
                bytes, size, image->pixels, ofly_image_bytes(image), width * channels))
            return g_steal_pointer(&image);
    }
    return ofly_fail_null(error, "bad WebP image");
}

ofly_image *ofly_image_decode(const void *bytes, size_t size, int channels, GError **error)
{
    if (size >= 4 && !memcmp(bytes, "\x89PNG", 4))
        return ofly_png_decode(bytes, size, channels, error);
    if (size >= 4 && !memcmp(bytes, "\xff\xd8", 2))
        return ofly_jpeg_decode(bytes, size, channels, error);
    if (size >= 4 && !memcmp(bytes, "RIFF", 4)) return decode_webp(bytes, size, channels, error);
    return ofly_fail_null(error, "not a PNG, JPEG or WebP image");
}

ofly_image *ofly_image_decode_bytes(GBytes *file, int channels, GError **error)
{
    return ofly_image_decode(g_bytes_get_data(file, NULL), g_bytes_get_size(file), channels, error);
}

ofly_image *ofly_gray16_decode(GBytes *bytes, GError **error)
{
    return ofly_png_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 2, error);
}
