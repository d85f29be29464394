#include "lod/packed_mesh.h"

static bool check_indices(const ofly_mesh_desc *desc, GError **error)
{
    if (desc->index_count > INT32_MAX)
        return ofly_fail(error, "a mesh has more than %d indices", INT32_MAX);
    /* Adding one makes a restart the least of values. */
    uint32_t shift = desc->primitive >= OFLY_STRIPS, most = 0;
    for (size_t i = 0; i < desc->index_count; i++) most = MAX(most, desc->indices[i] + shift);
    return !desc->index_count || most < (uint64_t)desc->vertex_count + shift ||
           ofly_fail(error, "a mesh uses vertex %u, but has only %u", most - shift,
                     desc->vertex_count);
}

static bool check_finite(const ofly_mesh_desc *desc, GError **error)
{
    int finite = 1;
    for (size_t i = 0; i < 3 * (size_t)desc->vertex_count; i++)
        finite &= isfinite(desc->positions[i]) != 0;
    for (uint32_t i = 0; i < desc->placement_count; i++)
        finite &= ofly_affine_is_finite(&desc->placements[i]);
    return finite || ofly_fail(error, "a mesh has a position that is not a finite number");
}

uint64_t ofly_mesh_triangles(const ofly_mesh_desc *desc)
{
    uint64_t triangles = desc->primitive == OFLY_TRIANGLES ? desc->index_count / 3 : 0;
    for (size_t i = 0, run = 0; desc->primitive >= OFLY_STRIPS && i < desc->index_count; i++) {
        run = desc->indices[i] == OFLY_RESTART ? 0 : run + 1;
        triangles += run >= 3;
    }
    return triangles * desc->placement_count;
}

ofly_box ofly_mesh_local_bounds(const ofly_mesh_desc *desc)
{
    ofly_box bounds = ofly_box_empty();
    for (size_t i = 0; i < desc->vertex_count; i++)
        bounds = ofly_box_with(bounds, ofly_float_vec(desc->positions, i));
    return bounds;
}

static void add_to_tally(ofly_tally *tally, const ofly_mesh_desc *desc)
{
    tally->triangles += ofly_mesh_triangles(desc);
    tally->vertices += (uint64_t)desc->vertex_count * desc->placement_count;
    ofly_box local = ofly_mesh_local_bounds(desc);
    for (uint32_t p = 0; p < desc->placement_count; p++) {
        ofly_box loose = ofly_affine_box(&desc->placements[p], local);
        if (ofly_box_contains(tally->bounds, loose.min) &&
            ofly_box_contains(tally->bounds, loose.max))
            continue;
        for (size_t i = 0; i < desc->vertex_count; i++)
            tally->bounds =
                ofly_box_with(tally->bounds, ofly_affine_point(&desc->placements[p],
                                                               ofly_float_vec(desc->positions, i)));
    }
}

static void add_packed(ofly_payload *payload, ofly_content *content, const ofly_mesh_desc *desc)
{
    ofly_mesh *mesh = ofly_mesh_pack(desc, payload->style);
    if (!content->meshes)
        content->meshes = g_ptr_array_new_with_free_func((GDestroyNotify)ofly_mesh_free);
    g_ptr_array_add(content->meshes, mesh);
    payload->mesh_bytes += ofly_mesh_bytes(mesh);
}

bool ofly_content_add_mesh(ofly_payload *payload, ofly_content *content, const ofly_mesh_desc *desc,
                           GError **error)
{
    ofly_mesh_desc whole = *desc;
    ofly_affine identity = ofly_affine_identity();
    g_autofree uint32_t *in_order = desc->indices ? NULL : g_new(uint32_t, desc->vertex_count);
    if (!desc->indices) {
        for (uint32_t i = 0; i < desc->vertex_count; i++) in_order[i] = i;
        whole.indices = in_order;
        whole.index_count = desc->vertex_count;
    }
    if (!desc->placements) {
        whole.placements = &identity;
        whole.placement_count = 1;
    }
    if (desc->primitive < OFLY_STRIPS)
        whole.index_count -= whole.index_count % (desc->primitive == OFLY_LINES ? 2 : 3);
    if (!check_indices(&whole, error) || !check_finite(&whole, error)) return false;

    content->cost.triangles += ofly_mesh_triangles(&whole);
    if (!payload->style)
        add_to_tally(content->tally, &whole);
    else if (whole.index_count && whole.vertex_count && whole.placement_count)
        add_packed(payload, content, &whole);
    return true;
}
