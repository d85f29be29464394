#include "lod/packed_mesh.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { CLUSTER_INDICES = 3 * 256 };

/* Leaves out what could not show, so that the leanest shader draws it. */
static ofly_material lean_material(const ofly_mesh_desc *desc)
{
    ofly_material material = desc->material;
    material.texture = material.texture && desc->uvs ? ofly_texture_ref(material.texture) : NULL;
    material.lit &= desc->primitive != OFLY_LINES || desc->normals;
    if (material.alpha == OFLY_ALPHA_OPAQUE) return material;
    uint32_t all = UINT32_MAX;
    for (size_t i = 0; desc->colors && i < desc->vertex_count; i++) all &= desc->colors[i];
    if (material.color[3] >= 1 && all >> 24 == 255 && material.cutoff <= 1 &&
        (!material.texture || ofly_texture_is_opaque(material.texture)))
        material.alpha = OFLY_ALPHA_OPAQUE;
    return material;
}

static void fill_block(ofly_mesh *mesh, const ofly_mesh_desc *desc)
{
    const void *arrays[] = {desc->positions, mesh->material.lit ? desc->normals : NULL,
                            mesh->material.texture ? desc->uvs : NULL, desc->colors};
    static const size_t vertex_bytes[] = {12, 12, 8, 4};
    size_t *starts = mesh->starts;
    for (int a = 0; a < OFLY_ARRAY_INSTANCES; a++)
        starts[a + 1] = starts[a] + (arrays[a] ? vertex_bytes[a] * desc->vertex_count : 0);
    starts[OFLY_ARRAY_INDICES] =
        starts[OFLY_ARRAY_INSTANCES] + mesh->instance_count * sizeof(ofly_instance);
    starts[OFLY_ARRAY_COUNT] = starts[OFLY_ARRAY_INDICES] + desc->index_count * mesh->index_size;
    mesh->block = g_malloc(starts[OFLY_ARRAY_COUNT]);
    for (int a = 0; a < OFLY_ARRAY_INSTANCES; a++)
        if (arrays[a]) memcpy(mesh->block + starts[a], arrays[a], starts[a + 1] - starts[a]);

    void *indices = mesh->block + starts[OFLY_ARRAY_INDICES];
    if (mesh->index_size == sizeof(uint32_t))
        memcpy(indices, desc->indices, desc->index_count * sizeof(uint32_t));
    else
        for (size_t i = 0; i < desc->index_count; i++) ((uint16_t *)indices)[i] = desc->indices[i];
}

/* Instances are floats, so they are kept relative to the first. */
static void place_instances(ofly_mesh *mesh, const ofly_mesh_desc *desc)
{
    mesh->placement = ofly_affine_translation(mesh->placement.origin);
    ofly_instance *front = (ofly_instance *)(mesh->block + mesh->starts[OFLY_ARRAY_INSTANCES]);
    ofly_instance *end = front + mesh->instance_count;
    for (uint32_t i = 0; i < mesh->instance_count; i++) {
        const ofly_affine *placement = &desc->placements[i];
        bool mirrors = ofly_affine_determinant(placement) < 0;
        ofly_instance *instance = mirrors ? end - ++mesh->mirrored_count : front++;
        *instance = ofly_instance_of(placement, mesh->placement.origin);
    }
}

static void add_cluster(ofly_mesh *mesh, const ofly_mesh_desc *desc, size_t first, size_t end)
{
    ofly_cluster cluster = {
        {FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}, first, end - first};
    for (size_t i = first; i < end; i++) {
        const float *position = desc->positions + 3 * (size_t)desc->indices[i];
        for (int a = 0; a < 3; a++) {
            cluster.min[a] = MIN(position[a], cluster.min[a]);
            cluster.max[a] = MAX(position[a], cluster.max[a]);
        }
    }
    if (cluster.count) g_array_append_val(mesh->clusters, cluster);
}

static void find_clusters(ofly_mesh *mesh, const ofly_mesh_desc *desc)
{
    for (size_t first = 0, end; first < desc->index_count; first = end) {
        if (desc->primitive < OFLY_STRIPS) {
            end = MIN(first + CLUSTER_INDICES, desc->index_count);
            add_cluster(mesh, desc, first, end);
        } else {
            for (end = first; end < desc->index_count && desc->indices[end] != OFLY_RESTART;) end++;
            add_cluster(mesh, desc, first, end++);
        }
    }
}

static void place(ofly_mesh *mesh, const ofly_mesh_desc *desc, const ofly_style *style)
{
    ofly_box local = ofly_box_empty();
    for (unsigned i = 0; i < mesh->clusters->len; i++) {
        const ofly_cluster *part = &g_array_index(mesh->clusters, ofly_cluster, i);
        local = ofly_box_union(
            local, (ofly_box){ofly_float_vec(part->min, 0), ofly_float_vec(part->max, 0)});
    }
    mesh->placement = desc->placements ? desc->placements[0] : ofly_affine_identity();
    ofly_box bounds = ofly_affine_box(&mesh->placement, local);
    for (uint32_t i = 1; i < mesh->instance_count; i++)
        bounds = ofly_box_union(bounds, ofly_affine_box(&desc->placements[i], local));
    if (desc->placements && mesh->instance_count) place_instances(mesh, desc);

    bool whole =
        ofly_box_contains(style->clip, bounds.min) && ofly_box_contains(style->clip, bounds.max);
    ofly_affine to_camera_space = style->warp
                                      ? ofly_warp_tangent(style->warp, ofly_box_center(bounds))
                                      : ofly_affine_scaling(style->unit);
    mesh->placement = ofly_affine_mul(&to_camera_space, &mesh->placement);
    mesh->bounds = ofly_affine_box(&to_camera_space, bounds);
    mesh->clip = ofly_box_mul(whole ? ofly_style_default().clip : style->clip, style->unit);
}

static bool is_baked(const ofly_mesh *mesh)
{
    const ofly_material *material = &mesh->material;
    if (!material->texture || material->lit || material->alpha != OFLY_ALPHA_OPAQUE) return false;
    for (int c = 0; c < 3; c++)
        if (!(material->color[c] >= 0 && material->color[c] <= 1)) return false;
    ofly_sampler sampler = material->texture->sampler;
    return mesh->primitive == OFLY_TRIANGLES && !mesh->instance_count &&
           !ofly_mesh_has(mesh, OFLY_ARRAY_COLORS) && !isfinite(mesh->clip.min.x) &&
           !sampler.nearest && sampler.wrap_u != OFLY_WRAP_MIRROR &&
           sampler.wrap_v != OFLY_WRAP_MIRROR;
}

static ofly_mesh *pack(const ofly_mesh_desc *desc, const ofly_style *style)
{
    ofly_mesh *mesh = g_new(ofly_mesh, 1);
    *mesh = (ofly_mesh){
        .primitive = desc->primitive,
        .material = lean_material(desc),
        .vertex_count = desc->vertex_count,
        .index_count = desc->index_count,
        .instance_count = desc->placement_count > 1 ? desc->placement_count : 0,
        .index_size = desc->vertex_count <= UINT16_MAX ? sizeof(uint16_t) : sizeof(uint32_t),
        .clusters = g_array_new(FALSE, FALSE, sizeof(ofly_cluster)),
    };
    fill_block(mesh, desc);
    find_clusters(mesh, desc);
    place(mesh, desc, style);
    mesh->baked = !desc->needs_gl && is_baked(mesh);
    if (mesh->baked) mesh->material.texture->baked = true;
    return mesh;
}

static int compare_edges(const void *a, const void *b)
{
    const uint32_t *left = a, *right = b;
    int end = left[0] == right[0];
    return (left[end] > right[end]) - (left[end] < right[end]);
}

/* Each side once, though two triangles share it. Returns how many. */
static size_t find_edges(const ofly_mesh_desc *desc, uint32_t (*edges)[2])
{
    for (size_t i = 0; i < desc->index_count; i++) {
        uint32_t from = desc->indices[i], to = desc->indices[i % 3 == 2 ? i - 2 : i + 1];
        edges[i][0] = MIN(from, to);
        edges[i][1] = MAX(from, to);
    }
    qsort(edges, desc->index_count, sizeof *edges, compare_edges);
    size_t count = 1;
    for (size_t i = 1; i < desc->index_count; i++)
        if (compare_edges(edges[i], edges[count - 1]))
            memmove(edges[count++], edges[i], sizeof *edges);
    return count;
}

ofly_mesh *ofly_mesh_pack(const ofly_mesh_desc *desc, const ofly_style *style)
{
    if (!style->wireframe || desc->primitive == OFLY_LINES) return pack(desc, style);
    g_autofree void *found = desc->edges ? NULL : g_new(uint64_t, desc->index_count);
    ofly_mesh_desc lines = *desc;
    lines.primitive = OFLY_LINES;
    lines.indices = desc->edges ? desc->edges : found;
    lines.index_count = 2 * (desc->edges ? desc->edge_count : find_edges(desc, found));
    return pack(&lines, style);
}

void ofly_mesh_free(ofly_mesh *mesh)
{
    ofly_attachment_clear(&mesh->attachment);
    g_clear_pointer(&mesh->material.texture, ofly_texture_unref);
    g_array_unref(mesh->clusters);
    g_free(mesh->block);
    g_free(mesh);
}

uint64_t ofly_mesh_bytes(const ofly_mesh *mesh)
{
    enum { GL_OBJECT_BYTES = 2048 }; /* A driver's own records of a buffer and a vertex array. */
    return GL_OBJECT_BYTES + sizeof *mesh + mesh->starts[OFLY_ARRAY_COUNT] +
           mesh->clusters->len * sizeof(ofly_cluster);
}
