#include "geo/reference.h"

#include "base/text.h"
#include "geo/ellipsoid.h"
#include "geo/proj_library.h"

typedef struct {
    const ofly_georeference *reference;
    ofly_proj proj;
    PJ *transform; /* Or, if NULL, the next. */
    ofly_affine level;
    double z_unit;
} conversion;

static ofly_vec to_globe(void *context, ofly_vec position)
{
    const conversion *self = context;
    ofly_vec at = ofly_add(position, self->reference->origin);
    if (self->transform) {
        PJ_COORD coordinate = {{at.x, at.y, at.z * self->z_unit, HUGE_VAL}};
        coordinate = self->proj.trans(self->transform, PJ_FWD, coordinate);
        at = ofly_xyz(coordinate.v[0], coordinate.v[1], coordinate.v[2]);
    } else {
        at = ofly_affine_point(&self->level, at);
    }
    ofly_vec up = ofly_compass_at(ofly_globe_to_geodetic(at)).up;
    return ofly_add(at, ofly_scale(up, self->reference->lift));
}

static bool read_level(const char *text, ofly_affine *level, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 4);
    unsigned count = g_strv_length(words);
    double numbers[3] = {0};
    bool ok = count == 2 || count == 3;
    for (unsigned i = 0; ok && i < count; i++)
        ok = ofly_parse_number(g_strstrip(words[i]), &numbers[i], NULL);
    if (!ok || fabs(numbers[0]) > 90)
        return ofly_fail(error, "\"ENU:\" takes a latitude, a longitude and perhaps a height");
    ofly_geodetic place = {numbers[1] * OFLY_DEGREE, numbers[0] * OFLY_DEGREE, numbers[2]};
    ofly_compass compass = ofly_compass_at(place);
    *level =
        (ofly_affine){{compass.east, compass.north, compass.up}, ofly_geodetic_to_globe(place)};
    return true;
}

/* A projection that says nothing of heights has them in its own unit, feet for one. PROJ would take
 * them for meters. */
static double height_unit(const ofly_proj *proj, PJ *crs)
{
    crs = ofly_proj_unbound(proj, crs);
    bool flat = ofly_proj_type(proj, crs) == PJ_TYPE_PROJECTED_CRS && !ofly_proj_unit(proj, crs, 2);
    return flat ? ofly_proj_unit(proj, crs, 0) : 1;
}

static bool open_proj(conversion *self, GError **error)
{
    ofly_proj *proj = &self->proj;
    if (!ofly_proj_open(proj, error)) return false;
    const char *crs = self->reference->crs;
    PJ *from = ofly_proj_crs(proj, crs), *to = ofly_proj_crs(proj, "EPSG:4978");
    PJ *found =
        from && to ? proj->create_crs_to_crs_from_pj(proj->context, from, to, NULL, NULL) : NULL;
    if (ofly_proj_keep(proj, found)) {
        self->z_unit = height_unit(proj, from);
        self->transform =
            ofly_proj_keep(proj, proj->normalize_for_visualization(proj->context, found));
    }
    return self->transform ||
           ofly_fail(error, "PROJ finds no way from the reference system \"%.60s\" to the globe",
                     crs);
}

ofly_warp *ofly_warp_to_globe(const ofly_georeference *reference, ofly_box bounds, GError **error)
{
    conversion self = {.reference = reference};
    bool ok = g_ascii_strncasecmp(reference->crs, "ENU:", 4) == 0
                  ? read_level(reference->crs + 4, &self.level, error)
                  : open_proj(&self, error);
    /* Fine tiles may reach past the coarse ones that gave the bounds. */
    ofly_vec size = ofly_box_size(bounds);
    double side = fmax(fmax(size.x, size.y), 1e-3) / 16;
    ofly_vec margin = ofly_xyz(side, side, fmax(size.z, 100));
    ofly_box domain = ofly_box_grown(bounds, margin);
    ofly_warp *warp = ok ? ofly_warp_fit(to_globe, &self, domain, error) : NULL;
    ofly_proj_close(&self.proj);
    return warp;
}
