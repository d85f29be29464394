#include "formats/osgb/classes.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define FIELDS(...) ((const ofly_osgb_field[]){__VA_ARGS__, {0}})
#define CLASS(name, kind, ...)                                                                     \
    {                                                                                              \
        name, FIELDS(__VA_ARGS__), kind                                                            \
    }
#define ATTRIBUTE(name, kind, ...) CLASS(name, kind, {"StateAttribute"}, __VA_ARGS__)
#define USER_VALUE(type, layout) CLASS(type "ValueObject", OSGB_IGNORED, {"Object"}, {layout})
#define ELEMENTS(type, scalar)                                                                     \
    {                                                                                              \
        "DrawElements" type, elements, OSGB_IGNORED, scalar, 1                                     \
    }

static const ofly_osgb_field elements[] = {{"PrimitiveSet"}, {"v", OSGB_DATA}, {0}};
static const ofly_osgb_field array[] = {
    {"BufferData"}, {"4", OSGB_BINDING}, {"2"}, {"v", OSGB_DATA}, {0}};

/* clang-format off */
static const ofly_osgb_class classes[] = {
    CLASS("Object", OSGB_IGNORED, {"s 4 ?o"}), /* Name, variance, user data. */
    CLASS("BufferData", OSGB_IGNORED, {"Object"}, {"?o", .since = 147}),
    CLASS("Callbacks", OSGB_IGNORED, {"?o"}, {"?o"}), /* No class: those for update and events. */

    CLASS("Node", OSGB_GROUP, {"Object"},
          {"?{32", OSGB_INITIAL_SPHERE}, {"?o"}, {"Callbacks"}, {"?o"}, {"1"}, /* Culling. */
          {"4", OSGB_MASK}, {"?o", OSGB_STATE}),
    CLASS("Group", OSGB_GROUP, {"Node"}, {"?[n]", OSGB_CHILDREN}),
    CLASS("Geode", OSGB_GEODE, {"Node"}, {"?[d]", OSGB_CHILDREN}),
    CLASS("Switch", OSGB_SWITCH, {"Group"}, {"_1 (1)", OSGB_SWITCHES}),
    CLASS("LightSource", OSGB_GROUP, {"Group"}, {"?o"}, {"4"}),
    CLASS("CoordinateSystemNode", OSGB_GROUP, {"Group"}, {"s s ?o"}),
    CLASS("Transform", OSGB_GROUP, {"Group"}, {"4", OSGB_REFERENCE_FRAME}),
    CLASS("MatrixTransform", OSGB_TRANSFORM, {"Transform"}, {"{128", OSGB_MATRIX}),
    CLASS("PositionAttitudeTransform", OSGB_TRANSFORM, {"Transform"}, {"104", OSGB_POSE}),
    CLASS("Ranges", OSGB_IGNORED, /* No class: what LOD and PagedLOD share. */
          {"4", OSGB_CENTER_MODE}, {"?32", OSGB_SPHERE}, {"4", OSGB_MODE}, {"?[8]", OSGB_RANGES}),
    CLASS("LOD", OSGB_LOD, {"Group"}, {"Ranges"}),
    CLASS("PagedLOD", OSGB_PAGED_LOD, {"Node"}, {"Ranges"},
          {"??s", OSGB_FOLDER}, {"_4 1", OSGB_NO_PAGING},
          {"?[s] [_8]", OSGB_FILES}, {"?<n>", OSGB_CHILDREN}),
    CLASS("ProxyNode", OSGB_PROXY, {"Node"},
          {"?[s]", OSGB_FILES}, {"?<n>", OSGB_CHILDREN}, {"s _4", OSGB_FOLDER},
          {"4", OSGB_CENTER_MODE}, {"?32", OSGB_SPHERE}),

    CLASS("Drawable", OSGB_IGNORED, {"Object", .before = 154}, {"Node", .since = 154},
          {"?o", OSGB_STATE, .before = 156},
          {"?{48", OSGB_INITIAL_BOX}, {"?o"}, {"?o"}, {"3"}, /* Callback, shape, display lists. */
          {"Callbacks", .before = 156}, {"Callbacks", .before = 156},
          {"4", OSGB_MASK, .since = 142}, {"1", .since = 145}),
    CLASS("InlineGeometry", OSGB_IGNORED, {"(p)", OSGB_PRIMITIVES},
          {"?g", OSGB_POSITIONS}, {"?g", OSGB_NORMALS}, {"?g", OSGB_COLORS},
          {"?g"}, {"?g"}, /* Second colors, fog. */
          {"?[g]", OSGB_UVS}, {"?[g]"}, {"1"}),
    CLASS("ObjectGeometry", OSGB_IGNORED, {"(o)", OSGB_PRIMITIVES},
          {"?o", OSGB_POSITIONS}, {"?o", OSGB_NORMALS}, {"?o", OSGB_COLORS},
          {"?o"}, {"?o"},
          {"(o)", OSGB_UVS}, {"(o)"}),
    CLASS("Geometry", OSGB_GEOMETRY, {"Drawable"},
          {"InlineGeometry", .before = 112}, {"ObjectGeometry", .since = 112}),

    CLASS("PrimitiveSet", OSGB_IGNORED, {"BufferData"}, {"_4 4", OSGB_MODE}),
    CLASS("DrawArrays", OSGB_IGNORED, {"PrimitiveSet"}, {"4", OSGB_FIRST}, {"4", OSGB_LENGTHS}),
    CLASS("DrawArrayLengths", OSGB_IGNORED, {"PrimitiveSet"},
          {"4", OSGB_FIRST}, {"(4)", OSGB_LENGTHS}),
    CLASS("MultiDrawArrays", OSGB_IGNORED, {"PrimitiveSet"},
          {"(4)", OSGB_FIRST}, {"(4)", OSGB_LENGTHS}),
    ELEMENTS("UByte", 'B'), ELEMENTS("UShort", 'H'), ELEMENTS("UInt", 'I'),
    CLASS("BufferObject", OSGB_IGNORED, {"Object"}, {"9"}, {"4", .since = 201}),
    CLASS("VertexBufferObject", OSGB_IGNORED, {"BufferObject"}),
    CLASS("ElementBufferObject", OSGB_IGNORED, {"BufferObject"}),

    CLASS("StateSet", OSGB_IGNORED, {"Object"},
          {"?<8>", OSGB_MODES}, {"?<o 4>", OSGB_ATTRIBUTES},
          {"?[<8>]", OSGB_TEXTURE_MODES}, {"?[<o 4>]", OSGB_TEXTURE_ATTRIBUTES},
          {"?[o 4]"}, {"12 s 1"}, {"Callbacks"}, /* Uniforms, render bin. */
          {"?[s s 4]", .since = 151}),           /* Shader defines. */
    CLASS("StateAttribute", OSGB_IGNORED, {"Object"}, {"Callbacks"}),
    ATTRIBUTE("Material", OSGB_MATERIAL, {"4", OSGB_MODE},
              {"?33"}, {"?_1 16 _16", OSGB_DIFFUSE}, {"?33"}, {"?_1 16 _16", OSGB_EMISSION},
              {"?9"}),
    ATTRIBUTE("Texture2D", OSGB_TEXTURE, {"?4", OSGB_WRAP_S}, {"?4", OSGB_WRAP_T}, {"?4"},
              {"?4", OSGB_MIN_FILTER}, {"?4", OSGB_MAG_FILTER},
              {"48 ?4"}, {"?4"}, {"?4"}, {"13"},    /* Hints, border, formats, shadow. */
              {"?21", .since = 95, .before = 154},  /* Image unit. */
              {"?s", .since = 98}, {"12", .since = 155}, /* Swizzle, level limits. */
              {"?i", OSGB_IMAGE}, {"8"}),
    ATTRIBUTE("TexEnv", OSGB_TEXTURE_MODE, {"4 _16", OSGB_MODE}),
    ATTRIBUTE("TexMat", OSGB_TEXTURE_MATRIX, {"{128 _1", OSGB_MATRIX}),
    ATTRIBUTE("AlphaFunc", OSGB_ALPHA_TEST, {"4", OSGB_MODE}, {"4", OSGB_DATA}),
    ATTRIBUTE("CullFace", OSGB_CULLED_FACE, {"4", OSGB_MODE}),
    ATTRIBUTE("FrontFace", OSGB_FRONT_FACE, {"4", OSGB_MODE}),

    /* These change nothing here, but a file without block sizes needs their lengths. */
    ATTRIBUTE("BlendColor", OSGB_IGNORED, {"16"}),
    ATTRIBUTE("BlendFunc", OSGB_IGNORED, {"16"}),
    ATTRIBUTE("ColorMask", OSGB_IGNORED, {"4"}),
    ATTRIBUTE("Depth", OSGB_IGNORED, {"21"}),
    ATTRIBUTE("Light", OSGB_IGNORED, {"100"}),
    ATTRIBUTE("LightModel", OSGB_IGNORED, {"22"}),
    ATTRIBUTE("LineWidth", OSGB_IGNORED, {"4"}),
    ATTRIBUTE("Point", OSGB_IGNORED, {"28"}),
    ATTRIBUTE("PolygonMode", OSGB_IGNORED, {"?9"}),
    ATTRIBUTE("PolygonOffset", OSGB_IGNORED, {"8"}),
    ATTRIBUTE("ShadeModel", OSGB_IGNORED, {"4"}),
    CLASS("Uniform", OSGB_IGNORED, {"Object"}, {"8 ??a"}, {"Callbacks"}),
    CLASS("EllipsoidModel", OSGB_IGNORED, {"Object"}, {"16"}),
    CLASS("DefaultUserDataContainer", OSGB_IGNORED, {"Object"}, {"?{o"}, {"?[s]"}, {"?[o]"}),
    USER_VALUE("Bool", "1"), USER_VALUE("Char", "1"), USER_VALUE("UChar", "1"),
    USER_VALUE("Short", "2"), USER_VALUE("UShort", "2"), USER_VALUE("Int", "4"),
    USER_VALUE("UInt", "4"), USER_VALUE("Float", "4"), USER_VALUE("Double", "8"),
    USER_VALUE("String", "s"), USER_VALUE("Vec2f", "8"), USER_VALUE("Vec3f", "12"),
    USER_VALUE("Vec4f", "16"), USER_VALUE("Vec2d", "16"), USER_VALUE("Vec3d", "24"),
    USER_VALUE("Vec4d", "32"), USER_VALUE("Plane", "32"), USER_VALUE("Quat", "32"),
    USER_VALUE("Matrixf", "{128"), USER_VALUE("Matrixd", "{128"),
};

#define ARRAY(name, scalar, components) {name "Array", array, OSGB_IGNORED, scalar, components}
#define VECTORS(suffix, scalar) \
    ARRAY("Vec2" suffix, scalar, 2), ARRAY("Vec3" suffix, scalar, 3), ARRAY("Vec4" suffix, scalar, 4)

/* In the order of their type numbers. */
static const ofly_osgb_class arrays[] = {
    ARRAY("Byte", 'b', 1), ARRAY("UByte", 'B', 1), ARRAY("Short", 'h', 1), ARRAY("UShort", 'H', 1),
    ARRAY("Int", 'i', 1), ARRAY("UInt", 'I', 1), ARRAY("Float", 'f', 1), ARRAY("Double", 'd', 1),
    VECTORS("b", 'b'), ARRAY("Vec4ub", 'B', 4), VECTORS("s", 'h'), VECTORS("", 'f'),
    VECTORS("d", 'd'), ARRAY("Vec2ub", 'B', 2), ARRAY("Vec3ub", 'B', 3), VECTORS("us", 'H'),
    VECTORS("i", 'i'), VECTORS("ui", 'I'),
};
/* clang-format on */

static const ofly_osgb_class *find(const ofly_osgb_class *table, size_t count, const char *name,
                                   size_t length)
{
    for (const ofly_osgb_class *entry = table; length && entry < table + count; entry++)
        if (entry->name[0] == name[0] && strlen(entry->name) == length &&
            memcmp(entry->name, name, length) == 0)
            return entry;
    return NULL;
}

const ofly_osgb_class *ofly_osgb_class_named(const char *name, size_t length)
{
    const ofly_osgb_class *found = find(classes, G_N_ELEMENTS(classes), name, length);
    return found ? found : find(arrays, G_N_ELEMENTS(arrays), name, length);
}

const ofly_osgb_class *ofly_osgb_array_class(uint32_t type)
{
    return type < G_N_ELEMENTS(arrays) ? &arrays[type] : NULL;
}
