/* OpenSceneGraph's bounds of an object, in its parent's coordinates. They decide its pixel size. */
#pragma once

#include "base/vec.h"
#include "formats/osgb/stream.h"

typedef struct {
    ofly_box box;
    ofly_vec center;
    double radius; /* Negative if there is nothing to bound. */
} ofly_osgb_extent;

ofly_osgb_extent ofly_osgb_extent_of_sphere(ofly_vec center, double radius);
ofly_osgb_extent ofly_osgb_extent_of_box(ofly_box box);

/* Of a node of this kind whose children have `extents`. */
ofly_osgb_extent ofly_osgb_extent_joined(const GArray *extents, ofly_osgb_kind kind);

/* The sphere that an LOD states, or else that of a node's children. This and the next grow to hold
 * the object's initial bound. */
ofly_osgb_extent ofly_osgb_extent_stated(const ofly_osgb_object *node, ofly_osgb_extent children);
ofly_osgb_extent ofly_osgb_extent_of_geometry(const ofly_osgb_object *geometry, ofly_box vertices);
