#include "draw/context.h"

#include "base/library.h"

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <string.h>

#define EGL(name) ((typeof(egl##name) *)context->lookup("egl" #name))

enum { MAX_DEVICES = 64 };

typedef struct {
    ofly_context base;
    ofly_gl_lookup *lookup;
    EGLDisplay display;
    EGLContext handle;
} egl_context;

static bool make_current(ofly_context *base)
{
    egl_context *context = (egl_context *)base;
    return EGL(BindAPI)(EGL_OPENGL_API) &&
           EGL(MakeCurrent)(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->handle);
}

/* The display stays open: every context on a device shares it. */
static void destroy(ofly_context *base)
{
    g_autofree egl_context *context = (egl_context *)base;
    if (!context->handle) return;
    EGL(MakeCurrent)(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    EGL(DestroyContext)(context->display, context->handle);
}

/* Leaves the context current, or else returns EGL's error. */
static EGLint try_device(egl_context *context, EGLDeviceEXT device)
{
    typeof(eglGetError) *last_error = EGL(GetError); /* Looking it up would clear the error. */
    context->display = EGL(GetPlatformDisplayEXT)(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!context->display) return EGL_BAD_DISPLAY;
    if (!EGL(Initialize)(context->display, NULL, NULL) || !EGL(BindAPI)(EGL_OPENGL_API))
        return last_error();
    /* Some drivers give exactly the version that is asked for. */
    static const EGLint versions[] = {44, 43, 33};
    for (size_t i = 0; !context->handle && i < G_N_ELEMENTS(versions); i++) {
        const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                     versions[i] / 10,
                                     EGL_CONTEXT_MINOR_VERSION,
                                     versions[i] % 10,
                                     EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                     EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                     EGL_NONE};
        context->handle =
            EGL(CreateContext)(context->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    }
    if (context->handle && make_current(&context->base)) return EGL_SUCCESS;
    EGLint cause = last_error();
    if (context->handle) EGL(DestroyContext)(context->display, context->handle);
    context->handle = EGL_NO_CONTEXT;
    return cause;
}

static bool is_software(const egl_context *context, EGLDeviceEXT device)
{
    const char *extensions = EGL(QueryDeviceStringEXT)(device, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

/* Hardware comes first. */
static int list_devices(const egl_context *context, EGLDeviceEXT sorted[MAX_DEVICES])
{
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0, listed = 0;
    if (EGL(QueryDevicesEXT)) EGL(QueryDevicesEXT)(MAX_DEVICES, devices, &count);
    for (int software = 0; software < 2; software++)
        for (EGLint i = 0; i < count; i++)
            if (is_software(context, devices[i]) == software) sorted[listed++] = devices[i];
    return listed;
}

static bool open_device(egl_context *context, int wanted, GError **error)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    int count = list_devices(context, devices);
    if (wanted > count)
        return ofly_fail(error, "there is no gpu %d: EGL has %d (see octofly info --gl)", wanted,
                         count);
    EGLint cause = EGL_SUCCESS;
    for (int i = 0; i < count; i++) {
        if (!wanted || wanted == i + 1) cause = try_device(context, devices[i]);
        if (context->handle) return true;
    }
    if (wanted)
        return ofly_fail(error, "gpu %d offers no GL 3.3 core context (EGL error 0x%x)", wanted,
                         cause);
    return ofly_fail(error, "no EGL device offers a GL 3.3 core context "
                            "(install libegl-mesa0 and libgl1-mesa-dri)");
}

static ofly_gl_lookup *load_library(GError **error)
{
    return ofly_library_function("libEGL.so.1", "eglGetProcAddress", "libegl1", error);
}

int ofly_egl_device_count(void)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    egl_context context = {.lookup = load_library(NULL)};
    return context.lookup ? list_devices(&context, devices) : 0;
}

ofly_context *ofly_context_egl(int device, GError **error)
{
    ofly_gl_lookup *lookup = load_library(error);
    if (!lookup) return NULL;
    egl_context *context = g_new(egl_context, 1);
    *context = (egl_context){
        .base = {.kind = OFLY_CONTEXT_EGL, .make_current = make_current, .free = destroy},
        .lookup = lookup,
    };
    g_autoptr(ofly_context) base = &context->base;
    bool ok = open_device(context, device, error) && ofly_gl_load(&base->gl, lookup, error);
    return ok ? g_steal_pointer(&base) : NULL;
}
