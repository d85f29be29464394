/* Morph targets and skins, as they stand before any animation. */
#include "formats/gltf/primitive.h"

/* Counted even if they are soon freed, which bounds the work that a small file can ask for. */
static float *floats_of(ofly_gltf_primitive *self, const ofly_elements *elements, GError **error)
{
    size_t size = elements->count * elements->width * sizeof(float);
    if (!ofly_payload_reserve(self->model->target.payload, size, error)) return NULL;
    return ofly_elements_floats(elements);
}

/* Replaces `elements` by a copy that may be changed. */
static float *make_writable(ofly_gltf_primitive *self, ofly_elements *elements, GError **error)
{
    if (!self->posed) self->posed = g_ptr_array_new_with_free_func(g_free);
    unsigned at;
    if (g_ptr_array_find(self->posed, elements->data, &at)) return self->posed->pdata[at];
    float *values = floats_of(self, elements, error);
    if (!values) return NULL;
    g_ptr_array_add(self->posed, values);
    *elements = (ofly_elements){.data = (const uint8_t *)values,
                                .count = elements->count,
                                .stride = elements->width * sizeof(float),
                                .type = OFLY_GL_FLOAT,
                                .width = elements->width};
    return values;
}

static bool displace(ofly_gltf_primitive *self, const cJSON *target, const char *name, float weight,
                     ofly_elements *base, GError **error)
{
    const cJSON *id = cJSON_GetObjectItem(target, name);
    if (!id || !base->data) return true;
    ofly_elements moves;
    if (!ofly_gltf_accessor(self->model->document, id, &moves, error)) return false;
    if (moves.count < self->positions.count)
        return ofly_fail(error, "%s has fewer elements than the primitive", name);
    float *values = make_writable(self, base, error);
    g_autofree float *steps = values ? floats_of(self, &moves, error) : NULL;
    if (!steps) return false;
    for (size_t i = 0; i < self->positions.count; i++)
        for (int c = 0; c < MIN(base->width, moves.width); c++)
            values[i * base->width + c] += weight * steps[i * moves.width + c];
    return true;
}

static bool morph(ofly_gltf_primitive *self, const cJSON *weights, GError **error)
{
    const cJSON *target = ofly_first_in(self->json, "targets"), *next = weights->child;
    for (; target && next; target = target->next, next = next->next) {
        float weight = (float)next->valuedouble;
        if (weight != 0 && !(displace(self, target, "POSITION", weight, &self->positions, error) &&
                             displace(self, target, "NORMAL", weight, &self->normals, error) &&
                             displace(self, target, self->uv_name, weight, &self->uvs, error) &&
                             displace(self, target, "COLOR_0", weight, &self->colors, error)))
            return ofly_fail_in(error, "morph target");
    }
    return true;
}

static void add_weighted(ofly_affine *sum, const ofly_affine *joint, double weight)
{
    for (int c = 0; c < 3; c++)
        sum->column[c] = ofly_add(sum->column[c], ofly_scale(joint->column[c], weight));
    sum->origin = ofly_add(sum->origin, ofly_scale(joint->origin, weight));
}

/* Adds four joints' pull to each vertex's transform and to its total weight. */
static bool add_influences(ofly_gltf_primitive *self, const GArray *joints, ofly_elements which,
                           ofly_elements shares, ofly_affine *blends, float *totals, GError **error)
{
    which.normalized = false;
    shares.normalized = true;
    g_autofree float *indices = floats_of(self, &which, error);
    g_autofree float *weights = indices ? floats_of(self, &shares, error) : NULL;
    if (!weights) return false;
    for (size_t i = 0; i < 4 * self->positions.count; i++) {
        if (!(weights[i] > 0)) continue;
        if (!(indices[i] >= 0 && (double)indices[i] < joints->len))
            return ofly_fail(error, "a vertex uses a joint past the skin's %u", joints->len);
        add_weighted(&blends[i / 4], &g_array_index(joints, ofly_affine, (size_t)indices[i]),
                     weights[i]);
        totals[i / 4] += weights[i];
    }
    return true;
}

static bool blend_joints(ofly_gltf_primitive *self, const GArray *joints, ofly_affine *blends,
                         float *totals, GError **error)
{
    for (int set = 0;; set++) {
        g_autofree char *joints_name = g_strdup_printf("JOINTS_%d", set);
        g_autofree char *weights_name = g_strdup_printf("WEIGHTS_%d", set);
        ofly_elements which = {0}, shares = {0};
        if (!ofly_gltf_attribute(self, joints_name, 4, 4, &which, error) ||
            !ofly_gltf_attribute(self, weights_name, 4, 4, &shares, error))
            return false;
        if (!which.data || !shares.data) return true;
        if (!add_influences(self, joints, which, shares, blends, totals, error)) return false;
    }
}

/* By the inverse transpose, up to a positive factor. */
static ofly_vec turn_normal(const ofly_affine *transform, ofly_vec normal)
{
    const ofly_vec *c = transform->column;
    ofly_affine cofactors = {
        .column = {ofly_cross(c[1], c[2]), ofly_cross(c[2], c[0]), ofly_cross(c[0], c[1])}};
    ofly_vec turned = ofly_affine_direction(&cofactors, normal);
    return ofly_scale(turned, copysign(1, ofly_affine_determinant(transform)) /
                                  fmax(ofly_length(turned), 1e-300));
}

static void store(float *values, size_t index, ofly_vec value)
{
    for (int a = 0; a < 3; a++) values[3 * index + a] = (float)value.axis[a];
}

static bool skin(ofly_gltf_primitive *self, const GArray *joints, GError **error)
{
    size_t count = self->positions.count;
    if (!ofly_payload_reserve(self->model->target.payload, count * sizeof(ofly_affine), error))
        return false;
    g_autofree ofly_affine *blends = g_new0(ofly_affine, count);
    g_autofree float *totals = g_new0(float, count);
    if (!blend_joints(self, joints, blends, totals, error)) return ofly_fail_in(error, "skin");
    float *positions = make_writable(self, &self->positions, error), *normals = NULL;
    if (!positions ||
        (self->normals.data && !(normals = make_writable(self, &self->normals, error))))
        return false;
    for (size_t i = 0; i < count; i++) {
        /* Writers do leave vertices without weight, or with a sum that is not 1. */
        const ofly_affine *blend = totals[i] > 0 ? &blends[i] : (const ofly_affine *)joints->data;
        ofly_vec moved = ofly_affine_point(blend, ofly_float_vec(positions, i));
        store(positions, i, totals[i] > 0 ? ofly_scale(moved, 1.0 / totals[i]) : moved);
        if (normals) store(normals, i, turn_normal(blend, ofly_float_vec(normals, i)));
    }
    return true;
}

bool ofly_gltf_apply_pose(ofly_gltf_primitive *self, const ofly_gltf_pose *pose, GError **error)
{
    return (!pose->weights || morph(self, pose->weights, error)) &&
           (!pose->joints || skin(self, pose->joints, error));
}
