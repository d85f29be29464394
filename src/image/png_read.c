/* Not by libpng's simplified API, which applies gamma and garbles interlaced 16-bit files. */
#include "image/png_read.h"

#include <png.h>

#include "base/cursor.h"
#include "image/decode.h"

static void on_error(png_struct *png, const char *message)
{
    ofly_fail((GError **)png_get_error_ptr(png), "bad PNG image: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_struct *png G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

static void read_bytes(png_struct *png, png_byte *out, size_t size)
{
    const uint8_t *bytes = ofly_cursor_take(png_get_io_ptr(png), size, 1);
    if (!bytes) png_error(png, "it is cut short");
    memcpy(out, bytes, size);
}

static void convert_to(png_struct *png, int channels)
{
    png_set_expand(png);
    if (channels == 2) {
        png_set_expand_16(png);
        png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, -1, -1);
        png_set_strip_alpha(png);
        return;
    }
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    if (channels == 4)
        png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    else
        png_set_background(png, &(png_color_16){0}, PNG_BACKGROUND_GAMMA_SCREEN, 0, 1);
}

static bool read_image(png_struct *png, png_info *info, size_t size, int channels,
                       ofly_image **image)
{
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* All but tRNS. */
    png_read_info(png, info);
    *image = ofly_image_new_checked(png_get_image_width(png, info), png_get_image_height(png, info),
                                    channels, size, png_get_error_ptr(png));
    if (!*image) return false;
    convert_to(png, channels);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = (size_t)(*image)->width * channels;
    if (png_get_rowbytes(png, info) != row_bytes) png_error(png, "its pixels cannot be converted");
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < (*image)->height; y++)
            png_read_row(png, (*image)->pixels + y * row_bytes, NULL);
    return true;
}

ofly_image *ofly_png_decode(const void *bytes, size_t size, int channels, GError **error)
{
    png_struct *png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_info *info = png_create_info_struct(png);
    ofly_cursor in = {.data = bytes, .size = size};
    png_set_read_fn(png, &in, read_bytes);
    g_autoptr(ofly_image) image = NULL;
    bool whole = info ? read_image(png, info, size, channels, &image)
                      : ofly_fail(error, "libpng cannot start");
    png_destroy_read_struct(&png, &info, NULL);
    return whole ? g_steal_pointer(&image) : NULL;
}
