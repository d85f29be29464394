#include "draw/gl_raster.h"

#define ROUNDING G_STRINGIFY(OFLY_SPLAT_ROUNDING)

/* `limits`: the limit for a known spacing, and what stands for an unknown one. */
static const char shared_source[] =
    "uniform vec3 sizing;\n"
    "uniform float near;\n"
    "uniform bool orthographic;\n"
    "float size_of(float spacing, vec2 limits, float distance) {\n"
    "    float scale = sizing.x * (spacing > 0 ? min(spacing, limits.x) : limits.y);\n"
    "    if (!orthographic) scale /= distance;\n"
    "    return floor(clamp(scale + " ROUNDING ", sizing.y, sizing.z));\n"
    "}\n"
    "bool covers(vec2 pixel, float size) {\n"
    "    vec2 off_center = pixel + (1 - size) / 2;\n"
    "    return !bool(ROUND) || dot(off_center, off_center) <= size * size / 4;\n"
    "}\n";

char *ofly_point_shader_head(ofly_point_look look)
{
    return g_strdup_printf("#define ROUND %d\n#define ADAPTIVE %d\n%s",
                           look.shape != OFLY_SPLAT_SQUARE, !look.size, shared_source);
}

void ofly_point_shader_aim(const ofly_gl *gl, GLuint program, const ofly_view *view,
                           ofly_point_look look)
{
    ofly_sizing sizing = ofly_sizing_of(view, look);
    gl->Uniform3f(gl->GetUniformLocation(program, "sizing"), sizing.scale_per_spacing, sizing.least,
                  sizing.most);
    gl->Uniform1f(gl->GetUniformLocation(program, "near"), (float)view->near);
    gl->Uniform1i(gl->GetUniformLocation(program, "orthographic"), view->orthographic);
}
