#include "formats/gltf/primitive.h"

enum { POINTS = 0, VERTEX_BYTES = 32 };

typedef ofly_gltf_primitive primitive;

static void clear_primitive(primitive *self)
{
    g_clear_pointer(&self->draco, ofly_draco_free);
    g_clear_pointer(&self->posed, g_ptr_array_unref);
    g_free(self->indices);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(primitive, clear_primitive)

static bool decompress(primitive *self, const cJSON *extension, GError **error)
{
    if (!extension) return true;
    ofly_cursor bytes;
    self->compressed = cJSON_GetObjectItem(extension, "attributes");
    return ofly_gltf_view(self->model->document, cJSON_GetObjectItem(extension, "bufferView"),
                          &bytes, NULL, error) &&
           (self->draco =
                ofly_draco_decode(bytes.data, bytes.size, self->model->target.payload, error));
}

bool ofly_gltf_attribute(primitive *self, const char *name, int least_width, int most_width,
                         ofly_elements *elements, GError **error)
{
    ofly_gltf_document *document = self->model->document;
    const cJSON *id = cJSON_GetObjectItem(self->attributes, name);
    if (cJSON_HasObjectItem(self->compressed, name)) {
        size_t draco_id = 0;
        if (!ofly_json_get_size(self->compressed, name, &draco_id, error) ||
            !ofly_draco_attribute(self->draco, draco_id, elements, error))
            return ofly_fail_in(error, name);
        const ofly_gltf_object *accessor = ofly_gltf_find(document, OFLY_GLTF_ACCESSORS, id, NULL);
        elements->normalized = accessor && ofly_true_at(accessor->json, "normalized");
    } else if (!id) {
        return true;
    } else if (!ofly_gltf_accessor(document, id, elements, error)) {
        return ofly_fail_in(error, name);
    }
    if (elements->width < least_width || elements->width > most_width)
        return ofly_fail(error, "%s has %d components", name, elements->width);
    return elements->count >= self->positions.count ||
           ofly_fail(error, "%s has fewer elements than POSITION", name);
}

static bool read_attributes(primitive *self, GError **error)
{
    g_snprintf(self->uv_name, sizeof self->uv_name, "TEXCOORD_%zu", self->look.uv_set);
    const char *color_name = cJSON_HasObjectItem(self->attributes, "COLOR") ? "COLOR" : "COLOR_0";
    if (!ofly_gltf_attribute(self, "POSITION", 3, 3, &self->positions, error) ||
        !ofly_gltf_attribute(self, "NORMAL", self->model->version1 ? 2 : 3, 3, &self->normals,
                             error) ||
        !ofly_gltf_attribute(self, self->uv_name, 2, 2, &self->uvs, error) ||
        !ofly_gltf_attribute(self, color_name, 3, 4, &self->colors, error))
        return false;
    self->colors.normalized = true;
    if (self->normals.width == 2) self->normals.data = NULL; /* Packed for a shader to unfold. */
    ofly_material *material = &self->look.material;
    if (!material->texture) self->uvs.data = NULL;
    /* Colored surfaces without normals are photographs, whose light is in their colors. */
    material->lit &= self->normals.data || !(self->uvs.data || self->colors.data);
    if (!material->lit) self->normals.data = NULL;
    return true;
}

/* Primitives often share one set of vertices, so each keeps only the range that it uses. */
static bool trim_vertices(primitive *self, GError **error)
{
    uint32_t first = UINT32_MAX, last = 0;
    for (size_t i = 0; i < self->index_count; i++) {
        first = MIN(first, self->indices[i]);
        last = MAX(last, self->indices[i]);
    }
    if (last >= self->positions.count)
        return ofly_fail(error, "index %u is past the %zu vertices", last, self->positions.count);
    for (size_t i = 0; first && i < self->index_count; i++) self->indices[i] -= first;
    ofly_elements *arrays[] = {&self->positions, &self->normals, &self->uvs, &self->colors};
    for (size_t a = 0; a < G_N_ELEMENTS(arrays); a++)
        *arrays[a] = ofly_elements_slice(*arrays[a], first, (size_t)last - first + 1);
    return true;
}

static bool read_indices(primitive *self, const cJSON *id, GError **error)
{
    /* Draco's faces are trusted over the accessor, which some writers fill in wrongly. */
    ofly_elements indices = self->draco ? ofly_draco_indices(self->draco) : (ofly_elements){0};
    self->index_count = self->positions.count;
    if (!indices.data && !id) return true;
    if (!indices.data && !ofly_gltf_accessor(self->model->document, id, &indices, error))
        return ofly_fail_in(error, "indices");
    if (indices.width != 1 || indices.type == OFLY_GL_FLOAT)
        return ofly_fail(error, "indices must be single integers");
    self->indices = ofly_elements_indices(&indices);
    self->index_count = indices.count;
    return !indices.count || trim_vertices(self, error);
}

/* As sRGB bytes, times `tint`. NULL without vertex colors. */
static uint32_t *pack_colors(const primitive *self, const float tint[4])
{
    enum { STEPS = 255 * 16 }; /* Exact for bytes, and finer than the darkest sRGB step. */
    if (!self->colors.data) return NULL;
    g_autofree float *values = ofly_elements_floats(&self->colors);
    float curve[STEPS + 1] = {0}; /* Filled in as it is needed. */
    uint32_t *packed = g_new(uint32_t, self->colors.count);
    const float *value = values;
    for (size_t i = 0; i < self->colors.count; i++) {
        packed[i] = self->colors.width == 3 ? 0xFF000000 : 0;
        for (int c = 0; c < self->colors.width; c++, value++) {
            float part = *value > 0 ? MIN(*value, 1) : 0;
            int step = (int)(part * STEPS + 0.5F);
            if (c < 3 && step && curve[step] == 0)
                curve[step] = ofly_gltf_to_srgb(self->model, (float)step / STEPS);
            packed[i] |= (uint32_t)((c < 3 ? curve[step] * tint[c] : part) * 255 + 0.5F) << 8 * c;
        }
    }
    return packed;
}

bool ofly_gltf_add_points(const ofly_gltf_target *target, const ofly_samples *samples,
                          GError **error)
{
    for (size_t i = 0; i < samples->count; i++)
        if (!ofly_is_finite(ofly_samples_position(samples, i)))
            return ofly_fail(error, "a position is not finite");
    ofly_content_add_points(target->payload, target->content, samples,
                            (ofly_points_hints){.level = target->level});
    return true;
}

static bool add_points(const primitive *self, const GArray *placements, GError **error)
{
    size_t count = self->index_count * placements->len;
    if (count > OFLY_MAX_ELEMENTS)
        return ofly_fail(error, "a primitive has more than %d points", OFLY_MAX_ELEMENTS);
    const float *tint = self->look.material.color;
    uint32_t plain = 0;
    for (int c = 0; c < 3; c++) plain |= (uint32_t)lroundf(tint[c] * 255) << 8 * c;
    g_autofree float *positions = ofly_elements_floats(&self->positions);
    g_autofree uint32_t *colors = pack_colors(self, tint);
    g_autoptr(ofly_samples) samples = ofly_samples_new(count, OFLY_COLUMN_RGB);
    for (size_t p = 0, out = 0; p < placements->len; p++) {
        for (size_t i = 0; i < self->index_count; i++, out++) {
            size_t vertex = self->indices ? self->indices[i] : i;
            ofly_vec at = ofly_affine_point(&g_array_index(placements, ofly_affine, p),
                                            ofly_float_vec(positions, vertex));
            for (int a = 0; a < 3; a++) samples->axis[a][out] = at.axis[a];
            samples->rgb[out] = colors ? colors[vertex] & 0xFFFFFF : plain;
        }
    }
    return ofly_gltf_add_points(&self->model->target, samples, error);
}

static float *read_uvs(const primitive *self)
{
    float *uvs = ofly_elements_floats(&self->uvs);
    const float(*rows)[3] = self->look.uv_rows;
    for (size_t i = 0; uvs && self->look.moves_uvs && i < self->uvs.count; i++) {
        float u = uvs[2 * i], v = uvs[2 * i + 1];
        for (int r = 0; r < 2; r++) uvs[2 * i + r] = rows[r][0] * u + rows[r][1] * v + rows[r][2];
    }
    return uvs;
}

static bool add_mesh(const primitive *self, ofly_mode mode, const GArray *placements,
                     GError **error)
{
    g_autofree float *positions = ofly_elements_floats(&self->positions);
    g_autofree float *normals = ofly_elements_floats(&self->normals);
    g_autofree float *uvs = read_uvs(self);
    g_autofree uint32_t *colors = pack_colors(self, (const float[]){1, 1, 1, 1});
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    ofly_mode_expand(mode, self->indices, 0, self->index_count, indices);
    ofly_mesh_desc desc = {.primitive = ofly_mode_primitive(mode),
                           .vertex_count = self->positions.count,
                           .positions = positions,
                           .normals = normals,
                           .uvs = uvs,
                           .colors = colors,
                           .index_count = indices->len,
                           .indices = (const uint32_t *)indices->data,
                           .placements = (const ofly_affine *)placements->data,
                           .placement_count = placements->len,
                           .material = self->look.material};
    const ofly_gltf_target *target = &self->model->target;
    return !indices->len || ofly_content_add_mesh(target->payload, target->content, &desc, error);
}

bool ofly_gltf_add_primitive(ofly_gltf_model *model, const cJSON *json, const ofly_gltf_pose *pose,
                             const GArray *placements, GError **error)
{
    g_auto(primitive) self = {
        .model = model, .json = json, .attributes = cJSON_GetObjectItem(json, "attributes")};
    size_t mode = OFLY_MODE_TRIANGLES;
    if (!ofly_json_get_size(json, "mode", &mode, error)) return false;
    if (mode > OFLY_MODE_TRIANGLE_FAN) return ofly_fail(error, "unknown primitive mode %zu", mode);
    if (!ofly_gltf_read_material(model, cJSON_GetObjectItem(json, "material"), &self.look, error) ||
        !decompress(&self, ofly_json_extension(json, "KHR_draco_mesh_compression"), error) ||
        !read_attributes(&self, error))
        return false;
    if (!self.positions.count) return true;
    if (!ofly_gltf_apply_pose(&self, pose, error) ||
        !read_indices(&self, cJSON_GetObjectItem(json, "indices"), error))
        return false;
    if (!self.index_count) return true;
    size_t size =
        (self.positions.count + (mode == POINTS ? self.index_count * placements->len : 0)) *
            VERTEX_BYTES +
        self.index_count * sizeof *self.indices + placements->len * sizeof(ofly_affine);
    if (!ofly_payload_reserve(model->target.payload, size, error)) return false;
    if (self.draco && mode == OFLY_MODE_TRIANGLE_STRIP) mode = OFLY_MODE_TRIANGLES;
    return mode == POINTS ? add_points(&self, placements, error)
                          : add_mesh(&self, mode, placements, error);
}
