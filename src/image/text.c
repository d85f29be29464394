#include "image/text.h"

#include <pango/pangocairo.h>
#include <string.h>

#include "base/library.h"

#define FONT "DejaVu Sans"
enum { MAX_SIDE = 32767 }; /* Of a cairo surface. */

/* clang-format off */
#define FUNCTIONS(X) \
    X(cairo_create) X(cairo_destroy) X(cairo_surface_destroy) X(cairo_surface_flush) \
    X(cairo_image_surface_create) X(cairo_image_surface_get_data) \
    X(cairo_image_surface_get_stride) X(cairo_font_options_create) \
    X(cairo_font_options_destroy) X(cairo_font_options_set_antialias) \
    X(cairo_font_options_set_hint_style) X(pango_cairo_font_map_new) \
    X(pango_cairo_context_set_font_options) X(pango_cairo_show_layout) \
    X(pango_font_map_create_context) X(pango_font_description_from_string) \
    X(pango_font_description_set_absolute_size) X(pango_layout_new) \
    X(pango_layout_set_auto_dir) X(pango_layout_set_font_description) X(pango_layout_set_text) \
    X(pango_layout_set_width) X(pango_layout_set_wrap) X(pango_layout_get_pixel_size)
/* clang-format on */
#define DECLARE(name) typeof(name) *(name);

static struct {
    FUNCTIONS(DECLARE)
    GMutex lock;
    PangoFontDescription *font;
    PangoLayout *layout;
} lib;

static bool load(GError **error)
{
#define LOAD(name)                                                                                 \
    &&(lib.name =                                                                                  \
           ofly_library_function("libpangocairo-1.0.so.0", #name, "libpangocairo-1.0-0", error))
    if (!(true FUNCTIONS(LOAD))) return ofly_fail_in(error, "cannot draw text");
    PangoContext *context = lib.pango_font_map_create_context(lib.pango_cairo_font_map_new());
    /* Fixed, so that a desktop's font settings do not reach the frames. */
    cairo_font_options_t *options = lib.cairo_font_options_create();
    lib.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    lib.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    lib.pango_cairo_context_set_font_options(context, options);
    lib.cairo_font_options_destroy(options);
    lib.font = lib.pango_font_description_from_string(FONT);
    lib.layout = lib.pango_layout_new(context);
    lib.pango_layout_set_wrap(lib.layout, PANGO_WRAP_WORD_CHAR);
    lib.pango_layout_set_auto_dir(lib.layout, FALSE); /* Every line starts at the left edge. */
    return true;
}

ofly_image *ofly_text_mask(const char *text, double size, int max_width, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lib.lock);
    if (!lib.layout && !load(error)) return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    lib.pango_font_description_set_absolute_size(lib.font, size * PANGO_SCALE);
    lib.pango_layout_set_font_description(lib.layout, lib.font);
    lib.pango_layout_set_width(lib.layout, max_width > 0 ? max_width * PANGO_SCALE : -1);
    lib.pango_layout_set_text(lib.layout, valid, -1);
    int width, height;
    lib.pango_layout_get_pixel_size(lib.layout, &width, &height);

    height = CLAMP(height, 1, MAX_SIDE);
    cairo_surface_t *surface = lib.cairo_image_surface_create(
        CAIRO_FORMAT_A8, (CLAMP(width, 1, MAX_SIDE - 3) + 3) & ~3, height);
    cairo_t *cairo = lib.cairo_create(surface);
    lib.pango_cairo_show_layout(cairo, lib.layout);
    lib.cairo_destroy(cairo);
    lib.cairo_surface_flush(surface);
    /* The mask keeps the padding of cairo's rows. */
    const uint8_t *pixels = lib.cairo_image_surface_get_data(surface);
    ofly_image *mask = pixels
                           ? ofly_image_new(lib.cairo_image_surface_get_stride(surface), height, 1)
                           : ofly_fail_null(error, "cannot draw text: out of memory");
    if (mask) memcpy(mask->pixels, pixels, ofly_image_bytes(mask));
    lib.cairo_surface_destroy(surface);
    return mask;
}
