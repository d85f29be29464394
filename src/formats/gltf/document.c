#include "formats/gltf/document.h"

#include <meshoptimizer.h>

#include "io/asset.h"

static const char *const table_names[OFLY_GLTF_TABLE_COUNT] = {
    "buffers",    "bufferViews", "accessors", "images", "samplers", "textures",
    "techniques", "materials",   "meshes",    "skins",  "nodes",    "scenes"};

static void clear_object(void *data)
{
    ofly_gltf_object *object = data;
    g_clear_pointer(&object->bytes, g_bytes_unref);
    g_clear_pointer(&object->uses, g_array_unref);
}

void ofly_gltf_index(ofly_gltf_document *document)
{
    for (int t = 0; t < OFLY_GLTF_TABLE_COUNT; t++) {
        const cJSON *list = cJSON_GetObjectItem(document->json, table_names[t]);
        GArray *objects = document->tables[t].objects =
            g_array_new(FALSE, FALSE, sizeof(ofly_gltf_object));
        g_array_set_clear_func(objects, clear_object);
        if (cJSON_IsObject(list))
            document->tables[t].names = g_hash_table_new(g_str_hash, g_str_equal);
        for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
            g_array_append_vals(objects, &(ofly_gltf_object){.json = item}, 1);
            if (item->string)
                g_hash_table_insert(document->tables[t].names, item->string,
                                    GUINT_TO_POINTER(objects->len));
        }
    }
}

void ofly_gltf_document_clear(ofly_gltf_document *document)
{
    for (int t = 0; t < OFLY_GLTF_TABLE_COUNT; t++) {
        g_clear_pointer(&document->tables[t].objects, g_array_unref);
        g_clear_pointer(&document->tables[t].names, g_hash_table_unref);
    }
    g_clear_pointer(&document->json, cJSON_Delete);
}

ofly_gltf_object *ofly_gltf_find(ofly_gltf_document *document, ofly_gltf_table table,
                                 const cJSON *id, GError **error)
{
    if (!id) return ofly_fail_null(error, "a reference to \"%s\" is missing", table_names[table]);
    GArray *objects = document->tables[table].objects;
    GHashTable *names = document->tables[table].names;
    double index = names && cJSON_IsString(id)
                       ? GPOINTER_TO_UINT(g_hash_table_lookup(names, id->valuestring)) - 1.0
                       : cJSON_GetNumberValue(id);
    if (index >= 0 && index < objects->len)
        return &g_array_index(objects, ofly_gltf_object, (size_t)index);
    g_autofree char *text = cJSON_PrintUnformatted(id);
    return ofly_fail_null(error, "\"%s\" has no entry %.80s", table_names[table], text);
}

GBytes *ofly_gltf_fetch(ofly_gltf_document *document, const char *uri, GError **error)
{
    g_autofree char *path = ofly_asset_resolve(document->path, uri, error);
    return path ? ofly_asset_read(path, &document->payload->transfer_bytes, error) : NULL;
}

/* The part of a buffer that `range` describes. */
static bool read_range(ofly_gltf_document *document, const cJSON *range, ofly_cursor *bytes,
                       GError **error)
{
    ofly_gltf_object *buffer =
        ofly_gltf_find(document, OFLY_GLTF_BUFFERS, cJSON_GetObjectItem(range, "buffer"), error);
    const char *uri = NULL;
    if (!buffer || !ofly_json_get_text(buffer->json, "uri", &uri, error)) return false;
    /* Version 1 knows its body by name, whatever URI it gives. */
    const char *name = buffer->json->string;
    bool internal = !uri || (name && g_str_has_suffix(name, "binary_glTF"));
    bool first = name || buffer->json == ofly_first_in(document->json, "buffers");
    if (internal && !(first && document->body.data))
        return ofly_fail(error, "a buffer has no \"uri\", and is not the file's binary chunk");
    if (!internal && !buffer->bytes && !(buffer->bytes = ofly_gltf_fetch(document, uri, error)))
        return false;
    ofly_cursor all = internal ? document->body : ofly_cursor_of(buffer->bytes);
    if (!ofly_json_get_size(range, "byteOffset", &all.pos, error)) return false;
    size_t size = all.size - MIN(all.pos, all.size);
    if (!ofly_json_get_size(range, "byteLength", &size, error)) return false;
    *bytes = (ofly_cursor){.data = ofly_cursor_take(&all, size, 1), .size = size};
    return !all.failed || ofly_fail(error, "a buffer view runs past the end of its buffer");
}

/* The library only asserts what is checked here. */
static bool run_meshopt(const char *mode, const char *filter, ofly_cursor in, size_t count,
                        size_t stride, void *out)
{
    bool narrow = stride == 2 || stride == 4;
    if (g_str_equal(mode, "TRIANGLES"))
        return narrow && count % 3 == 0 &&
               !meshopt_decodeIndexBuffer(out, count, stride, in.data, in.size);
    if (g_str_equal(mode, "INDICES"))
        return narrow && !meshopt_decodeIndexSequence(out, count, stride, in.data, in.size);
    if (!g_str_equal(mode, "ATTRIBUTES") || !stride || stride % 4 || stride > 256 ||
        meshopt_decodeVertexBuffer(out, count, stride, in.data, in.size))
        return false;
    if (g_str_equal(filter, "OCTAHEDRAL") && stride <= 8)
        meshopt_decodeFilterOct(out, count, stride);
    else if (g_str_equal(filter, "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(out, count, stride);
    else if (g_str_equal(filter, "EXPONENTIAL"))
        meshopt_decodeFilterExp(out, count, stride);
    else
        return g_str_equal(filter, "NONE");
    return true;
}

static GBytes *decode_meshopt(ofly_gltf_document *document, const cJSON *json, GError **error)
{
    ofly_cursor in;
    size_t count = 0, stride = 0;
    const char *mode = "", *filter = "NONE";
    if (!read_range(document, json, &in, error) ||
        !ofly_json_get_size(json, "count", &count, error) ||
        !ofly_json_get_size(json, "byteStride", &stride, error) ||
        !ofly_json_get_text(json, "mode", &mode, error) ||
        !ofly_json_get_text(json, "filter", &filter, error))
        return NULL;
    enum { BEST_RATIO = 64 }; /* Two bits for 16 bytes. */
    size_t size = count * stride;
    bool sound = size <= MIN(in.size * BEST_RATIO, OFLY_MAX_ASSET_BYTES);
    if (sound && !ofly_payload_reserve(document->payload, size, error)) return NULL;
    g_autofree void *out = sound ? g_malloc(size + 1) : NULL;
    if (!out || !run_meshopt(mode, filter, in, count, stride, out))
        return ofly_fail_null(error, "the meshopt data is damaged");
    return g_bytes_new_take(g_steal_pointer(&out), size);
}

bool ofly_gltf_view(ofly_gltf_document *document, const cJSON *id, ofly_cursor *bytes,
                    size_t *stride, GError **error)
{
    ofly_gltf_object *view = ofly_gltf_find(document, OFLY_GLTF_VIEWS, id, error);
    if (!view || (stride && !ofly_json_get_size(view->json, "byteStride", stride, error)))
        return false;
    const cJSON *meshopt = ofly_json_extension(view->json, "EXT_meshopt_compression");
    if (!meshopt) return read_range(document, view->json, bytes, error);
    if (!view->bytes && !(view->bytes = decode_meshopt(document, meshopt, error))) return false;
    *bytes = ofly_cursor_of(view->bytes);
    return true;
}

static bool read_type(const cJSON *json, ofly_elements *elements, GError **error)
{
    size_t type = 0;
    if (!ofly_json_get_size(json, "componentType", &type, error)) return false;
    elements->type = type;
    return (type >= OFLY_GL_BYTE && type <= OFLY_GL_FLOAT) ||
           ofly_fail(error, "unknown componentType %zu", type);
}

static bool bind(ofly_gltf_document *document, const cJSON *json, ofly_elements *elements,
                 GError **error)
{
    ofly_cursor bytes;
    size_t offset = 0;
    return ofly_gltf_view(document, cJSON_GetObjectItem(json, "bufferView"), &bytes,
                          &elements->stride, error) &&
           ofly_json_get_size(json, "byteStride", &elements->stride, error) &&
           ofly_json_get_size(json, "byteOffset", &offset, error) &&
           ofly_elements_bind(elements, bytes, offset, error);
}

/* A packed copy of `base`, or zeros if that has no data, with the sparse elements put in. */
static GBytes *make_dense(ofly_gltf_document *document, const cJSON *sparse, ofly_elements base,
                          GError **error)
{
    size_t size = ofly_element_size(&base);
    ofly_elements where = {.width = 1}, values = {.type = base.type, .width = base.width};
    const cJSON *indices = cJSON_GetObjectItem(sparse, "indices");
    if (!ofly_json_get_size(sparse, "count", &where.count, error)) return NULL;
    values.count = where.count;
    if (sparse && !(read_type(indices, &where, error) && bind(document, indices, &where, error) &&
                    bind(document, cJSON_GetObjectItem(sparse, "values"), &values, error)))
        return NULL;
    if (!ofly_payload_reserve(document->payload, base.count * size, error)) return NULL;
    g_autofree uint8_t *dense = g_malloc0(base.count * size + 1);
    for (size_t i = 0; base.data && i < base.count; i++)
        memcpy(dense + i * size, base.data + i * base.stride, size);
    g_autofree uint32_t *places = ofly_elements_indices(&where);
    for (size_t i = 0; places && values.data && i < where.count; i++) {
        if (places[i] >= base.count) return ofly_fail_null(error, "a sparse index is out of range");
        memcpy(dense + places[i] * size, values.data + i * values.stride, size);
    }
    return g_bytes_new_take(g_steal_pointer(&dense), base.count * size);
}

static bool read_accessor(ofly_gltf_document *document, ofly_gltf_object *accessor,
                          ofly_elements *elements, GError **error)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const cJSON *json = accessor->json, *sparse = cJSON_GetObjectItem(json, "sparse");
    const char *shape = "";
    *elements = (ofly_elements){.normalized = ofly_true_at(json, "normalized")};
    if (!read_type(json, elements, error) || !ofly_json_get_text(json, "type", &shape, error) ||
        !ofly_json_get_size(json, "count", &elements->count, error))
        return false;
    for (int i = 0; i < 4; i++)
        if (g_str_equal(shape, shapes[i])) elements->width = i + 1;
    if (g_str_equal(shape, "MAT4")) elements->width = 16;
    if (!elements->width) return ofly_fail(error, "type \"%s\" does not fit its use", shape);
    if (elements->count > OFLY_MAX_ELEMENTS)
        return ofly_fail(error, "more than %d elements", OFLY_MAX_ELEMENTS);

    bool stored = cJSON_HasObjectItem(json, "bufferView");
    if (stored && !bind(document, json, elements, error)) return false;
    if (stored && !sparse) return true;
    if (!accessor->bytes && !(accessor->bytes = make_dense(document, sparse, *elements, error)))
        return false;
    elements->stride = 0;
    return ofly_elements_bind(elements, ofly_cursor_of(accessor->bytes), 0, error);
}

bool ofly_gltf_accessor(ofly_gltf_document *document, const cJSON *id, ofly_elements *elements,
                        GError **error)
{
    ofly_gltf_object *accessor = ofly_gltf_find(document, OFLY_GLTF_ACCESSORS, id, error);
    return accessor &&
           (read_accessor(document, accessor, elements, error) || ofly_fail_in(error, "accessor"));
}
