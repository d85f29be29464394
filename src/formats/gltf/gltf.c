#include "formats/gltf/model.h"

/* Read here, or without effect on shape and base color. */
static const char *const known_extensions[] = {
    "CESIUM_primitive_outline",
    "CESIUM_RTC",
    "EXT_instance_features",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_structural_metadata",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_binary_glTF",
    "KHR_blend",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_common",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_techniques_webgl",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
    NULL,
};

static bool parse_binary(ofly_cursor in, ofly_gltf_document *document, GError **error)
{
    ofly_cursor_u32(&in);
    uint32_t version = ofly_cursor_u32(&in), length = ofly_cursor_u32(&in);
    uint32_t json_size = ofly_cursor_u32(&in);
    ofly_cursor_u32(&in);
    const uint8_t *json = ofly_cursor_take(&in, json_size, 1);
    if (in.failed || length > in.size) return ofly_fail(error, "the glTF is cut short");
    if (version != 1 && version != 2) return ofly_fail(error, "unknown glTF version %u", version);
    size_t size = version == 1 ? in.size - in.pos : ofly_cursor_u32(&in);
    const uint8_t *type = version == 2 ? ofly_cursor_take(&in, 1, 4) : NULL;
    if (!in.failed && !(type && memcmp(type, "BIN", 3) != 0))
        document->body =
            (ofly_cursor){.data = in.data + in.pos, .size = MIN(size, in.size - in.pos)};
    return (document->json = ofly_json_parse_padded(json, json_size, error)) ||
           ofly_fail_in(error, "glTF");
}

static bool parse(ofly_cursor in, ofly_gltf_document *document, GError **error)
{
    if (in.size >= 4 && memcmp(in.data, "glTF", 4) == 0) return parse_binary(in, document, error);
    if (!ofly_looks_like_json(in.data, in.size))
        return ofly_fail(error, "not glTF, b3dm, i3dm, pnts or cmpt");
    if (!(document->json = ofly_json_parse(in.data, in.size, error))) return false;
    if (cJSON_HasObjectItem(document->json, "root")) /* A tileset has an "asset" too. */
        return ofly_fail(error, "a tileset cannot be the content of an implicit tile, or of one "
                                "with children unless its name ends in .json");
    return cJSON_HasObjectItem(document->json, "asset") ||
           cJSON_HasObjectItem(document->json, "scenes") ||
           ofly_fail(error, "the JSON is not glTF");
}

/* A later minor version only adds what may be ignored, unless `minVersion` asks for it. */
static bool check_version(const ofly_gltf_document *document, GError **error)
{
    const char *least = ofly_text_at(document->json, "asset.minVersion");
    const char *version = *least ? least : ofly_text_at(document->json, "asset.version");
    double number = g_ascii_strtod(version, NULL);
    return (*least ? number <= 2 : number < 3) ||
           ofly_fail(error, "glTF version %.20s is not one that octofly reads", version);
}

static bool check_extensions(ofly_gltf_model *model, GError **error)
{
    /* Version 1 has no way to say that an extension is optional. */
    const char *key = model->version1 ? "extensionsUsed" : "extensionsRequired";
    const char *lacking =
        ofly_unknown_extension(cJSON_GetObjectItem(model->document->json, key), known_extensions);
    if (!lacking) return true;
    /* A scan can still count what lacks only its textures. */
    ofly_payload *payload = model->target.payload;
    bool ktx2 = g_str_equal(lacking, "KHR_texture_basisu"), countable = ktx2 && !payload->style;
    model->target.skip_textures = true;
    if (countable && payload->flaw) return true;
    ofly_fail(countable ? &payload->flaw : error, "it requires %s%s, which octofly lacks", lacking,
              ktx2 ? " (KTX2 textures)" : "");
    return countable;
}

/* Several credits are joined as one file joins its own. */
static void add_credit(ofly_content *content, const cJSON *asset)
{
    const char *credit = cJSON_GetStringValue(cJSON_GetObjectItem(asset, "copyright"));
    g_autofree char *before = g_steal_pointer(&content->credit);
    if (!credit || !*credit || g_strcmp0(before, credit) == 0)
        content->credit = g_steal_pointer(&before);
    else
        content->credit = before ? g_strconcat(before, ";", credit, NULL) : g_strdup(credit);
}

bool ofly_gltf_read(const ofly_gltf_target *target, const char *path, ofly_cursor bytes,
                    const ofly_affine *placements, size_t placement_count, GError **error)
{
    g_auto(ofly_gltf_document) document = {.path = path, .payload = target->payload};
    if (!parse(bytes, &document, error)) return false;
    ofly_gltf_index(&document);
    ofly_gltf_model model = {&document, *target,
                             .version1 = document.tables[OFLY_GLTF_NODES].names != NULL};
    add_credit(target->content, cJSON_GetObjectItem(document.json, "asset"));
    return check_version(&document, error) && check_extensions(&model, error) &&
           ofly_gltf_add_scene(&model, placements, placement_count, error);
}
