#include "formats/gltf/model.h"
#include "image/decode.h"

enum {
    NEAREST = 9728,
    LINEAR = 9729,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648,
    CULL_FACE = 2884,
    BLEND = 3042,
};

float ofly_gltf_to_srgb(const ofly_gltf_model *model, float value)
{
    value = value > 0 ? MIN(value, 1) : 0;
    if (model->version1 || value == 1) return value;
    return value <= 0.0031308F ? 12.92F * value : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}

static ofly_wrap wrap_of(double mode)
{
    return mode == CLAMP_TO_EDGE     ? OFLY_WRAP_CLAMP
           : mode == MIRRORED_REPEAT ? OFLY_WRAP_MIRROR
                                     : OFLY_WRAP_REPEAT;
}

static ofly_sampler sampler_of(const cJSON *json)
{
    double shrinking = ofly_number_at(json, "minFilter");
    return (ofly_sampler){wrap_of(ofly_number_at(json, "wrapS")),
                          wrap_of(ofly_number_at(json, "wrapT")),
                          .nearest = ofly_number_at(json, "magFilter") == NEAREST,
                          .no_mipmaps = shrinking == NEAREST || shrinking == LINEAR};
}

static bool same_sampler(ofly_sampler a, ofly_sampler b)
{
    return a.wrap_u == b.wrap_u && a.wrap_v == b.wrap_v && a.nearest == b.nearest &&
           a.no_mipmaps == b.no_mipmaps;
}

static ofly_image *decode_image(ofly_gltf_document *document, const cJSON *json, GError **error)
{
    const cJSON *binary = ofly_json_extension(json, "KHR_binary_glTF");
    const cJSON *view = cJSON_GetObjectItem(binary ? binary : json, "bufferView");
    const char *uri = cJSON_GetStringValue(cJSON_GetObjectItem(json, "uri"));
    g_autoptr(GBytes) file = NULL;
    ofly_cursor bytes;
    if (uri && !view) {
        if (!(file = ofly_gltf_fetch(document, uri, error))) return NULL;
        bytes = ofly_cursor_of(file);
    } else if (!ofly_gltf_view(document, view, &bytes, NULL, error)) {
        return NULL;
    }
    return ofly_image_decode(bytes.data, bytes.size, 4, error);
}

typedef struct {
    ofly_sampler sampler;
    ofly_texture *texture;
} image_use;

static bool read_texture(ofly_gltf_model *model, const cJSON *id, ofly_texture **result,
                         GError **error)
{
    if (model->target.skip_textures) return true;
    ofly_gltf_document *document = model->document;
    const ofly_gltf_object *texture = ofly_gltf_find(document, OFLY_GLTF_TEXTURES, id, error);
    if (!texture) return false;
    const cJSON *webp = ofly_json_extension(texture->json, "EXT_texture_webp");
    const cJSON *source = cJSON_GetObjectItem(webp ? webp : texture->json, "source");
    const cJSON *extensions = cJSON_GetObjectItem(texture->json, "extensions");
    if (!source && cJSON_IsObject(extensions) && extensions->child)
        return ofly_fail(error, "a texture needs %s, which octofly lacks",
                         extensions->child->string);
    if (!source) return true; /* Its image is for the application to supply. */
    ofly_gltf_object *image = ofly_gltf_find(document, OFLY_GLTF_IMAGES, source, error);
    if (!image) return false;

    const ofly_gltf_object *sampler = ofly_gltf_find(
        document, OFLY_GLTF_SAMPLERS, cJSON_GetObjectItem(texture->json, "sampler"), NULL);
    image_use use = {.sampler = sampler_of(sampler ? sampler->json : NULL)};
    if (!image->uses) image->uses = g_array_new(FALSE, FALSE, sizeof use);
    for (unsigned i = 0; i < image->uses->len; i++) {
        const image_use *earlier = &g_array_index(image->uses, image_use, i);
        *result = earlier->texture;
        if (same_sampler(earlier->sampler, use.sampler)) return true;
    }
    ofly_image *pixels = decode_image(document, image->json, error);
    if (!pixels) return ofly_fail_in(error, "image");
    size_t size = ofly_image_bytes(pixels);
    *result = use.texture = ofly_payload_add_texture(model->target.payload, pixels, use.sampler);
    g_array_append_val(image->uses, use);
    return ofly_payload_reserve(model->target.payload, size, error);
}

static bool read_uv_transform(const cJSON *json, ofly_gltf_look *look, GError **error)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = 0;
    if (!ofly_json_get_numbers(json, "offset", offset, 2, error) ||
        !ofly_json_get_numbers(json, "scale", scale, 2, error) ||
        !ofly_json_get_number(json, "rotation", &angle, error) ||
        !ofly_json_get_size(json, "texCoord", &look->uv_set, error))
        return false;
    /* Counterclockwise on the image, where v runs down. */
    const float rows[2][3] = {{scale[0] * cos(angle), scale[1] * sin(angle), offset[0]},
                              {scale[0] * -sin(angle), scale[1] * cos(angle), offset[1]}};
    memcpy(look->uv_rows, rows, sizeof rows);
    look->moves_uvs = json != NULL;
    return true;
}

/* `value` is a color, a texture's name, a textureInfo object, or NULL for nothing. */
static bool apply(ofly_gltf_model *model, const cJSON *value, ofly_gltf_look *look, GError **error)
{
    if (cJSON_IsArray(value) && cJSON_IsString(value->child)) value = value->child;
    if (cJSON_IsString(value)) return read_texture(model, value, &look->material.texture, error);
    if (cJSON_IsObject(value))
        return ofly_json_get_size(value, "texCoord", &look->uv_set, error) &&
               read_uv_transform(ofly_json_extension(value, "KHR_texture_transform"), look,
                                 error) &&
               read_texture(model, cJSON_GetObjectItem(value, "index"), &look->material.texture,
                            error);
    const cJSON *part = value ? value->child : NULL;
    for (int c = 0; c < 4 && part && cJSON_IsNumber(part); c++, part = part->next)
        look->material.color[c] =
            c < 3 ? ofly_gltf_to_srgb(model, (float)part->valuedouble) : (float)part->valuedouble;
    return true;
}

static bool is_black(const cJSON *color)
{
    int zeros = 0;
    for (const cJSON *c = color ? color->child : NULL; c && cJSON_GetNumberValue(c) == 0;
         c = c->next)
        zeros++;
    return zeros >= 3;
}

static bool is_color_or_texture(const cJSON *value)
{
    return value && !cJSON_IsNumber(value) && !is_black(value);
}

/* Shaders are not run, so a technique's parameters are known only by their usual names. With
 * `are_defaults`, each of `parameters` is a declaration that may hold a value. */
static const cJSON *find_by_name(const cJSON *parameters, bool are_defaults)
{
    static const char *const names[] = {"diffuse", "basecolor", "tex", "color", "emission"};
    for (size_t i = 0; cJSON_IsObject(parameters) && i < G_N_ELEMENTS(names); i++) {
        for (const cJSON *item = parameters->child; item; item = item->next) {
            const char *name = item->string;
            const cJSON *value = are_defaults ? cJSON_GetObjectItem(item, "value") : item;
            if (strcasestr(name, names[i]) && is_color_or_texture(value) &&
                !strcasestr(name, "light") && !strcasestr(name, "specular"))
                return value;
        }
    }
    return NULL;
}

static const cJSON *find_parameter(const cJSON *values, const cJSON *declared)
{
    const cJSON *value = find_by_name(values, false);
    if (value) return value;
    value = values ? values->child : NULL;
    while (value && !cJSON_IsString(value) && !cJSON_IsObject(value)) value = value->next;
    if (!value) value = cJSON_GetObjectItem(values, "diffuse");
    return value ? value : find_by_name(declared, true);
}

/* What the technique with this id declares, in version 1 or in KHR_techniques_webgl. */
static const cJSON *declared_by(ofly_gltf_document *document, const cJSON *id)
{
    const ofly_gltf_object *technique = ofly_gltf_find(document, OFLY_GLTF_TECHNIQUES, id, NULL);
    if (technique) return cJSON_GetObjectItem(technique->json, "parameters");
    const cJSON *list = ofly_item_at(document->json, "extensions.KHR_techniques_webgl.techniques");
    return cJSON_IsNumber(id) ? ofly_item_at(cJSON_GetArrayItem(list, id->valueint), "uniforms")
                              : NULL;
}

static void read_states(const cJSON *technique, ofly_material *material)
{
    const cJSON *enabled = ofly_item_at(technique, "states.enable");
    material->double_sided = true;
    for (const cJSON *state = enabled ? enabled->child : NULL; state; state = state->next) {
        if (state->valuedouble == CULL_FACE) material->double_sided = false;
        if (state->valuedouble == BLEND) material->alpha = OFLY_ALPHA_BLEND;
    }
}

static bool has_text(const cJSON *object, const char *key, const char *text)
{
    return g_str_equal(ofly_text_at(object, key), text);
}

/* `json` is a version 1 material, or an extension that carries one on. */
static bool read_technique(ofly_gltf_model *model, const cJSON *json, ofly_gltf_look *look,
                           GError **error)
{
    ofly_material *material = &look->material;
    const cJSON *values = cJSON_GetObjectItem(json, "values");
    const cJSON *id = cJSON_GetObjectItem(json, "technique");
    const ofly_gltf_object *technique =
        ofly_gltf_find(model->document, OFLY_GLTF_TECHNIQUES, id, NULL);
    if (technique) read_states(technique->json, material);
    bool constant = has_text(json, "technique", "CONSTANT");
    material->lit &= !constant;
    material->double_sided |=
        ofly_true_at(json, "doubleSided") || ofly_true_at(values, "doubleSided");
    if (ofly_true_at(json, "transparent") || ofly_true_at(values, "transparent"))
        material->alpha = OFLY_ALPHA_BLEND;
    const cJSON *color = cJSON_GetObjectItem(values, "emission");
    if (!constant || !is_color_or_texture(color))
        color = find_parameter(values, declared_by(model->document, id));
    if (!apply(model, color, look, error)) return false;
    double opacity = ofly_number_at(values, "transparency");
    if (opacity >= 0 && opacity < 1) material->color[3] *= (float)opacity;
    return true;
}

static bool read_base_color(ofly_gltf_model *model, const cJSON *json, ofly_gltf_look *look,
                            GError **error)
{
    const cJSON *glossy = ofly_json_extension(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *owner = glossy ? glossy : cJSON_GetObjectItem(json, "pbrMetallicRoughness");
    const cJSON *factor = cJSON_GetObjectItem(owner, glossy ? "diffuseFactor" : "baseColorFactor");
    const cJSON *map = cJSON_GetObjectItem(owner, glossy ? "diffuseTexture" : "baseColorTexture");
    const cJSON *glow = cJSON_GetObjectItem(json, "emissiveFactor");
    /* Before KHR_materials_unlit, photographs were kept from being lit by making them glow. */
    if (look->material.lit && is_black(factor) && glow && !is_black(glow)) {
        look->material.lit = false;
        return apply(model, factor, look, error) && apply(model, glow, look, error) &&
               apply(model, cJSON_GetObjectItem(json, "emissiveTexture"), look, error);
    }
    return apply(model, factor, look, error) && apply(model, map, look, error);
}

bool ofly_gltf_read_material(ofly_gltf_model *model, const cJSON *id, ofly_gltf_look *look,
                             GError **error)
{
    const ofly_gltf_object *found =
        id ? ofly_gltf_find(model->document, OFLY_GLTF_MATERIALS, id, error) : NULL;
    if (id && !found) return false;
    const cJSON *json = found ? found->json : NULL;
    *look = (ofly_gltf_look){.material = ofly_material_default()};
    ofly_material *material = &look->material;
    material->lit = !ofly_json_extension(json, "KHR_materials_unlit");
    material->double_sided = ofly_true_at(json, "doubleSided");
    material->alpha = has_text(json, "alphaMode", "BLEND")  ? OFLY_ALPHA_BLEND
                      : has_text(json, "alphaMode", "MASK") ? OFLY_ALPHA_MASK
                                                            : OFLY_ALPHA_OPAQUE;
    if (ofly_number_at(json, "alphaCutoff") >= 0)
        material->cutoff = (float)ofly_number_at(json, "alphaCutoff");

    const cJSON *old = ofly_json_extension(json, "KHR_materials_common");
    if (!old) old = ofly_json_extension(json, "KHR_techniques_webgl");
    if (!old && (cJSON_HasObjectItem(json, "values") || cJSON_HasObjectItem(json, "technique")))
        old = json;
    /* A technique's colors reach the screen as they are. */
    ofly_gltf_model direct = {model->document, model->target, .version1 = true};
    bool has_own =
        cJSON_HasObjectItem(cJSON_GetObjectItem(json, "pbrMetallicRoughness"), "baseColorTexture");
    return old && !has_own ? read_technique(&direct, old, look, error)
                           : read_base_color(model, json, look, error);
}
