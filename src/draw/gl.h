/* The OpenGL 3.3 core functions that drawing uses, for any context that is current. */
#pragma once

#include <GL/glcorearb.h>

#include "base/error.h"
#include "draw/choices.h"

/* clang-format off */
#define OFLY_GL_FUNCTIONS(X) \
    X(AttachShader, ATTACHSHADER) X(BindBuffer, BINDBUFFER) X(BindFramebuffer, BINDFRAMEBUFFER) \
    X(BindTexture, BINDTEXTURE) X(BindVertexArray, BINDVERTEXARRAY) \
    X(BlendFuncSeparate, BLENDFUNCSEPARATE) X(Uniform1i, UNIFORM1I) \
    X(BufferData, BUFFERDATA) X(CheckFramebufferStatus, CHECKFRAMEBUFFERSTATUS) X(Clear, CLEAR) \
    X(ClearColor, CLEARCOLOR) X(ClearDepth, CLEARDEPTH) X(CompileShader, COMPILESHADER) \
    X(CreateProgram, CREATEPROGRAM) X(CreateShader, CREATESHADER) X(DeleteBuffers, DELETEBUFFERS) \
    X(DeleteFramebuffers, DELETEFRAMEBUFFERS) X(DeleteProgram, DELETEPROGRAM) \
    X(DeleteShader, DELETESHADER) X(DeleteTextures, DELETETEXTURES) \
    X(DeleteVertexArrays, DELETEVERTEXARRAYS) X(DepthFunc, DEPTHFUNC) X(DepthMask, DEPTHMASK) \
    X(Disable, DISABLE) X(DrawArrays, DRAWARRAYS) X(DrawElementsInstanced, DRAWELEMENTSINSTANCED) \
    X(Enable, ENABLE) X(EnableVertexAttribArray, ENABLEVERTEXATTRIBARRAY) X(Finish, FINISH) \
    X(Flush, FLUSH) X(FramebufferTexture2D, FRAMEBUFFERTEXTURE2D) X(FrontFace, FRONTFACE) \
    X(GenBuffers, GENBUFFERS) X(GenFramebuffers, GENFRAMEBUFFERS) X(GenTextures, GENTEXTURES) \
    X(GenVertexArrays, GENVERTEXARRAYS) X(GetError, GETERROR) X(GetIntegerv, GETINTEGERV) \
    X(GetProgramInfoLog, GETPROGRAMINFOLOG) X(GetProgramiv, GETPROGRAMIV) \
    X(GetShaderInfoLog, GETSHADERINFOLOG) X(GetShaderiv, GETSHADERIV) X(GetString, GETSTRING) \
    X(GetStringi, GETSTRINGI) X(GetUniformLocation, GETUNIFORMLOCATION) X(LineWidth, LINEWIDTH) \
    X(LinkProgram, LINKPROGRAM) X(MultiDrawElements, MULTIDRAWELEMENTS) X(PointSize, POINTSIZE) \
    X(PrimitiveRestartIndex, PRIMITIVERESTARTINDEX) X(ReadPixels, READPIXELS) \
    X(ShaderSource, SHADERSOURCE) X(TexImage2D, TEXIMAGE2D) X(TexParameteri, TEXPARAMETERI) \
    X(TexSubImage2D, TEXSUBIMAGE2D) X(Uniform1f, UNIFORM1F) X(Uniform2f, UNIFORM2F) \
    X(Uniform3f, UNIFORM3F) X(Uniform4fv, UNIFORM4FV) X(UseProgram, USEPROGRAM) \
    X(VertexAttribDivisor, VERTEXATTRIBDIVISOR) X(VertexAttribPointer, VERTEXATTRIBPOINTER) \
    X(Viewport, VIEWPORT) X(BindBufferBase, BINDBUFFERBASE) X(BufferSubData, BUFFERSUBDATA) \
    X(ClientWaitSync, CLIENTWAITSYNC) X(DeleteSync, DELETESYNC) X(FenceSync, FENCESYNC) \
    X(MapBufferRange, MAPBUFFERRANGE) X(ActiveTexture, ACTIVETEXTURE) X(BindSampler, BINDSAMPLER) \
    X(BlendEquation, BLENDEQUATION) X(ColorMask, COLORMASK) X(CullFace, CULLFACE) \
    X(DepthRange, DEPTHRANGE) X(GetInteger64v, GETINTEGER64V) X(PixelStorei, PIXELSTOREI) \
    X(PolygonMode, POLYGONMODE)

/* Later ones, each with the version that has it. They are NULL in an older context. */
#define OFLY_GL_LATER_FUNCTIONS(X) \
    X(ClearBufferData, CLEARBUFFERDATA, 43) X(DispatchCompute, DISPATCHCOMPUTE, 43) \
    X(MemoryBarrier, MEMORYBARRIER, 43) X(BufferStorage, BUFFERSTORAGE, 44)
/* clang-format on */

typedef struct {
#define OFLY_GL_MEMBER(name, upper, ...) PFNGL##upper##PROC name;
    OFLY_GL_FUNCTIONS(OFLY_GL_MEMBER)
    OFLY_GL_LATER_FUNCTIONS(OFLY_GL_MEMBER)
    PFNGLCLIPCONTROLPROC ClipControl; /* NULL where the context lacks it. */

    const char *vendor, *renderer, *version;
    bool software;
    bool wide_atomics;         /* Shaders have atomic operations on 64 bits. */
    bool wide_lines;           /* A forward-compatible context refuses a width over 1. */
    int max_side;              /* Of an image, in pixels. */
    GLint64 max_storage_bytes; /* What a compute shader can reach of one buffer. */
} ofly_gl;

bool ofly_gl_load(ofly_gl *gl, ofly_gl_lookup *lookup, GError **error);

/* Fails if any call since the last check did. */
bool ofly_gl_check(const ofly_gl *gl, GError **error);
void ofly_gl_forget_errors(const ofly_gl *gl);

typedef struct {
    GLenum kind;
    const char *source;
} ofly_gl_stage;

/* `head` begins with the version line, and goes before each source. Returns 0 on failure. */
GLuint ofly_gl_link(const ofly_gl *gl, const char *head, const ofly_gl_stage *stages, int count,
                    GError **error);

/* The same for GL 3.3, with CLIP_CONTROL defined before `defines`. */
GLuint ofly_gl_program(const ofly_gl *gl, const char *defines, const char *vertex,
                       const char *fragment, GError **error);
