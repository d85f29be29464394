/* A primitive while it is being read. */
#pragma once

#include "formats/gltf/draco.h"
#include "formats/gltf/model.h"

typedef struct {
    ofly_gltf_model *model;
    const cJSON *json, *attributes;
    const cJSON *compressed; /* Draco's id for each attribute that it holds. */
    ofly_draco *draco;
    ofly_gltf_look look;
    char uv_name[32];

    ofly_elements positions, normals, uvs, colors;
    GPtrArray *posed;  /* Owns those of these that a pose has replaced; or NULL. */
    uint32_t *indices; /* NULL: the vertices in order. */
    size_t index_count;
} ofly_gltf_primitive;

/* Leaves `elements` without data if the primitive has no such attribute. */
bool ofly_gltf_attribute(ofly_gltf_primitive *self, const char *name, int least_width,
                         int most_width, ofly_elements *elements, GError **error);

/* Morphs the vertices, and then skins them. */
bool ofly_gltf_apply_pose(ofly_gltf_primitive *self, const ofly_gltf_pose *pose, GError **error);
