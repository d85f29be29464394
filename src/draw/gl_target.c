#include "draw/gl_target.h"

enum { COLOR, DEPTH };

/* A little more than whole tiles, whose shading looks a few rows further. */
enum { BAND_ROWS = 368 };

struct ofly_gl_target {
    const ofly_gl *gl;
    int width, height;
    GLuint framebuffer, attachments[2];
    ofly_pixels pixels;
    bool with_depth;
    /* On a GPU: the buffer that `pixels` maps, and a fence after each band that is on its way. */
    GLuint transfer;
    GQueue fences;
    int arrived_rows;
};

static void make_room_for_pixels(ofly_gl_target *target)
{
    const ofly_gl *gl = target->gl;
    size_t width = target->width, count = width * target->height;
    if (gl->software || !gl->BufferStorage) {
        target->pixels = (ofly_pixels){g_new(uint32_t, count), g_new0(float, count), width};
        return;
    }
    const GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    GLsizeiptr bytes = (GLsizeiptr)(count * (sizeof(uint32_t) + sizeof(float)));
    gl->GenBuffers(1, &target->transfer);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, target->transfer);
    gl->BufferStorage(GL_PIXEL_PACK_BUFFER, bytes, NULL, access | GL_CLIENT_STORAGE_BIT);
    uint32_t *mapped = gl->MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, bytes, access);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    if (mapped) target->pixels = (ofly_pixels){mapped, (float *)(mapped + count), width};
}

ofly_gl_target *ofly_gl_target_new(const ofly_gl *gl, int width, int height, GError **error)
{
    g_autoptr(ofly_gl_target) target = g_new(ofly_gl_target, 1);
    *target = (ofly_gl_target){gl, width, height, .fences = G_QUEUE_INIT};
    make_room_for_pixels(target);
    gl->GenFramebuffers(1, &target->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    gl->GenTextures(2, target->attachments);
    for (int i = COLOR; i <= DEPTH; i++) {
        gl->BindTexture(GL_TEXTURE_2D, target->attachments[i]);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        gl->TexImage2D(GL_TEXTURE_2D, 0, i == COLOR ? GL_RGBA8 : GL_DEPTH_COMPONENT32F, width,
                       height, 0, i == COLOR ? GL_RGBA : GL_DEPTH_COMPONENT,
                       i == COLOR ? GL_UNSIGNED_BYTE : GL_FLOAT, NULL);
        gl->FramebufferTexture2D(GL_FRAMEBUFFER,
                                 i == COLOR ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT,
                                 GL_TEXTURE_2D, target->attachments[i], 0);
    }
    if (gl->GetError() || gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return ofly_fail_null(error, "%s cannot make a framebuffer of %dx%d pixels", gl->renderer,
                              width, height);
    return g_steal_pointer(&target);
}

void ofly_gl_target_free(ofly_gl_target *target)
{
    if (!target) return;
    target->gl->DeleteFramebuffers(1, &target->framebuffer);
    target->gl->DeleteTextures(2, target->attachments);
    if (target->transfer) {
        target->gl->DeleteBuffers(1, &target->transfer);
    } else {
        g_free(target->pixels.rgb);
        g_free(target->pixels.depth);
    }
    g_free(target);
}

static void bind(const ofly_gl_target *target)
{
    const ofly_gl *gl = target->gl;
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    if (gl->ClipControl) gl->ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gl->Disable(GL_DITHER); /* It leaves the rounding of colors to the driver. */
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(GL_GREATER);
}

void ofly_gl_target_begin(ofly_gl_target *target, uint32_t background)
{
    const ofly_gl *gl = target->gl;
    bind(target);
    gl->ClearDepth(0);
    gl->ClearColor((float)(background & 255) / 255, (float)(background >> 8 & 255) / 255,
                   (float)(background >> 16 & 255) / 255, 0);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void ofly_gl_target_resume(ofly_gl_target *target, const ofly_pixels *pixels)
{
    const ofly_gl *gl = target->gl;
    gl->BindTexture(GL_TEXTURE_2D, target->attachments[COLOR]);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, target->width, target->height, GL_RGBA,
                      GL_UNSIGNED_BYTE, pixels->rgb);
    gl->BindTexture(GL_TEXTURE_2D, target->attachments[DEPTH]);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, target->width, target->height, GL_DEPTH_COMPONENT,
                      GL_FLOAT, pixels->depth);
    bind(target);
}

/* With a buffer bound for packing, the pointers are offsets in it. */
static void read_rows(const ofly_gl_target *target, int y, int rows, void *rgb, void *depth)
{
    const ofly_gl *gl = target->gl;
    gl->ReadPixels(0, y, target->width, rows, GL_RGBA, GL_UNSIGNED_BYTE, rgb);
    if (target->with_depth)
        gl->ReadPixels(0, y, target->width, rows, GL_DEPTH_COMPONENT, GL_FLOAT, depth);
}

static void add_fence(ofly_gl_target *target)
{
    g_queue_push_tail(&target->fences, target->gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
}

static void pass_fence(ofly_gl_target *target)
{
    GLsync fence = g_queue_pop_head(&target->fences);
    while (target->gl->ClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 1000000000) ==
           GL_TIMEOUT_EXPIRED)
        continue;
    target->gl->DeleteSync(fence);
}

void ofly_gl_target_send(ofly_gl_target *target, bool with_depth)
{
    const ofly_gl *gl = target->gl;
    target->with_depth = with_depth;
    target->arrived_rows = 0;
    if (!target->transfer) {
        gl->Finish();
        return;
    }
    add_fence(target);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, target->transfer);
    const size_t row_bytes = target->width * sizeof(float), depth_at = target->height * row_bytes;
    for (int y = 0; y < target->height; y += BAND_ROWS) {
        read_rows(target, y, MIN(BAND_ROWS, target->height - y), (void *)(y * row_bytes),
                  (void *)(depth_at + y * row_bytes));
        add_fence(target);
    }
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    pass_fence(target);
}

ofly_pixels ofly_gl_target_receive(ofly_gl_target *target, int end)
{
    end = MIN(end, target->height);
    for (; target->transfer && target->arrived_rows < end; target->arrived_rows += BAND_ROWS)
        pass_fence(target);
    if (target->arrived_rows < end) {
        ofly_pixels into = ofly_pixels_from(target->pixels, 0, target->arrived_rows);
        read_rows(target, target->arrived_rows, end - target->arrived_rows, into.rgb, into.depth);
        target->arrived_rows = end;
    }
    return target->pixels;
}
