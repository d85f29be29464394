/* The objects in one OSGB file, with the fields that matter for drawing. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

#define OSGB_SIGNATURE "\xa1\x0e\x91\x6c\x45\x45\xfb\x1a"

enum {
    OSGB_SIGNATURE_BYTES = 8,
    OSGB_OLDEST = 80,
    OSGB_NEWEST = 202,
    OSGB_MAX_BYTES = 1 << 30, /* Of a file, as stored and decompressed. */
    OSGB_MAX_NESTING = 200,
};

typedef enum {
    OSGB_IGNORED,
    OSGB_GROUP,
    OSGB_GEODE,
    OSGB_SWITCH,
    OSGB_TRANSFORM,
    OSGB_LOD,
    OSGB_PAGED_LOD,
    OSGB_PROXY,
    OSGB_GEOMETRY,
    OSGB_MATERIAL,
    OSGB_TEXTURE,
    OSGB_TEXTURE_MODE,
    OSGB_TEXTURE_MATRIX,
    OSGB_ALPHA_TEST,
    OSGB_CULLED_FACE,
    OSGB_FRONT_FACE,
} ofly_osgb_kind;

typedef enum {
    OSGB_DROPPED,
    /* Nodes. */
    OSGB_MASK,
    OSGB_STATE,
    OSGB_INITIAL_SPHERE,
    OSGB_INITIAL_BOX,
    OSGB_REFERENCE_FRAME,
    OSGB_CHILDREN,
    OSGB_SWITCHES,
    OSGB_MATRIX,
    OSGB_POSE,
    OSGB_CENTER_MODE,
    OSGB_SPHERE,
    OSGB_RANGES,
    OSGB_FOLDER,
    OSGB_NO_PAGING,
    OSGB_FILES,
    /* Geometry. */
    OSGB_PRIMITIVES,
    OSGB_POSITIONS,
    OSGB_NORMALS,
    OSGB_COLORS,
    OSGB_UVS,
    /* Arrays and primitive sets. */
    OSGB_BINDING,
    OSGB_ARRAY,
    OSGB_LOOKUP,
    OSGB_FIRST,
    OSGB_LENGTHS,
    /* State. */
    OSGB_MODES,
    OSGB_ATTRIBUTES,
    OSGB_TEXTURE_MODES,
    OSGB_TEXTURE_ATTRIBUTES,
    OSGB_DIFFUSE,
    OSGB_EMISSION,
    OSGB_WRAP_S,
    OSGB_WRAP_T,
    OSGB_MIN_FILTER,
    OSGB_MAG_FILTER,
    OSGB_IMAGE,
    OSGB_PIXEL_LAYOUT,
    /* Any class that has one. */
    OSGB_MODE,
    OSGB_DATA,
} ofly_osgb_slot;

typedef struct ofly_osgb_object ofly_osgb_object;

typedef struct {
    ofly_osgb_slot slot;
    uint32_t index; /* Within the field's outermost list. */
    uint32_t count; /* Of the items or characters at `bytes`. */
    const uint8_t *bytes;
    const ofly_osgb_object *object;
} ofly_osgb_value;

struct ofly_osgb_object {
    ofly_osgb_kind kind;
    char scalar; /* The type in OSGB_DATA, as a letter of Python's struct module; 0 if none. */
    uint8_t components;
    uint32_t value_count;
    ofly_osgb_value *values; /* In the order of the file. */
};

typedef struct {
    uint32_t version;
    const ofly_osgb_object *root; /* NULL if it draws nothing. */
    GBytes *bytes;                /* Which the values point into. */
    GPtrArray *objects;
} ofly_osgb_file;

ofly_osgb_file *ofly_osgb_parse(GBytes *bytes, GError **error);
void ofly_osgb_file_free(ofly_osgb_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_osgb_file, ofly_osgb_file_free)

/* The first value in `slot` after `previous`, or from the start if that is NULL. Accepts a NULL
 * object. */
const ofly_osgb_value *ofly_osgb_next(const ofly_osgb_object *object, ofly_osgb_slot slot,
                                      const ofly_osgb_value *previous);

#define OSGB_FOR_EACH(value, object, slot)                                                         \
    for (const ofly_osgb_value *(value) = NULL; ((value) = ofly_osgb_next(object, slot, value));)

/* The first value in `slot`, or one that is all zero. */
static inline ofly_osgb_value ofly_osgb_get(const ofly_osgb_object *object, ofly_osgb_slot slot)
{
    const ofly_osgb_value *value = ofly_osgb_next(object, slot, NULL);
    return value ? *value : (ofly_osgb_value){0};
}

static inline uint32_t ofly_osgb_number(const ofly_osgb_object *object, ofly_osgb_slot slot,
                                        uint32_t otherwise)
{
    ofly_osgb_value value = ofly_osgb_get(object, slot);
    return value.bytes ? ofly_load_u32(value.bytes) : otherwise;
}

static inline char *ofly_osgb_text(ofly_osgb_value value)
{
    return g_strndup(value.bytes ? (const char *)value.bytes : "", value.count);
}

static inline size_t ofly_osgb_scalar_bytes(char scalar)
{
    return scalar == 'd' ? 8 : strchr("bB", scalar) ? 1 : strchr("hH", scalar) ? 2 : 4;
}
