#include "formats/tiles3d/metadata.h"

#include "io/asset.h"

enum { MAX_WIDTH = 12 };

static const char *const semantics[OFLY_TILE_SEMANTIC_COUNT] = {
    "TILE_BOUNDING_BOX",   "TILE_BOUNDING_REGION", "TILE_BOUNDING_SPHERE",
    "TILE_MINIMUM_HEIGHT", "TILE_MAXIMUM_HEIGHT",  "TILE_GEOMETRIC_ERROR"};

struct ofly_tile_property {
    const ofly_tile_property *next;
    const char *class, *name;
    ofly_tile_semantic semantic;
    size_t size; /* Of one number; 0 unless it is a float. */
    double offset[MAX_WIDTH], scale[MAX_WIDTH], no_data[MAX_WIDTH];
};

static int width_of(ofly_tile_semantic semantic)
{
    return semantic <= OFLY_TILE_SPHERE ? ofly_extent_size((ofly_extent_kind)semantic) : 1;
}

/* A number or a list of them. Leaves `values` alone unless it is as wide as the semantic. */
static bool read_values(const cJSON *json, ofly_tile_semantic semantic, double *values)
{
    bool is_list = cJSON_IsArray(json);
    if ((is_list ? cJSON_GetArraySize(json) : cJSON_IsNumber(json)) != width_of(semantic))
        return false;
    const cJSON *item = is_list ? json->child : json;
    for (int c = 0; c < width_of(semantic); c++, item = item->next)
        values[c] = cJSON_GetNumberValue(item);
    return true;
}

/* A table's column may have its own, in place of its class's. */
static void read_scaling(const cJSON *json, ofly_tile_property *property)
{
    read_values(cJSON_GetObjectItem(json, "offset"), property->semantic, property->offset);
    read_values(cJSON_GetObjectItem(json, "scale"), property->semantic, property->scale);
}

static void add_property(ofly_payload *payload, const char *class, const cJSON *json,
                         ofly_tile_semantic semantic, ofly_tile_schema *schema)
{
    const char *type = ofly_text_at(json, "componentType");
    ofly_tile_property property = {.next = schema->properties,
                                   .class = ofly_payload_copy_text(payload, class),
                                   .name = ofly_payload_copy_text(payload, json->string),
                                   .semantic = semantic,
                                   .size = g_str_equal(type, "FLOAT64")   ? 8
                                           : g_str_equal(type, "FLOAT32") ? 4
                                                                          : 0,
                                   .no_data = {NAN}};
    for (int c = 0; c < MAX_WIDTH; c++) property.scale[c] = 1;
    read_scaling(json, &property);
    read_values(cJSON_GetObjectItem(json, "noData"), semantic, property.no_data);
    schema->properties = ofly_payload_copy(payload, &property, sizeof property);
}

/* A class has each semantic at most once. */
static void add_classes(ofly_payload *payload, const cJSON *json, ofly_tile_schema *schema)
{
    for (const cJSON *class = ofly_first_in(json, "classes"); class; class = class->next) {
        for (ofly_tile_semantic s = 0; class->string && s < OFLY_TILE_SEMANTIC_COUNT; s++) {
            const cJSON *property = ofly_first_in(class, "properties");
            while (property && !g_str_equal(ofly_text_at(property, "semantic"), semantics[s]))
                property = property->next;
            if (property && property->string)
                add_property(payload, class->string, property, s, schema);
        }
    }
}

void ofly_tile_schema_add(ofly_payload *payload, const cJSON *tileset, const char *path,
                          ofly_tile_schema *schema)
{
    const cJSON *draft = ofly_json_extension(tileset, "3DTILES_metadata");
    const cJSON *owner = draft ? draft : tileset;
    add_classes(payload, cJSON_GetObjectItem(owner, "schema"), schema);
    const char *uri = ofly_text_at(owner, "schemaUri");
    if (!*uri) return;
    schema->base = path;
    schema->uri = ofly_payload_copy_text(payload, uri);
}

static bool add_schema_file(ofly_payload *payload, ofly_tile_schema *schema, GError **error)
{
    g_autofree char *path = ofly_asset_resolve(schema->base, schema->uri, error);
    g_autoptr(GBytes) bytes = path ? ofly_asset_read(path, &payload->transfer_bytes, error) : NULL;
    if (!bytes) return false;
    ofly_cursor in = ofly_cursor_of(bytes);
    g_autoptr(cJSON) json = ofly_json_parse(in.data, in.size, error);
    add_classes(payload, json, schema);
    return json || ofly_fail_in(error, ofly_asset_name(path));
}

/* Finds what `owner`, a table or a tile's metadata, holds for a semantic. */
static const cJSON *find(ofly_tile_schema schema, const cJSON *owner, ofly_tile_semantic semantic,
                         const ofly_tile_property **property)
{
    const char *class = ofly_text_at(owner, "class");
    for (*property = schema.properties; *property; *property = (*property)->next)
        if ((*property)->semantic == semantic && g_str_equal((*property)->class, class))
            return cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItem(owner, "properties"),
                                                    (*property)->name);
    return NULL;
}

/* Turns one tile's stored values into those that they stand for. */
static void decode(const ofly_tile_property *property, double *values)
{
    bool missing = true;
    for (int c = 0; c < width_of(property->semantic); c++) {
        missing &= property->size == 4 ? (float)values[c] == (float)property->no_data[c]
                                       : values[c] == property->no_data[c];
        values[c] = property->offset[c] + property->scale[c] * values[c];
    }
    if (missing) values[0] = NAN;
}

static const double *read_column(ofly_gltf_document *document, const cJSON *column,
                                 ofly_tile_property property, uint64_t count, GError **error)
{
    size_t width = width_of(property.semantic);
    ofly_cursor in;
    if (!ofly_gltf_view(document, cJSON_GetObjectItem(column, "values"), &in, NULL, error))
        return NULL;
    if (!property.size || count > in.size / property.size / width)
        return ofly_fail_null(error, "\"%s\" does not have floats for every tile", property.name);
    read_scaling(column, &property);
    double *values = ofly_payload_alloc(document->payload, (count * width + 1) * sizeof *values);
    for (uint64_t i = 0; i < count * width; i++)
        values[i] = property.size == 8 ? ofly_cursor_f64(&in) : ofly_cursor_f32(&in);
    for (uint64_t row = 0; row < count; row++) decode(&property, values + row * width);
    return values;
}

bool ofly_tile_overrides_read(ofly_gltf_document *document, ofly_tile_schema schema,
                              const cJSON *table, uint64_t count, ofly_tile_overrides *overrides,
                              GError **error)
{
    if (schema.uri && !add_schema_file(document->payload, &schema, error))
        return ofly_fail_in(error, "schemaUri");
    for (ofly_tile_semantic s = 0; s < OFLY_TILE_SEMANTIC_COUNT; s++) {
        const ofly_tile_property *property;
        const cJSON *column = find(schema, table, s, &property);
        if (column &&
            !(overrides->values[s] = read_column(document, column, *property, count, error)))
            return false;
    }
    return true;
}

void ofly_tile_overrides_apply(const ofly_tile_overrides *overrides, uint64_t row,
                               ofly_extent *extent, double *geometric_error)
{
    bool replaced = false;
    for (ofly_tile_semantic s = 0; s < OFLY_TILE_SEMANTIC_COUNT; s++) {
        if (!overrides->values[s]) continue;
        const double *values = overrides->values[s] + row * width_of(s);
        if (isnan(*values)) continue;
        if (s == OFLY_TILE_ERROR) {
            *geometric_error = *values;
        } else if (s > OFLY_TILE_SPHERE) {
            if (extent->kind == OFLY_EXTENT_REGION)
                extent->values[s == OFLY_TILE_MINIMUM_HEIGHT ? 4 : 5] = *values;
        } else if (!replaced) {
            extent->kind = (ofly_extent_kind)s;
            memcpy(extent->values, values, width_of(s) * sizeof *values);
            replaced = true;
        }
    }
}

void ofly_tile_metadata_apply(ofly_tile_schema schema, const cJSON *metadata, ofly_extent *extent,
                              double *geometric_error)
{
    double values[OFLY_TILE_SEMANTIC_COUNT][MAX_WIDTH];
    ofly_tile_overrides overrides = {0};
    for (ofly_tile_semantic s = 0; s < OFLY_TILE_SEMANTIC_COUNT; s++) {
        const ofly_tile_property *property;
        const cJSON *stored = find(schema, metadata, s, &property);
        if (!stored || !read_values(stored, s, values[s])) continue;
        decode(property, values[s]);
        overrides.values[s] = values[s];
    }
    ofly_tile_overrides_apply(&overrides, 0, extent, geometric_error);
}
