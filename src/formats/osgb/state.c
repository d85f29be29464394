#include "formats/osgb/state.h"

#include <GL/gl.h>

enum { VALUE_ON = 1, VALUE_OVERRIDE = 2, VALUE_PROTECTED = 4, VALUE_INHERIT = 8 };

/* Bits in `on` and `locked`. Those of attributes follow, by kind. */
enum { LIGHTING, CULLING, BLENDING, ALPHA_TEST, TEXTURING, MODE_COUNT };
static const uint32_t gl_modes[MODE_COUNT] = {GL_LIGHTING, GL_CULL_FACE, GL_BLEND, GL_ALPHA_TEST,
                                              GL_TEXTURE_2D};

ofly_osgb_state ofly_osgb_state_initial(void)
{
    return (ofly_osgb_state){.on = 1 << LIGHTING | 1 << TEXTURING, .diffuse = {1, 1, 1, 1}};
}

static bool is_on(const ofly_osgb_state *state, int mode)
{
    return state->on >> mode & 1;
}

/* An ancestor's override holds against all but a protected value. */
static bool takes_effect(ofly_osgb_state *state, int bit, uint32_t value)
{
    if (value & VALUE_INHERIT || (state->locked >> bit & 1 && !(value & VALUE_PROTECTED)))
        return false;
    state->locked = (state->locked & ~(1U << bit)) | !!(value & VALUE_OVERRIDE) << bit;
    return true;
}

static void apply_modes(ofly_osgb_state *state, const ofly_osgb_value *pairs)
{
    for (const uint8_t *pair = pairs->bytes; pair < pairs->bytes + 8 * (size_t)pairs->count;
         pair += 8) {
        uint32_t value = ofly_load_u32(pair + 4);
        for (int mode = 0; mode < MODE_COUNT; mode++)
            if (ofly_load_u32(pair) == gl_modes[mode] && takes_effect(state, mode, value))
                state->on = (state->on & ~(1U << mode)) | (value & VALUE_ON) << mode;
    }
}

/* `listed` is followed by its flags. */
static void apply_attribute(ofly_osgb_state *state, const ofly_osgb_value *listed)
{
    const ofly_osgb_object *attribute = listed->object;
    if (!attribute ||
        !takes_effect(state, MODE_COUNT + attribute->kind, ofly_load_u32(listed[1].bytes)))
        return;
    uint32_t mode = ofly_osgb_number(attribute, OSGB_MODE, 0);
    const uint8_t *diffuse = ofly_osgb_get(attribute, OSGB_DIFFUSE).bytes;
    const uint8_t *emission = ofly_osgb_get(attribute, OSGB_EMISSION).bytes;
    switch (attribute->kind) {
    case OSGB_MATERIAL:
        state->has_material = true;
        state->tracks_color =
            mode == GL_DIFFUSE || mode == GL_AMBIENT_AND_DIFFUSE || mode == GL_EMISSION;
        if (emission) memcpy(state->emission, emission, sizeof state->emission);
        if (diffuse) memcpy(state->diffuse, diffuse, sizeof state->diffuse);
        break;
    case OSGB_ALPHA_TEST:
        state->tests_alpha = mode == GL_GREATER || mode == GL_GEQUAL || mode == GL_NOTEQUAL;
        const uint8_t *reference = ofly_osgb_get(attribute, OSGB_DATA).bytes;
        state->cutoff = reference ? ofly_load_f32(reference) : 0;
        if (mode != GL_GEQUAL) state->cutoff += 0.5F / 255;
        break;
    case OSGB_TEXTURE:
        state->texture = attribute;
        break;
    case OSGB_TEXTURE_MATRIX:
        state->texture_matrix = attribute;
        break;
    case OSGB_TEXTURE_MODE:
        state->replaces_color = mode == GL_REPLACE || mode == GL_DECAL;
        break;
    case OSGB_CULLED_FACE:
        state->culls_front = mode == GL_FRONT;
        break;
    case OSGB_FRONT_FACE:
        state->clockwise = mode == GL_CW;
        break;
    default:
        break;
    }
}

static void apply_set(ofly_osgb_state *state, const ofly_osgb_object *set)
{
    OSGB_FOR_EACH (pairs, set, OSGB_MODES) apply_modes(state, pairs);
    OSGB_FOR_EACH (listed, set, OSGB_ATTRIBUTES) apply_attribute(state, listed);

    /* One texture is drawn: that of the lowest unit. */
    OSGB_FOR_EACH (listed, set, OSGB_TEXTURE_ATTRIBUTES) {
        bool is_texture = listed->object && listed->object->kind == OSGB_TEXTURE;
        if (is_texture && !state->texture) state->unit = listed->index;
        if (is_texture) state->unit = MIN(state->unit, listed->index);
        if (listed->index == state->unit) apply_attribute(state, listed);
    }
    OSGB_FOR_EACH (pairs, set, OSGB_TEXTURE_MODES) {
        if (pairs->index == state->unit) apply_modes(state, pairs);
    }
}

void ofly_osgb_state_apply(ofly_osgb_state *state, const ofly_osgb_object *owner)
{
    OSGB_FOR_EACH (set, owner, OSGB_STATE) apply_set(state, set->object);
}

/* Whether the material's own light outweighs what it reflects. */
static bool glows(const ofly_osgb_state *state)
{
    const float *own = state->emission, *reflected = state->diffuse;
    float brightness = own[0] + own[1] + own[2];
    return is_on(state, LIGHTING) && brightness > 0 &&
           brightness >= reflected[0] + reflected[1] + reflected[2];
}

ofly_material ofly_osgb_state_material(const ofly_osgb_state *state, bool has_normals,
                                       bool *has_colors)
{
    ofly_material material = ofly_material_default();
    bool replaced = state->replaces_color && ofly_osgb_state_is_textured(state);
    bool shaded = has_normals && is_on(state, LIGHTING) && !replaced, glowing = glows(state);
    material.lit = shaded && !glowing;
    *has_colors &= !replaced && !(shaded && state->has_material && !state->tracks_color);
    for (int c = 0; c < 4 && !*has_colors && !replaced; c++) {
        float sum = state->diffuse[c] + (glowing && c < 3 ? state->emission[c] : 0);
        material.color[c] = fminf(fmaxf(sum, 0), 1);
    }
    material.double_sided = !is_on(state, CULLING);
    material.cutoff = state->cutoff;
    material.alpha = is_on(state, ALPHA_TEST) && state->tests_alpha ? OFLY_ALPHA_MASK
                     : is_on(state, BLENDING)                       ? OFLY_ALPHA_BLEND
                                                                    : OFLY_ALPHA_OPAQUE;
    return material;
}

bool ofly_osgb_state_is_textured(const ofly_osgb_state *state)
{
    return is_on(state, TEXTURING) && ofly_osgb_get(state->texture, OSGB_IMAGE).object;
}

bool ofly_osgb_state_is_inside_out(const ofly_osgb_state *state)
{
    return is_on(state, CULLING) && state->culls_front != state->clockwise;
}
