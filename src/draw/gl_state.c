#include "draw/gl_state.h"

static void reset_switches(const ofly_gl *gl)
{
    /* clang-format off */
    static const GLenum initially_off[] = {
        GL_BLEND, GL_COLOR_LOGIC_OP, GL_CULL_FACE, GL_DEPTH_CLAMP, GL_DEPTH_TEST, GL_LINE_SMOOTH,
        GL_POLYGON_OFFSET_FILL, GL_POLYGON_SMOOTH, GL_PRIMITIVE_RESTART, GL_PROGRAM_POINT_SIZE,
        GL_RASTERIZER_DISCARD, GL_SCISSOR_TEST};
    /* clang-format on */
    for (size_t i = 0; i < G_N_ELEMENTS(initially_off); i++) gl->Disable(initially_off[i]);
    for (GLenum plane = GL_CLIP_DISTANCE0; plane <= GL_CLIP_DISTANCE7; plane++) gl->Disable(plane);
    gl->Enable(GL_DITHER);
}

static void reset_bindings(const ofly_gl *gl)
{
    gl->ActiveTexture(GL_TEXTURE0);
    gl->BindTexture(GL_TEXTURE_2D, 0);
    gl->BindSampler(0, 0);
    gl->BindFramebuffer(GL_FRAMEBUFFER, 0);
    gl->BindVertexArray(0);
    gl->BindBuffer(GL_ARRAY_BUFFER, 0);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl->UseProgram(0);
}

static void reset_pixel_storage(const ofly_gl *gl)
{
    /* clang-format off */
    static const GLenum initially_zero[] = {
        GL_PACK_SWAP_BYTES, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
        GL_UNPACK_SWAP_BYTES, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};
    /* clang-format on */
    for (size_t i = 0; i < G_N_ELEMENTS(initially_zero); i++) gl->PixelStorei(initially_zero[i], 0);
    gl->PixelStorei(GL_PACK_ALIGNMENT, 4);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 4);
}

static void reset_rasterization(const ofly_gl *gl)
{
    if (gl->ClipControl) gl->ClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    gl->DepthRange(0, 1);
    gl->PointSize(1);
    gl->LineWidth(1);
    gl->FrontFace(GL_CCW);
    gl->CullFace(GL_BACK);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl->PrimitiveRestartIndex(0);
}

static void reset_output(const ofly_gl *gl)
{
    gl->DepthFunc(GL_LESS);
    gl->DepthMask(GL_TRUE);
    gl->BlendEquation(GL_FUNC_ADD);
    gl->BlendFuncSeparate(GL_ONE, GL_ZERO, GL_ONE, GL_ZERO);
    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl->ClearColor(0, 0, 0, 0);
    gl->ClearDepth(1);
}

void ofly_gl_reset_state(const ofly_gl *gl)
{
    ofly_gl_forget_errors(gl);
    reset_switches(gl);
    reset_bindings(gl);
    reset_pixel_storage(gl);
    reset_rasterization(gl);
    reset_output(gl);
}
