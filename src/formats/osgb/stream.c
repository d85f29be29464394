#include "base/gzip.h"
#include "formats/osgb/classes.h"

enum { HAS_DOMAINS = 1, HAS_SCHEMA = 2, HAS_BLOCK_SIZES = 4 };
enum { IMAGE_AS_PIXELS, IMAGE_AS_FILE };
enum { DRAW_ARRAYS = 50, DRAW_LENGTHS, DRAW_BYTES, DRAW_SHORTS, DRAW_INTS };
enum { MAX_OBJECTS = 1 << 23 };

typedef struct {
    ofly_osgb_file *file;
    ofly_cursor in;
    size_t size_bytes; /* Of a block size: 0, 4 or 8. */
    int depth;
    GHashTable *objects, *arrays; /* By id: arrays that are not objects have ids of their own. */
    GError *error;                /* If the cursor failed for a reason other than running out. */
} reader;

/* Where a field's values go. */
typedef struct {
    ofly_osgb_object *object;
    ofly_osgb_slot slot;
    bool in_list;
    uint32_t index;
} target;

G_GNUC_PRINTF(2, 3) static void *fail(reader *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!r->in.failed) r->error = g_error_new_valist(OFLY_ERROR, 0, format, arguments);
    va_end(arguments);
    r->in.failed = true;
    return NULL;
}

static void free_object(void *object)
{
    g_free(((ofly_osgb_object *)object)->values);
    g_free(object);
}

static ofly_osgb_object *new_object(reader *r, const ofly_osgb_class *class)
{
    if (r->file->objects->len == MAX_OBJECTS) fail(r, "more than %d objects", MAX_OBJECTS);
    ofly_osgb_object *object = g_new0(ofly_osgb_object, 1);
    if (class) *object = (ofly_osgb_object){class->kind, class->scalar, class->components, 0, NULL};
    g_ptr_array_add(r->file->objects, object);
    return object;
}

static void keep(target to, ofly_osgb_value value)
{
    if (to.slot == OSGB_DROPPED) return;
    ofly_osgb_object *object = to.object;
    uint32_t count = object->value_count++;
    if (!(count & (count - 1)))
        object->values = g_renew(ofly_osgb_value, object->values, MAX(2 * count, 1));
    value.slot = to.slot;
    value.index = to.index;
    object->values[count] = value;
}

static ofly_osgb_value take(reader *r, uint32_t count, size_t stride)
{
    return (ofly_osgb_value){.count = count, .bytes = ofly_cursor_take(&r->in, count, stride)};
}

static ofly_osgb_value read_string(reader *r)
{
    return take(r, ofly_cursor_u32(&r->in), 1);
}

static bool is_text(ofly_osgb_value value, const char *text)
{
    return value.bytes && value.count == strlen(text) && !memcmp(value.bytes, text, value.count);
}

/* Returns where the block ends; 0 if the file does not say. */
static size_t read_block_size(reader *r)
{
    size_t start = r->in.pos;
    if (!r->size_bytes) return 0;
    uint64_t size = r->size_bytes == 8 ? ofly_cursor_u64(&r->in) : ofly_cursor_u32(&r->in);
    r->in.failed |= size < r->size_bytes || size > r->in.size - start;
    return start + size;
}

static void read_layout(reader *r, const char *layout, target to);

static void read_into(reader *r, ofly_osgb_object *object, ofly_osgb_slot slot, const char *layout)
{
    read_layout(r, layout, (target){.object = object, .slot = slot});
}

static void read_fields(reader *r, ofly_osgb_object *object, const ofly_osgb_class *class)
{
    uint32_t version = r->file->version;
    for (const ofly_osgb_field *field = class->fields; field->layout && !r->in.failed; field++) {
        if (version < field->since || (field->before && version >= field->before)) continue;
        if (g_ascii_isupper(field->layout[0]))
            read_fields(r, object, ofly_osgb_class_named(field->layout, strlen(field->layout)));
        else
            read_into(r, object, field->slot, field->layout);
    }
}

/* An unknown node passes for harmless unless its name or what it holds suggests otherwise. */
static bool may_draw(char role, const uint8_t *bytes, size_t size)
{
    static const char *const signs[] = {"osg::Geo",      "osg::PagedLOD", "osg::ProxyNode",
                                        "Drawable",      "osgText::",     "osgTerrain::",
                                        "osgSim::Light", "Array",         "osgVolume::"};
    for (size_t i = 0; role == 'n' && i < G_N_ELEMENTS(signs); i++)
        if (memmem(bytes, size, signs[i], strlen(signs[i]))) return true;
    return role == 'd';
}

static const ofly_osgb_object *read_object(reader *r, char role)
{
    ofly_osgb_value name = read_string(r);
    if (is_text(name, "NULL")) return NULL;
    size_t end = read_block_size(r);
    void *id = GUINT_TO_POINTER(ofly_cursor_u32(&r->in));
    if (r->in.failed) return NULL;

    const char *text = (const char *)name.bytes;
    const ofly_osgb_class *class = name.count > 5 && memcmp(text, "osg::", 5) == 0
                                       ? ofly_osgb_class_named(text + 5, name.count - 5)
                                       : NULL;
    ofly_osgb_object *object = g_hash_table_lookup(r->objects, id);
    if (!object && !class) {
        if (!end || may_draw(role, name.bytes, r->in.data + end - name.bytes)) {
            g_autofree char *shown = g_utf8_make_valid(text, MIN(name.count, 80));
            return fail(r, "the class \"%s\" is not supported, and %s", shown,
                        end ? "may draw something" : "the file has no block sizes to skip it by");
        }
    } else if (!object) {
        if (end == r->in.pos)
            return fail(r, "an osg::%s is shared with a class that is not supported", class->name);
        if (++r->depth > OSGB_MAX_NESTING)
            return fail(r, "objects nest deeper than %d", OSGB_MAX_NESTING);
        g_hash_table_insert(r->objects, id, object = new_object(r, class));
        read_fields(r, object, class);
        r->depth--;
    }
    if (end && r->in.pos > end) fail(r, "an object overruns its block at byte %zu", end);
    if (end && !r->in.failed) r->in.pos = end;
    return object;
}

static const ofly_osgb_object *read_image(reader *r)
{
    if (r->file->version >= 95) read_string(r); /* Its class. */
    void *id = GUINT_TO_POINTER(ofly_cursor_u32(&r->in));
    ofly_osgb_object *image = g_hash_table_lookup(r->objects, id);
    if (image) return image;
    g_hash_table_insert(r->objects, id, image = new_object(r, NULL));
    /* The hint after the name is often wrong: survey tiles say "external" and embed a JPEG. */
    read_into(r, image, OSGB_FILES, "s _4");
    uint32_t storage = ofly_cursor_u32(&r->in);
    if (storage == IMAGE_AS_PIXELS) read_into(r, image, OSGB_PIXEL_LAYOUT, "36");
    if (storage <= IMAGE_AS_FILE) read_into(r, image, OSGB_DATA, "s");
    if (storage == IMAGE_AS_PIXELS) read_into(r, image, OSGB_DROPPED, "(4)"); /* Mipmap offsets. */
    read_fields(r, image, ofly_osgb_class_named("Object", strlen("Object")));
    return image;
}

static const ofly_osgb_object *read_inline_array(reader *r)
{
    void *id = GUINT_TO_POINTER(ofly_cursor_u32(&r->in));
    ofly_osgb_object *array = g_hash_table_lookup(r->arrays, id);
    if (array) return array;
    uint32_t type = ofly_cursor_u32(&r->in);
    if (!ofly_osgb_array_class(type)) return fail(r, "unknown array type %u", type);
    g_hash_table_insert(r->arrays, id, array = new_object(r, ofly_osgb_array_class(type)));
    read_into(r, array, OSGB_DATA, "V");
    return array;
}

static const ofly_osgb_object *read_bound_array(reader *r)
{
    ofly_osgb_object *bound = new_object(r, NULL);
    read_into(r, bound, OSGB_ARRAY, "{?a");
    read_into(r, bound, OSGB_LOOKUP, "?a");
    read_into(r, bound, OSGB_BINDING, "4 _4");
    return bound;
}

static const ofly_osgb_object *read_inline_primitives(reader *r)
{
    uint32_t type = ofly_cursor_u32(&r->in);
    if (type < DRAW_ARRAYS || type > DRAW_INTS) return fail(r, "unknown primitive set %u", type);
    ofly_osgb_object *set = new_object(r, NULL);
    read_into(r, set, OSGB_MODE, r->file->version > 96 ? "4 _4" : "4");
    if (type >= DRAW_BYTES) {
        set->scalar = "BHI"[type - DRAW_BYTES];
        set->components = 1;
        read_into(r, set, OSGB_DATA, "V");
    } else {
        read_into(r, set, OSGB_FIRST, "4");
        read_into(r, set, OSGB_LENGTHS, type == DRAW_ARRAYS ? "4" : "[4]");
    }
    return set;
}

/* `open` is at a list's bracket. Returns the one that closes it. */
static const char *read_list(reader *r, const char *open, target to)
{
    const char *close = open;
    for (int depth = 0; (depth += !!strchr("([<", *close) - !!strchr(")]>", *close));) close++;
    uint32_t count = ofly_cursor_u32(&r->in);
    if (*open == '[' || (*open == '<' && count)) read_block_size(r);

    char *after;
    size_t stride = strtoul(open + 1, &after, 10);
    if (after == close) keep(to, take(r, count, stride));
    for (uint32_t i = 0; after != close && i < count && !r->in.failed; i++)
        read_layout(r, open + 1, (target){to.object, to.slot, true, to.in_list ? to.index : i});
    return close;
}

static ofly_osgb_value read_item(reader *r, char op, const ofly_osgb_object *owner)
{
    switch (op) {
    case 's':
        return read_string(r);
    case 'i':
        return (ofly_osgb_value){.object = read_image(r)};
    case 'a':
        return (ofly_osgb_value){.object = read_inline_array(r)};
    case 'g':
        return (ofly_osgb_value){.object = read_bound_array(r)};
    case 'p':
        return (ofly_osgb_value){.object = read_inline_primitives(r)};
    case 'v':
    case 'V': {
        uint32_t count = ofly_cursor_u32(&r->in);
        if (op == 'V') read_block_size(r);
        g_assert(owner);
        return take(r, count, ofly_osgb_scalar_bytes(owner->scalar) * owner->components);
    }
    default:
        return (ofly_osgb_value){.object = read_object(r, op)};
    }
}

/* Reads to the end of `layout`, or of the list that it lies in. */
static void read_layout(reader *r, const char *layout, target to)
{
    for (const char *op = layout; !strchr(")]>", *op) && !r->in.failed; op++) {
        if (*op == '?') {
            if (!ofly_cursor_u8(&r->in)) return;
        } else if (*op == '{') {
            read_block_size(r);
        } else if (strchr("([<", *op)) {
            op = read_list(r, op, to);
        } else if (*op == '_' || g_ascii_isdigit(*op)) {
            char *after;
            ofly_osgb_value value = take(r, 1, strtoul(op + (*op == '_'), &after, 10));
            if (*op != '_') keep(to, value);
            op = after - 1;
        } else if (*op != ' ') {
            keep(to, read_item(r, *op, to.object));
        }
    }
}

static void use_bytes(reader *r, GBytes *bytes)
{
    g_bytes_unref(r->file->bytes);
    r->file->bytes = bytes;
    r->in = ofly_cursor_of(bytes);
}

/* What OpenSceneGraph calls zlib it writes as gzip, and reads as either. */
static void decompress(reader *r)
{
    GBytes *plain =
        ofly_gunzip(r->in.data + r->in.pos, r->in.size - r->in.pos, OSGB_MAX_BYTES, &r->error);
    if (plain) use_bytes(r, plain);
    r->in.failed = !plain;
}

static void *read_header(reader *r)
{
    ofly_osgb_value signature = take(r, OSGB_SIGNATURE_BYTES, 1);
    if (is_text(signature, "\x6c\x91\x0e\xa1\x1a\xfb\x45\x45"))
        return fail(r, "big-endian OSGB is not supported; rewrite it with osgconv");
    if (!is_text(signature, OSGB_SIGNATURE)) return fail(r, "not a binary OpenSceneGraph file");
    ofly_cursor_u32(&r->in); /* Scene, image or object. */
    uint32_t version = r->file->version = ofly_cursor_u32(&r->in), flags = ofly_cursor_u32(&r->in);
    if (version < OSGB_OLDEST || version > OSGB_NEWEST)
        return fail(r, "OSGB version %u is not supported, only %d to %d", version, OSGB_OLDEST,
                    OSGB_NEWEST);
    if (flags & HAS_BLOCK_SIZES) r->size_bytes = version > 148 ? 8 : 4;
    if (flags & HAS_DOMAINS) read_into(r, NULL, OSGB_DROPPED, "(s 4)");
    ofly_osgb_value compressor = read_string(r);
    if (is_text(compressor, "zlib"))
        decompress(r);
    else if (is_text(compressor, "null"))
        ofly_cursor_u32(&r->in); /* The size of the rest. */
    else if (!is_text(compressor, "0"))
        return fail(r, "compressed with something other than zlib");
    if (flags & HAS_SCHEMA) read_string(r); /* It lists the fields that the version implies. */
    return NULL;
}

ofly_osgb_file *ofly_osgb_parse(GBytes *bytes, GError **error)
{
    g_autoptr(ofly_osgb_file) file = g_new0(ofly_osgb_file, 1);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    file->objects = g_ptr_array_new_with_free_func(free_object);
    reader r = {.file = file, .objects = objects, .arrays = arrays};
    use_bytes(&r, g_bytes_ref(bytes));
    read_header(&r);
    file->root = read_object(&r, 'n');
    if (!r.in.failed) return g_steal_pointer(&file);
    if (!r.error) return ofly_fail_null(error, "cut short or damaged at byte %zu", r.in.pos);
    g_propagate_error(error, r.error);
    return NULL;
}

void ofly_osgb_file_free(ofly_osgb_file *file)
{
    g_bytes_unref(file->bytes);
    g_ptr_array_unref(file->objects);
    g_free(file);
}

const ofly_osgb_value *ofly_osgb_next(const ofly_osgb_object *object, ofly_osgb_slot slot,
                                      const ofly_osgb_value *previous)
{
    if (!object) return NULL;
    for (uint32_t i = previous ? previous - object->values + 1 : 0; i < object->value_count; i++)
        if (object->values[i].slot == slot) return &object->values[i];
    return NULL;
}
