#include "formats/osgb/extent.h"

enum { CENTER_AS_UNION = 2 };

ofly_osgb_extent ofly_osgb_extent_of_sphere(ofly_vec center, double radius)
{
    return (ofly_osgb_extent){radius >= 0 ? ofly_box_around(center, radius) : ofly_box_empty(),
                              center, radius};
}

ofly_osgb_extent ofly_osgb_extent_of_box(ofly_box box)
{
    if (ofly_box_is_empty(box)) return ofly_osgb_extent_of_sphere(ofly_xyz(0, 0, 0), -1);
    return (ofly_osgb_extent){box, ofly_box_center(box), ofly_length(ofly_box_size(box)) / 2};
}

ofly_osgb_extent ofly_osgb_extent_joined(const GArray *extents, ofly_osgb_kind kind)
{
    const ofly_osgb_extent *all = (ofly_osgb_extent *)extents->data;
    ofly_box box = ofly_box_empty();
    for (unsigned i = 0; i < extents->len; i++) box = ofly_box_union(box, all[i].box);
    ofly_osgb_extent whole = ofly_osgb_extent_of_box(box);
    if (kind != OSGB_GEODE) whole.radius = -1;
    for (unsigned i = 0; kind != OSGB_GEODE && i < extents->len; i++)
        if (all[i].radius >= 0)
            whole.radius = fmax(whole.radius,
                                ofly_length(ofly_sub(all[i].center, whole.center)) + all[i].radius);
    return ofly_osgb_extent_of_sphere(whole.center, whole.radius);
}

/* Its radius is negative if the slot has no usable one. */
static ofly_osgb_extent sphere_in(const ofly_osgb_object *object, ofly_osgb_slot slot)
{
    const uint8_t *bytes = ofly_osgb_get(object, slot).bytes;
    double sphere[4] = {[3] = -1};
    if (bytes) memcpy(sphere, bytes, sizeof sphere);
    ofly_osgb_extent found =
        ofly_osgb_extent_of_sphere(ofly_xyz(sphere[0], sphere[1], sphere[2]), sphere[3]);
    bool usable = found.radius >= 0 && ofly_is_finite(ofly_box_size(found.box));
    return usable ? found : ofly_osgb_extent_of_box(ofly_box_empty());
}

static ofly_osgb_extent sphere_around(ofly_osgb_extent a, ofly_osgb_extent b)
{
    ofly_vec apart = ofly_sub(b.center, a.center);
    double distance = ofly_length(apart), radius = (distance + a.radius + b.radius) / 2;
    if (a.radius < 0 || b.radius < 0 || radius <= fmax(a.radius, b.radius))
        return a.radius >= b.radius ? a : b;
    return ofly_osgb_extent_of_sphere(
        ofly_add(a.center, ofly_scale(apart, (radius - a.radius) / distance)), radius);
}

ofly_osgb_extent ofly_osgb_extent_stated(const ofly_osgb_object *node, ofly_osgb_extent children)
{
    ofly_osgb_extent stated = sphere_in(node, OSGB_SPHERE);
    if (stated.radius < 0 || ofly_osgb_number(node, OSGB_CENTER_MODE, 0) == CENTER_AS_UNION)
        stated = sphere_around(stated, children);
    return sphere_around(sphere_in(node, OSGB_INITIAL_SPHERE), stated);
}

ofly_osgb_extent ofly_osgb_extent_of_geometry(const ofly_osgb_object *geometry, ofly_box vertices)
{
    const uint8_t *bytes = ofly_osgb_get(geometry, OSGB_INITIAL_BOX).bytes;
    if (!bytes) return ofly_osgb_extent_of_box(vertices);
    double v[6];
    memcpy(v, bytes, sizeof v);
    ofly_box initial = {ofly_xyz(v[0], v[1], v[2]), ofly_xyz(v[3], v[4], v[5])};
    bool usable = ofly_is_finite(ofly_box_size(initial));
    return ofly_osgb_extent_of_box(usable ? ofly_box_union(initial, vertices) : vertices);
}
