#include "draw/gl.h"

#include <string.h>

static bool has_extension(const ofly_gl *gl, const char *name)
{
    GLint count = 0;
    gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++)
        if (strcmp((const char *)gl->GetStringi(GL_EXTENSIONS, i), name) == 0) return true;
    return false;
}

static void query_limits(ofly_gl *gl)
{
    GLint flags = 0, viewport[2] = {0};
    gl->GetIntegerv(GL_CONTEXT_FLAGS, &flags);
    gl->wide_lines = !(flags & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT);
    gl->GetIntegerv(GL_MAX_TEXTURE_SIZE, &gl->max_side);
    gl->GetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    gl->max_side = MIN(gl->max_side, MIN(viewport[0], viewport[1]));
    if (gl->DispatchCompute)
        gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &gl->max_storage_bytes);
}

bool ofly_gl_load(ofly_gl *gl, ofly_gl_lookup *lookup, GError **error)
{
    *gl = (ofly_gl){0};
#define LOAD(name, upper)                                                                          \
    gl->name = (PFNGL##upper##PROC)lookup("gl" #name);                                             \
    if (!gl->name) return ofly_fail(error, "the GL library lacks gl" #name);
    OFLY_GL_FUNCTIONS(LOAD)
    gl->vendor = (const char *)gl->GetString(GL_VENDOR);
    gl->renderer = (const char *)gl->GetString(GL_RENDERER);
    gl->version = (const char *)gl->GetString(GL_VERSION);
    if (!gl->version) return ofly_fail(error, "no GL context is current");
    ofly_gl_forget_errors(gl);
    GLint major = 0, minor = 0;
    gl->GetIntegerv(GL_MAJOR_VERSION, &major);
    gl->GetIntegerv(GL_MINOR_VERSION, &minor);
    int version = 10 * major + minor;
    if (version < 33)
        return ofly_fail(error, "GL 3.3 is needed, and %s has %s", gl->renderer, gl->version);
#define LOAD_LATER(name, upper, since)                                                             \
    if (version >= (since)) gl->name = (PFNGL##upper##PROC)lookup("gl" #name);
    OFLY_GL_LATER_FUNCTIONS(LOAD_LATER)
    gl->wide_atomics = version >= 44 && has_extension(gl, "GL_NV_shader_atomic_int64") &&
                       has_extension(gl, "GL_ARB_gpu_shader_int64");
    if (has_extension(gl, "GL_ARB_clip_control"))
        gl->ClipControl = (PFNGLCLIPCONTROLPROC)lookup("glClipControl");
    gl->software =
        g_regex_match_simple("llvmpipe|softpipe|swiftshader", gl->renderer, G_REGEX_CASELESS, 0);
    query_limits(gl);
    return ofly_gl_check(gl, error);
}

bool ofly_gl_check(const ofly_gl *gl, GError **error)
{
    GLenum code = gl->GetError();
    if (code == GL_OUT_OF_MEMORY) return ofly_fail(error, "%s is out of memory", gl->renderer);
    return code == GL_NO_ERROR || ofly_fail(error, "%s reports GL error 0x%x", gl->renderer, code);
}

void ofly_gl_forget_errors(const ofly_gl *gl)
{
    enum { KINDS_OF_ERROR = 8 }; /* A driver may keep a flag for each. */
    for (int i = 0; i < KINDS_OF_ERROR && gl->GetError() != GL_NO_ERROR; i++) continue;
}

static bool attach(const ofly_gl *gl, GLuint program, const char *head, ofly_gl_stage stage,
                   GError **error)
{
    GLuint shader = gl->CreateShader(stage.kind);
    gl->ShaderSource(shader, 2, (const char *[]){head, stage.source}, NULL);
    gl->CompileShader(shader);
    GLint compiled = 0;
    char log[512] = "";
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
    return compiled || ofly_fail(error, "%s cannot compile a shader: %s", gl->renderer,
                                 g_strdelimit(log, "\n", ' '));
}

GLuint ofly_gl_link(const ofly_gl *gl, const char *head, const ofly_gl_stage *stages, int count,
                    GError **error)
{
    GLuint program = gl->CreateProgram();
    bool compiled = true;
    for (int i = 0; compiled && i < count; i++)
        compiled = attach(gl, program, head, stages[i], error);
    if (compiled) {
        gl->LinkProgram(program);
        GLint linked = 0;
        char log[512] = "";
        gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked) return program;
        gl->GetProgramInfoLog(program, sizeof log, NULL, log);
        ofly_fail(error, "%s cannot link a shader: %s", gl->renderer, g_strdelimit(log, "\n", ' '));
    }
    gl->DeleteProgram(program);
    return 0;
}

GLuint ofly_gl_program(const ofly_gl *gl, const char *defines, const char *vertex,
                       const char *fragment, GError **error)
{
    g_autofree char *head = g_strdup_printf("#version 330 core\n#define CLIP_CONTROL %d\n%s",
                                            gl->ClipControl != NULL, defines);
    const ofly_gl_stage stages[] = {{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}};
    return ofly_gl_link(gl, head, stages, 2, error);
}
