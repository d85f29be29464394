/* Not by TurboJPEG, which hides every warning and error that follows a first warning. */
#include "image/jpeg_read.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "image/decode.h"

enum { MAX_SCANS = 500 }; /* Each takes a pass over the image, however few bytes it has. */

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    GError **error;
    ofly_image *image;
} decoder;

static void give_up(decoder *self, const char *cause)
{
    ofly_fail(self->error, "bad JPEG image: %s", cause);
    longjmp(self->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    give_up((decoder *)jpeg, cause);
}

/* Cameras leave stray bytes and odd headers, which cost no pixel. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL && code != JWRN_BOGUS_PROGRESSION)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    decoder *self = (decoder *)jpeg;
    if (self->jpeg.input_scan_number > MAX_SCANS) give_up(self, "it has too many scans");
}

static bool read_image(decoder *self, const void *bytes, size_t size, int channels)
{
    if (setjmp(self->escape)) return false;
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &self->progress;
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components == 4) give_up(self, "CMYK is not supported");
    self->image =
        ofly_image_new_checked(jpeg->image_width, jpeg->image_height, channels, size, self->error);
    if (!self->image) return false;
    jpeg->out_color_space = channels == 4 ? JCS_EXT_RGBA : JCS_EXT_RGB;
    jpeg_start_decompress(jpeg);
    size_t row_bytes = (size_t)jpeg->output_width * channels;
    while (jpeg->output_scanline < jpeg->output_height) {
        /* Rows come in pairs where colors are subsampled; asking for one would cost a copy. */
        JSAMPROW row = self->image->pixels + jpeg->output_scanline * row_bytes;
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){row, row + row_bytes},
                            MIN(2, jpeg->output_height - jpeg->output_scanline));
    }
    return true;
}

ofly_image *ofly_jpeg_decode(const void *bytes, size_t size, int channels, GError **error)
{
    decoder self = {.progress.progress_monitor = on_progress, .error = error};
    self.jpeg.err = jpeg_std_error(&self.errors);
    self.errors.error_exit = on_error;
    self.errors.emit_message = on_message;
    if (!read_image(&self, bytes, size, channels)) g_clear_pointer(&self.image, g_free);
    jpeg_destroy_decompress(&self.jpeg);
    return self.image;
}
