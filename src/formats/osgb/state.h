/* What the StateSets above a Geometry add up to. */
#pragma once

#include "formats/osgb/stream.h"
#include "lod/mesh.h"

/* Plain values with no padding, so that states compare as bytes. */
typedef struct {
    const ofly_osgb_object *texture, *texture_matrix; /* These two do not pass into a child file. */
    uint32_t unit;                                    /* Of the texture. */
    uint32_t on, locked;                              /* Sets of modes; of modes and attributes. */
    uint32_t has_material, tracks_color, replaces_color, culls_front, clockwise;
    float diffuse[4], emission[4], cutoff;
    uint32_t tests_alpha;
} ofly_osgb_state;

ofly_osgb_state ofly_osgb_state_initial(void);

/* Applies the StateSets of a node or a drawable. */
void ofly_osgb_state_apply(ofly_osgb_state *state, const ofly_osgb_object *owner);

/* Without its texture. Lit only with normals, as survey tiles have their light baked in. */
ofly_material ofly_osgb_state_material(const ofly_osgb_state *state, bool has_normals,
                                       bool *has_colors);

bool ofly_osgb_state_is_textured(const ofly_osgb_state *state);

/* Whether it is the clockwise side that shows. */
bool ofly_osgb_state_is_inside_out(const ofly_osgb_state *state);
