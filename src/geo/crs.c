#include "geo/crs.h"

#include <string.h>

#include "geo/proj_library.h"

static bool says(const char *crs, const char *pattern)
{
    return g_regex_match_simple(pattern, crs, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool ofly_crs_is_wkt(const char *crs)
{
    return says(crs, "^\\W*\\w+\\s*[[(]");
}

static PJ_TYPE horizontal_type(const char *text)
{
    g_auto(ofly_proj) proj = {0};
    PJ *crs = ofly_proj_open(&proj, NULL) ? ofly_proj_crs(&proj, text) : NULL;
    while (ofly_proj_type(&proj, crs = ofly_proj_unbound(&proj, crs)) == PJ_TYPE_COMPOUND_CRS)
        crs = ofly_proj_keep(&proj, proj.crs_get_sub_crs(proj.context, crs, 0));
    return ofly_proj_type(&proj, crs);
}

bool ofly_crs_is_geocentric(const char *crs)
{
    return horizontal_type(crs) == PJ_TYPE_GEOCENTRIC_CRS;
}

bool ofly_bounds_fit_degrees(ofly_box bounds)
{
    return bounds.min.x >= -181 && bounds.max.x <= 361 && bounds.min.y >= -91 && bounds.max.y <= 91;
}

/* A thin needle, far from the origin for its width: heights in meters over a patch of the globe. */
static bool shaped_like_degrees(ofly_box bounds)
{
    ofly_vec size = ofly_box_size(bounds), center = ofly_box_center(bounds);
    double width = MAX(size.x, size.y);
    return size.x > 0 && size.y > 0 && size.z > 1 && size.z > 200 * width &&
           MAX(fabs(center.x), fabs(center.y)) > MAX(1, 10 * width);
}

bool ofly_crs_is_geographic(const char *crs, ofly_box bounds)
{
    if (!ofly_bounds_fit_degrees(bounds)) return false;
    if (crs && ofly_crs_is_wkt(crs)) /* PROJ is slow to load, and refuses careless WKT. */
        return !says(crs, "\\b(PROJCS|PROJCRS|PROJECTEDCRS)\\s*[[(]") &&
               says(crs, "\\b(GEOGCS|GEOGCRS|GEOGRAPHICCRS)\\s*[[(]|\\bCS\\s*[[(]\\s*ellipsoidal");
    PJ_TYPE type = crs ? horizontal_type(crs) : PJ_TYPE_UNKNOWN;
    if (type == PJ_TYPE_UNKNOWN) return shaped_like_degrees(bounds);
    return type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
}

/* LAS 1.4 asks for the first version of WKT, which cannot state every system. */
static char *wkt_of(const ofly_proj *proj, const PJ *crs)
{
    const char *const options[] = {"MULTILINE=NO", NULL};
    const char *wkt = crs ? proj->as_wkt(proj->context, crs, PJ_WKT1_GDAL, options) : NULL;
    if (crs && !wkt) wkt = proj->as_wkt(proj->context, crs, PJ_WKT2_2019, options);
    return g_strdup(wkt);
}

char *ofly_crs_to_wkt(const char *crs)
{
    if (ofly_crs_is_wkt(crs)) return g_strdup(crs);
    g_auto(ofly_proj) proj = {0};
    return ofly_proj_open(&proj, NULL) ? wkt_of(&proj, ofly_proj_crs(&proj, crs)) : NULL;
}

static PJ *registered(const ofly_proj *proj, int code)
{
    g_autofree char *text = g_strdup_printf("EPSG:%d", code);
    return code ? ofly_proj_crs(proj, text) : NULL;
}

/* `crs` itself if that is its unit already, or if the code is not that of a length. */
static PJ *in_unit(const ofly_proj *proj, PJ *crs, int unit)
{
    g_autofree char *code = g_strdup_printf("%d", unit);
    const char *name, *category;
    double meters;
    if (!proj->uom_get_info_from_database(proj->context, "EPSG", code, &name, &meters, &category) ||
        strcmp(category, "linear") != 0 || fabs(meters / ofly_proj_unit(proj, crs, 0) - 1) < 1e-9)
        return crs;
    return ofly_proj_keep(
        proj, proj->crs_alter_cs_linear_unit(proj->context, crs, name, meters, "EPSG", code));
}

/* Heights of no known datum, if their unit is not the one that goes without saying. */
static PJ *unit_of_heights(const ofly_proj *proj, const PJ *plane, int unit)
{
    bool projected = ofly_proj_type(proj, plane) == PJ_TYPE_PROJECTED_CRS;
    PJ *implied = ofly_proj_keep(
        proj, proj->create_vertical_crs(proj->context, "unknown", "unknown", "unknown",
                                        projected ? ofly_proj_unit(proj, plane, 0) : 1));
    PJ *stated = implied ? in_unit(proj, implied, unit) : NULL;
    return stated == implied ? NULL : stated;
}

/* NULL if the first code says it all. */
static char *combine(ofly_crs_codes codes)
{
    g_auto(ofly_proj) proj = {0};
    PJ *named = ofly_proj_open(&proj, NULL) ? registered(&proj, codes.system) : NULL;
    PJ_TYPE type = ofly_proj_type(&proj, named);
    if (type != PJ_TYPE_PROJECTED_CRS && type != PJ_TYPE_GEOGRAPHIC_2D_CRS) return NULL;
    PJ *plane = type == PJ_TYPE_PROJECTED_CRS ? in_unit(&proj, named, codes.unit) : named;
    PJ *vertical = registered(&proj, codes.vertical);
    PJ *heights = ofly_proj_type(&proj, vertical) == PJ_TYPE_VERTICAL_CRS
                      ? in_unit(&proj, vertical, codes.vertical_unit)
                      : unit_of_heights(&proj, plane, codes.vertical_unit);
    if (!plane || !heights) return plane == named ? NULL : wkt_of(&proj, plane);
    if (plane == named && heights == vertical)
        return g_strdup_printf("EPSG:%d+%d", codes.system, codes.vertical);
    g_autofree char *name = g_strconcat(proj.get_name(plane), " + ", proj.get_name(heights), NULL);
    return wkt_of(
        &proj, ofly_proj_keep(&proj, proj.create_compound_crs(proj.context, name, plane, heights)));
}

/* Every tile of a survey asks the same, and PROJ takes milliseconds to answer. */
static char *combine_once(ofly_crs_codes codes)
{
    static GMutex lock;
    static GHashTable *answers;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!answers) answers = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) key = g_bytes_new(&codes, sizeof codes);
    if (!g_hash_table_contains(answers, key))
        g_hash_table_insert(answers, g_bytes_ref(key), combine(codes));
    return g_strdup(g_hash_table_lookup(answers, key));
}

char *ofly_crs_from_codes(ofly_crs_codes codes)
{
    char *text = codes.unit || codes.vertical || codes.vertical_unit ? combine_once(codes) : NULL;
    return text ? text : g_strdup_printf("EPSG:%d", codes.system);
}
