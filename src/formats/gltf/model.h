/* What the parts of the glTF reader share. */
#pragma once

#include "formats/gltf/document.h"
#include "formats/gltf/gltf.h"

typedef struct {
    ofly_gltf_document *document;
    ofly_gltf_target target;
    bool version1; /* Whose colors are sRGB values, where those of version 2 are linear. */
} ofly_gltf_model;

typedef struct {
    ofly_material material;
    size_t uv_set;
    bool moves_uvs;
    float uv_rows[2][3]; /* KHR_texture_transform. */
} ofly_gltf_look;

/* A NULL `id` gives the default material. */
bool ofly_gltf_read_material(ofly_gltf_model *model, const cJSON *id, ofly_gltf_look *look,
                             GError **error);

/* From a color component as this model has it to an sRGB value from 0 to 1. */
float ofly_gltf_to_srgb(const ofly_gltf_model *model, float value);

/* What a node makes of its mesh's shape. Zero: nothing. */
typedef struct {
    const cJSON *weights; /* Of the morph targets. */
    const GArray *joints; /* Of ofly_affine, not empty: where each takes its vertices. */
} ofly_gltf_pose;

/* `placements` is of ofly_affine. */
bool ofly_gltf_add_primitive(ofly_gltf_model *model, const cJSON *json, const ofly_gltf_pose *pose,
                             const GArray *placements, GError **error);

/* Adds the default scene once for each placement. */
bool ofly_gltf_add_scene(ofly_gltf_model *model, const ofly_affine *placements,
                         size_t placement_count, GError **error);
