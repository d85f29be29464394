/* Finds where the nodes of the default scene put each mesh, and in which pose. */
#include "formats/gltf/model.h"

enum { MAX_NODE_DEPTH = 1000 };

/* A node whose mesh has a shape of its own. It waits until all the joints are placed. */
typedef struct {
    const cJSON *node, *mesh;
    ofly_affine transform;
} posed_node;

typedef struct {
    ofly_gltf_model *model;
    ofly_gltf_document *document;
    ofly_affine root;         /* From the file's coordinates to those with z up. */
    const ofly_affine *outer; /* The whole scene is placed by each of these. */
    size_t outer_count;
    size_t work; /* Nodes met and placements made, as a file can share nodes without end. */
    GArray *posed;
    bool has_skins; /* Then each node keeps its transform in `uses`. */
} scene_walk;

static bool spend(scene_walk *walk, size_t work, GError **error)
{
    enum { PLACEMENT_BYTES = 256 }; /* Here, and packed for drawing. */
    walk->work += work;
    if (walk->work > OFLY_MAX_PLACEMENTS)
        return ofly_fail(error, "more than %d nodes and instances", OFLY_MAX_PLACEMENTS);
    return ofly_payload_reserve(walk->document->payload, work * PLACEMENT_BYTES, error);
}

static bool read_transform(const cJSON *node, ofly_affine *transform, GError **error)
{
    double matrix[16] = {0}, rotation[4] = {0, 0, 0, 1};
    ofly_vec translation = {0}, scale = ofly_xyz(1, 1, 1);
    if (!ofly_json_get_numbers(node, "matrix", matrix, 16, error) ||
        !ofly_json_get_numbers(node, "translation", translation.axis, 3, error) ||
        !ofly_json_get_numbers(node, "rotation", rotation, 4, error) ||
        !ofly_json_get_numbers(node, "scale", scale.axis, 3, error))
        return ofly_fail_in(error, "node");
    *transform = cJSON_HasObjectItem(node, "matrix")
                     ? ofly_affine_of_matrix(matrix)
                     : ofly_affine_of_trs(translation, rotation, scale);
    return true;
}

/* `count` is SIZE_MAX until an attribute has set it. */
static bool read_instance_attribute(scene_walk *walk, const cJSON *attributes, const char *name,
                                    int width, size_t *count, float **values, GError **error)
{
    const cJSON *id = cJSON_GetObjectItem(attributes, name);
    ofly_elements elements;
    if (!id) return true;
    if (!ofly_gltf_accessor(walk->document, id, &elements, error)) return ofly_fail_in(error, name);
    if (elements.width != width || (*count != SIZE_MAX && elements.count != *count))
        return ofly_fail(error, "the instances' %s has the wrong type or count", name);
    *count = elements.count;
    *values = ofly_elements_floats(&elements);
    return true;
}

static ofly_vec vec_at(const float *values, size_t index, double otherwise)
{
    return values ? ofly_float_vec(values, index) : ofly_xyz(otherwise, otherwise, otherwise);
}

static GArray *placements_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(ofly_affine));
}

/* Appends to `out` where the node's instances are, or the node itself. */
static bool add_placements(scene_walk *walk, const cJSON *node, const ofly_affine *transform,
                           GArray *out, GError **error)
{
    const cJSON *attributes =
        cJSON_GetObjectItem(ofly_json_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    g_autofree float *moves = NULL, *turns = NULL, *scales = NULL;
    size_t count = SIZE_MAX;
    if (!read_instance_attribute(walk, attributes, "TRANSLATION", 3, &count, &moves, error) ||
        !read_instance_attribute(walk, attributes, "ROTATION", 4, &count, &turns, error) ||
        !read_instance_attribute(walk, attributes, "SCALE", 3, &count, &scales, error))
        return false;
    if (count == SIZE_MAX) count = 1;
    if (!spend(walk, count * walk->outer_count, error)) return false;
    ofly_affine upright = ofly_affine_mul(&walk->root, transform);
    for (size_t i = 0; i < count; i++) {
        double turn[4] = {0, 0, 0, 1};
        for (int c = 0; turns && c < 4; c++) turn[c] = turns[4 * i + c];
        ofly_affine instance = ofly_affine_of_trs(vec_at(moves, i, 0), turn, vec_at(scales, i, 1));
        instance = ofly_affine_mul(&upright, &instance);
        for (size_t o = 0; o < walk->outer_count; o++) {
            ofly_affine placement = ofly_affine_mul(&walk->outer[o], &instance);
            g_array_append_val(out, placement);
        }
    }
    return true;
}

/* NULL if they are all zero. */
static const cJSON *morph_weights(const cJSON *owner)
{
    const cJSON *weights = cJSON_GetObjectItem(owner, "weights");
    for (const cJSON *weight = weights ? weights->child : NULL; weight; weight = weight->next)
        if (weight->valuedouble != 0) return weights;
    return NULL;
}

static const cJSON *weights_at(const cJSON *node, const cJSON *mesh)
{
    return morph_weights(cJSON_HasObjectItem(node, "weights") ? node : mesh);
}

/* The skins of version 1 work through shaders. */
static const cJSON *skin_of(const scene_walk *walk, const cJSON *node)
{
    return walk->has_skins ? cJSON_GetObjectItem(node, "skin") : NULL;
}

static bool place_mesh(scene_walk *walk, const cJSON *node, const cJSON *id,
                       const ofly_affine *transform, GError **error)
{
    ofly_gltf_object *mesh = ofly_gltf_find(walk->document, OFLY_GLTF_MESHES, id, error);
    if (!mesh) return false;
    if (skin_of(walk, node) || weights_at(node, mesh->json) != morph_weights(mesh->json)) {
        g_array_append_vals(walk->posed, &(posed_node){node, mesh->json, *transform}, 1);
        return spend(walk, 1, error);
    }
    if (!mesh->uses) mesh->uses = placements_new();
    return add_placements(walk, node, transform, mesh->uses, error);
}

static bool place_meshes(scene_walk *walk, const cJSON *node, const ofly_affine *transform,
                         GError **error)
{
    const cJSON *one = cJSON_GetObjectItem(node, "mesh");
    for (const cJSON *mesh = ofly_first_in(node, "meshes"); mesh; mesh = mesh->next)
        if (!place_mesh(walk, node, mesh, transform, error)) return false;
    return !one || place_mesh(walk, node, one, transform, error);
}

/* Hidden nodes are walked too, as they may be joints. */
static bool place_nodes(scene_walk *walk, const cJSON *ids, const ofly_affine *parent, int depth,
                        bool hidden, GError **error)
{
    if (depth > MAX_NODE_DEPTH)
        return ofly_fail(error, "nodes contain themselves or nest deeper than %d", MAX_NODE_DEPTH);
    for (const cJSON *id = ids ? ids->child : NULL; id; id = id->next) {
        ofly_gltf_object *node = ofly_gltf_find(walk->document, OFLY_GLTF_NODES, id, error);
        ofly_affine transform;
        if (!node || !spend(walk, 1, error) || !read_transform(node->json, &transform, error))
            return false;
        transform = ofly_affine_mul(parent, &transform);
        if (walk->has_skins && !node->uses)
            node->uses = g_array_append_vals(placements_new(), &transform, 1);
        const cJSON *visibility = ofly_json_extension(node->json, "KHR_node_visibility");
        bool hides = hidden || cJSON_IsFalse(cJSON_GetObjectItem(visibility, "visible"));
        if (!(hides || place_meshes(walk, node->json, &transform, error)) ||
            !place_nodes(walk, cJSON_GetObjectItem(node->json, "children"), &transform, depth + 1,
                         hides, error))
            return false;
    }
    return true;
}

static bool place_scene(scene_walk *walk, GError **error)
{
    const ofly_affine to_z_up[] = {
        {.column = {ofly_xyz(0, 0, 1), ofly_xyz(0, 1, 0), ofly_xyz(-1, 0, 0)}},
        {.column = {ofly_xyz(1, 0, 0), ofly_xyz(0, 0, 1), ofly_xyz(0, -1, 0)}},
        ofly_affine_identity()};
    ofly_gltf_document *document = walk->document;
    walk->root = to_z_up[walk->model->target.up_axis];
    if (!ofly_json_get_numbers(ofly_json_extension(document->json, "CESIUM_RTC"), "center",
                               walk->root.origin.axis, 3, error))
        return false;
    if (!document->tables[OFLY_GLTF_SCENES].objects->len) return true;
    const cJSON first = {.type = cJSON_Number}, *id = cJSON_GetObjectItem(document->json, "scene");
    const ofly_gltf_object *scene =
        ofly_gltf_find(document, OFLY_GLTF_SCENES, id ? id : &first, error);
    ofly_affine identity = ofly_affine_identity();
    return scene &&
           place_nodes(walk, cJSON_GetObjectItem(scene->json, "nodes"), &identity, 0, false, error);
}

/* Appends the transform that each joint gives its vertices. Leaves none if a joint is not in the
 * scene. */
static bool read_joints(scene_walk *walk, const cJSON *id, GArray *joints, GError **error)
{
    ofly_gltf_document *document = walk->document;
    const ofly_gltf_object *skin = ofly_gltf_find(document, OFLY_GLTF_SKINS, id, error);
    if (!skin) return false;
    const cJSON *binds = cJSON_GetObjectItem(skin->json, "inverseBindMatrices");
    ofly_elements matrices = {0};
    if (binds && !ofly_gltf_accessor(document, binds, &matrices, error)) return false;
    for (const cJSON *joint = ofly_first_in(skin->json, "joints"); joint; joint = joint->next) {
        const ofly_gltf_object *node = ofly_gltf_find(document, OFLY_GLTF_NODES, joint, error);
        if (!node || !spend(walk, 1, error)) return false;
        if (!node->uses) {
            g_array_set_size(joints, 0);
            return true;
        }
        ofly_affine bind = ofly_affine_identity();
        if (binds) {
            if (matrices.width != 16 || joints->len >= matrices.count)
                return ofly_fail(error, "a joint has no inverse bind matrix");
            ofly_elements one = ofly_elements_slice(matrices, joints->len, 1);
            g_autofree float *values = ofly_elements_floats(&one);
            double matrix[16];
            for (int i = 0; i < 16; i++) matrix[i] = values[i];
            bind = ofly_affine_of_matrix(matrix);
        }
        bind = ofly_affine_mul((const ofly_affine *)node->uses->data, &bind);
        g_array_append_val(joints, bind);
    }
    return true;
}

/* A skin ignores its node's transform, but for the winding. Returns what takes that transform's
 * place, and makes the joints relative to it, so that the vertices stay small enough for floats. */
static ofly_affine anchor_joints(GArray *joints, const ofly_affine *ignored)
{
    ofly_affine *joint = (ofly_affine *)joints->data;
    ofly_affine anchor =
        ofly_affine_scaling(ofly_xyz(ofly_affine_determinant(ignored) < 0 ? -1 : 1, 1, 1));
    ofly_affine inverse = anchor;
    anchor.origin = joint->origin;
    inverse.origin = ofly_affine_direction(&inverse, ofly_scale(anchor.origin, -1));
    for (unsigned i = 0; i < joints->len; i++) joint[i] = ofly_affine_mul(&inverse, &joint[i]);
    return anchor;
}

static bool add_mesh(scene_walk *walk, const cJSON *mesh, const ofly_gltf_pose *pose,
                     const GArray *placements, GError **error)
{
    if (!placements || !placements->len) return true;
    for (const cJSON *json = ofly_first_in(mesh, "primitives"); json; json = json->next)
        if (!ofly_gltf_add_primitive(walk->model, json, pose, placements, error)) return false;
    return true;
}

static bool add_posed(scene_walk *walk, posed_node posed, GError **error)
{
    g_autoptr(GArray) joints = placements_new();
    g_autoptr(GArray) placements = placements_new();
    const cJSON *skin = skin_of(walk, posed.node);
    if (skin && !read_joints(walk, skin, joints, error)) return ofly_fail_in(error, "skin");
    if (joints->len) posed.transform = anchor_joints(joints, &posed.transform);
    ofly_gltf_pose pose = {weights_at(posed.node, posed.mesh), joints->len ? joints : NULL};
    return add_placements(walk, posed.node, &posed.transform, placements, error) &&
           add_mesh(walk, posed.mesh, &pose, placements, error);
}

bool ofly_gltf_add_scene(ofly_gltf_model *model, const ofly_affine *placements,
                         size_t placement_count, GError **error)
{
    ofly_gltf_document *document = model->document;
    g_autoptr(GArray) posed = g_array_new(FALSE, FALSE, sizeof(posed_node));
    scene_walk walk = {.model = model,
                       .document = document,
                       .outer = placements,
                       .outer_count = placement_count,
                       .posed = posed,
                       .has_skins =
                           !model->version1 && document->tables[OFLY_GLTF_SKINS].objects->len};
    if (!place_scene(&walk, error)) return false;
    const GArray *meshes = document->tables[OFLY_GLTF_MESHES].objects;
    for (unsigned i = 0; i < meshes->len; i++) {
        const ofly_gltf_object *mesh = &g_array_index(meshes, ofly_gltf_object, i);
        ofly_gltf_pose pose = {.weights = morph_weights(mesh->json)};
        if (!add_mesh(&walk, mesh->json, &pose, mesh->uses, error)) return false;
    }
    for (unsigned i = 0; i < posed->len; i++)
        if (!add_posed(&walk, g_array_index(posed, posed_node, i), error)) return false;
    return true;
}
