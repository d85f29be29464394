/* Flights in a caller's context, which can pass for a GPU's and have the least limits of GL 4.3. */
#include <string.h>

#include "base/library.h"
#include "draw/gl.h"
#include "octofly/octofly.h"
#include "support/test.h"

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>

#define EGL(name) ((typeof(egl##name) *)real_lookup("egl" #name))
#define POINTS "tests/data/version1.npc"
#define MESHES "scenes/spheres.json"

enum { LEAST_STORAGE_LIMIT = 1 << 24 };

static ofly_gl_lookup *real_lookup;
static ofly_gl gl;
static EGLDisplay display;
static EGLContext context;
static GLsizeiptr largest_storage;
static int fences;

static void open_context(bool forward_compatible)
{
    g_setenv("LP_NUM_THREADS", "0", TRUE);
    real_lookup = ofly_library_function("libEGL.so.1", "eglGetProcAddress", "libegl1", NULL);
    display = EGL(GetPlatformDisplayEXT)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    assert_true(EGL(Initialize)(display, NULL, NULL) && EGL(BindAPI)(EGL_OPENGL_API));
    /* clang-format off */
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 4,
                                 EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE, forward_compatible,
                                 EGL_NONE};
    /* clang-format on */
    context = EGL(CreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    assert_true(EGL(MakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    assert_true(ofly_gl_load(&gl, real_lookup, NULL));
}

static void close_context(void)
{
    EGL(MakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    EGL(DestroyContext)(display, context);
}

static const GLubyte *name_of_a_gpu(GLenum what)
{
    return what == GL_RENDERER ? (const GLubyte *)"a GPU" : gl.GetString(what);
}

static void least_limit(GLenum what, GLint64 *value)
{
    gl.GetInteger64v(what, value);
    if (what == GL_MAX_SHADER_STORAGE_BLOCK_SIZE) *value = LEAST_STORAGE_LIMIT;
}

static void watched_buffer_data(GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
    if (target == GL_SHADER_STORAGE_BUFFER) largest_storage = MAX(largest_storage, size);
    gl.BufferData(target, size, data, usage);
}

static GLsync watched_fence(GLenum condition, GLbitfield flags)
{
    fences++;
    return gl.FenceSync(condition, flags);
}

static void (*gpu_lookup(const char *name))(void)
{
    return g_str_equal(name, "glGetString")       ? (void (*)(void))name_of_a_gpu
           : g_str_equal(name, "glGetInteger64v") ? (void (*)(void))least_limit
           : g_str_equal(name, "glBufferData")    ? (void (*)(void))watched_buffer_data
           : g_str_equal(name, "glFenceSync")     ? (void (*)(void))watched_fence
                                                  : real_lookup(name);
}

/* `meddle`, which may be NULL, runs before each call into the flight. */
static GBytes *pixels_of(const char *input, const char *settings, ofly_gl_lookup *lookup,
                         void (*meddle)(void))
{
    g_autofree char *all = g_strconcat("frames=1 threads=1 ", settings, NULL), *error = NULL;
    g_auto(GStrv) list = g_strsplit(all, " ", -1);
    ofly_flight_desc desc = {.input = input, .settings = (const char **)list, .gl_lookup = lookup};
    if (meddle) meddle();
    ofly_flight *flight = ofly_flight_open(&desc, &error);
    if (meddle) meddle();
    if (!flight || !ofly_flight_render(flight, 0, 1, &error)) fail_msg("%s", error);
    ofly_flight_frame frame = ofly_flight_last_frame(flight);
    GBytes *pixels = g_bytes_new(frame.pixels, (size_t)frame.width * frame.height * frame.channels);
    ofly_flight_close(flight);
    return pixels;
}

static void assert_same_pixels(const char *input, const char *settings, ofly_gl_lookup *lookup,
                               void (*meddle)(void))
{
    g_autoptr(GBytes) plain = pixels_of(input, settings, real_lookup, NULL);
    g_autoptr(GBytes) other = pixels_of(input, settings, lookup, meddle);
    assert_true(g_bytes_equal(plain, other));
}

TEST(pixels_come_back_the_same_through_a_mapped_buffer)
{
    open_context(false);
    assert_same_pixels(POINTS, "size=200x900 raster=gl boxes=true", gpu_lookup, NULL);
    assert_same_pixels(MESHES, "size=200x900 raster=gl", gpu_lookup, NULL);
    assert_true(fences > 8);
    close_context();
}

TEST(compute_keeps_within_the_limit_of_a_storage_block)
{
    open_context(false);
    g_bytes_unref(pixels_of(POINTS, "size=1920x1200 raster=compute", gpu_lookup, NULL));
    assert_in_range(largest_storage, 1, LEAST_STORAGE_LIMIT);
    close_context();
}

static void leave_a_mess(void)
{
    static const GLenum switches[] = {GL_BLEND, GL_CULL_FACE, GL_SCISSOR_TEST,
                                      GL_PROGRAM_POINT_SIZE, GL_RASTERIZER_DISCARD};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) gl.Enable(switches[i]);
    gl.BlendEquation(GL_MIN);
    gl.DepthMask(GL_FALSE);
    gl.DepthRange(1, 0);
    gl.CullFace(GL_FRONT);
    gl.ColorMask(GL_FALSE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl.PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    gl.PixelStorei(GL_PACK_SWAP_BYTES, GL_TRUE);
    gl.PixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    gl.Enable(GL_TRIANGLES); /* An error, left pending. */
}

TEST(the_callers_state_does_not_reach_the_picture)
{
    open_context(false);
    assert_same_pixels(POINTS, "size=64x48 raster=gl point-size=3 boxes=true", real_lookup,
                       leave_a_mess);
    assert_same_pixels(MESHES, "size=64x48 lod-scale=0.1", real_lookup, leave_a_mess);
    close_context();
}

TEST(a_frame_leaves_state_as_a_new_context_has_it)
{
    /* clang-format off */
    static const GLenum names[] = {
        GL_DEPTH_TEST, GL_DEPTH_FUNC, GL_DEPTH_CLEAR_VALUE, GL_CLIP_DEPTH_MODE, GL_FRONT_FACE,
        GL_PROGRAM_POINT_SIZE, GL_LINE_WIDTH, GL_BLEND_SRC_RGB, GL_DITHER, GL_CURRENT_PROGRAM,
        GL_PRIMITIVE_RESTART_INDEX, GL_DRAW_FRAMEBUFFER_BINDING, GL_VERTEX_ARRAY_BINDING};
    /* clang-format on */
    GLint before[G_N_ELEMENTS(names)], after[G_N_ELEMENTS(names)];
    open_context(false);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) gl.GetIntegerv(names[i], &before[i]);
    g_bytes_unref(pixels_of(POINTS, "size=64x48 raster=gl boxes=true", real_lookup, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) gl.GetIntegerv(names[i], &after[i]);
    assert_memory_equal(before, after, sizeof before);
    close_context();
}

TEST(a_forward_compatible_context_gets_thin_lines)
{
    open_context(false);
    g_autoptr(GBytes) thin = pixels_of(MESHES, "size=64x48 line-width=1", real_lookup, NULL);
    close_context();
    open_context(true);
    g_autoptr(GBytes) drawn = pixels_of(MESHES, "size=64x48 line-width=3", real_lookup, NULL);
    assert_true(g_bytes_equal(thin, drawn));
    close_context();
}

TEST(a_flight_needs_a_current_context)
{
    open_context(false);
    close_context();
    g_autofree char *error = NULL;
    ofly_flight_desc desc = {.input = MESHES, .gl_lookup = real_lookup};
    assert_null(ofly_flight_open(&desc, &error));
    assert_string_equal(error, "no GL context is current");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_come_back_the_same_through_a_mapped_buffer),
        cmocka_unit_test(compute_keeps_within_the_limit_of_a_storage_block),
        cmocka_unit_test(the_callers_state_does_not_reach_the_picture),
        cmocka_unit_test(a_frame_leaves_state_as_a_new_context_has_it),
        cmocka_unit_test(a_forward_compatible_context_gets_thin_lines),
        cmocka_unit_test(a_flight_needs_a_current_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
