#include "geo/proj_library.h"

#include <string.h>

#include "base/library.h"

static void ignore_message(void *unused G_GNUC_UNUSED, int level G_GNUC_UNUSED,
                           const char *text G_GNUC_UNUSED)
{
}

bool ofly_proj_open(ofly_proj *proj, GError **error)
{
    proj->context = NULL;
#define LOAD(name)                                                                                 \
    if (!(proj->name = ofly_library_function("libproj.so.25", "proj_" #name, "libproj25", error))) \
        return false;
    OFLY_PROJ_FUNCTIONS(LOAD)
    proj->context = proj->context_create();
    proj->kept = g_ptr_array_new();
    proj->context_set_enable_network(proj->context, 0);
    proj->log_func(proj->context, NULL, ignore_message);
    return true;
}

void ofly_proj_close(ofly_proj *proj)
{
    if (!proj->context) return;
    for (unsigned i = 0; i < proj->kept->len; i++) proj->destroy(proj->kept->pdata[i]);
    g_ptr_array_unref(proj->kept);
    proj->context_destroy(proj->context);
}

PJ *ofly_proj_keep(const ofly_proj *proj, PJ *object)
{
    if (object) g_ptr_array_add(proj->kept, object);
    return object;
}

PJ *ofly_proj_crs(const ofly_proj *proj, const char *text)
{
    /* PROJ would take a bare word for the nearest name that it knows. */
    if (!strpbrk(text, ":[(=")) return NULL;
    /* And a PROJ string, unless it says otherwise, for an operation. */
    bool untyped = !strpbrk(text, "[({") && strchr(text, '=') && !strstr(text, "type=crs");
    g_autofree char *typed = g_strconcat(text, untyped ? " +type=crs" : "", NULL);
    return ofly_proj_keep(proj, proj->create(proj->context, typed));
}

PJ_TYPE ofly_proj_type(const ofly_proj *proj, const PJ *object)
{
    return object ? proj->get_type(object) : PJ_TYPE_UNKNOWN;
}

PJ *ofly_proj_unbound(const ofly_proj *proj, PJ *crs)
{
    if (ofly_proj_type(proj, crs) != PJ_TYPE_BOUND_CRS) return crs;
    return ofly_proj_keep(proj, proj->get_source_crs(proj->context, crs));
}

double ofly_proj_unit(const ofly_proj *proj, const PJ *crs, int axis)
{
    PJ *axes = ofly_proj_keep(proj, proj->crs_get_coordinate_system(proj->context, crs));
    double unit = 0;
    if (axes && axis < proj->cs_get_axis_count(proj->context, axes))
        proj->cs_get_axis_info(proj->context, axes, axis, NULL, NULL, NULL, &unit, NULL, NULL,
                               NULL);
    return unit;
}
