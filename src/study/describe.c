#include "study/describe.h"

#include "base/json.h"
#include "formats/format.h"
#include "io/url.h"
#include "lod/content.h"
#include "lod/walk.h"
#include "scene/world.h"

static void add_count(cJSON *info, const char *key, uint64_t count)
{
    ofly_json_add_number(info, key, count == OFLY_UNKNOWN ? NAN : (double)count);
}

static void add_bounds(cJSON *info, ofly_box bounds)
{
    if (ofly_box_is_empty(bounds)) {
        cJSON_AddNullToObject(info, "min");
        cJSON_AddNullToObject(info, "max");
    } else {
        ofly_json_add_vec(info, "min", bounds.min);
        ofly_json_add_vec(info, "max", bounds.max);
    }
}

static void add_census(cJSON *info, const ofly_census *census)
{
    const ofly_tally *tally = &census->tally;
    add_count(info, "nodes", census->nodes);
    add_count(info, "depth", census->depth);
    add_count(info, "contents", census->contents);
    add_count(info, "points", tally->points);
    add_count(info, "triangles", tally->triangles);
    if (tally->vertices) add_count(info, "vertices", tally->vertices);
    add_bounds(info, tally->bounds);
    double mean[3];
    for (int a = 0; a < 3; a++) mean[a] = (double)(tally->sum[a] / MAX(tally->points, 1));
    cJSON_AddItemToObject(info, "mean",
                          tally->points ? ofly_json_new_numbers(mean, 3) : cJSON_CreateNull());
    add_count(info, "failed", census->failures->len);
}

static void add_description(cJSON *info, char **attributes, const char *crs, bool geographic)
{
    cJSON_AddItemToObject(info, "attributes", ofly_json_new_texts((const char *const *)attributes));
    if (crs) ofly_json_add_text(info, "crs", crs);
    cJSON_AddBoolToObject(info, "geographic", geographic);
}

ofly_cost ofly_stated_cost(const ofly_node *node)
{
    if (node->content_from) return (ofly_cost){node->points, node->triangles};
    return node->content ? node->content->cost : (ofly_cost){0};
}

static void add_tree_node(void *list, const ofly_node *node, int depth)
{
    cJSON *entry = ofly_json_append_object(list);
    add_count(entry, "depth", depth);
    if (node->name) ofly_json_add_text(entry, "name", node->name);
    ofly_cost cost = ofly_stated_cost(node);
    add_count(entry, "points", cost.points);
    if (cost.triangles) add_count(entry, "triangles", cost.triangles);
    add_bounds(entry, node->bounds);
}

static cJSON *describe_tree(ofly_source *source, const ofly_describe_desc *asked, GError **error)
{
    g_autoptr(cJSON) tree = cJSON_CreateArray();
    g_auto(ofly_census) census = ofly_census_empty();
    ofly_walk_desc walk = {.context = tree, .workers = asked->scan ? asked->workers : NULL};
    bool remote = walk.workers && ofly_is_url(source->name);
    g_autoptr(ofly_workers) patient =
        remote ? ofly_workers_new_patient(ofly_workers_count(asked->workers)) : NULL;
    if (patient) walk.workers = patient;
    if (asked->tree) walk.on_node = asked->on_node ?: add_tree_node;
    if ((asked->tree || asked->scan) && !ofly_walk(source, &walk, &census, error)) return NULL;

    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "format", source->format);
    if (asked->scan) {
        add_census(info, &census);
    } else {
        add_count(info, "nodes", asked->tree ? census.nodes : source->nodes);
        add_count(info, "depth", asked->tree ? census.depth : source->depth);
        add_count(info, "points", source->points);
        if (source->triangles) add_count(info, "triangles", source->triangles);
        add_bounds(info, source->bounds);
    }
    add_description(info, source->attributes, source->crs, source->geographic);
    const cJSON *detail;
    cJSON_ArrayForEach (detail, source->details)
        cJSON_AddItemToObject(info, detail->string, cJSON_Duplicate(detail, true));
    if (asked->tree && !asked->on_node) cJSON_AddItemToObject(info, "tree", g_steal_pointer(&tree));
    g_ptr_array_extend_and_steal(asked->failures, g_steal_pointer(&census.failures));
    return info;
}

static cJSON *describe_cloud(const ofly_cloud *cloud, const ofly_describe_desc *asked,
                             GError **error)
{
    const ofly_part *first = ofly_cloud_part(cloud, 0);
    bool exact = true;
    ofly_box claimed = ofly_box_empty();
    for (unsigned p = 0; p < cloud->parts->len; p++) {
        const ofly_part *part = ofly_cloud_part(cloud, p);
        exact &= part->points_exact;
        claimed = ofly_box_union(claimed, part->claimed);
    }
    /* A count that a header does not give takes one pass, and is what people run info for. */
    g_auto(ofly_census) census = ofly_census_empty();
    if ((asked->scan || !exact) && !ofly_cloud_scan(cloud, asked->workers, &census.tally, error))
        return NULL;
    if (!(exact ? ofly_cloud_points(cloud) : census.tally.points))
        return ofly_fail_null(error, "%s: the cloud has no points", cloud->name);

    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "format", ofly_cloud_format(cloud));
    add_count(info, "files", cloud->parts->len);
    if (asked->scan) {
        add_census(info, &census);
    } else {
        add_count(info, "nodes", 0);
        add_count(info, "depth", 0);
        add_count(info, "points", exact ? ofly_cloud_points(cloud) : census.tally.points);
        add_bounds(info, exact ? claimed : census.tally.bounds);
    }
    g_auto(GStrv) attributes = ofly_cloud_attributes(cloud);
    add_description(info, attributes, first->crs, first->geographic);
    return info;
}

static cJSON *describe_layer(const ofly_scene_layer *layer, const ofly_describe_desc *asked,
                             GError **error)
{
    const char *const *paths = (const char *const *)layer->paths;
    g_autoptr(ofly_source) source = NULL;
    if (asked->tree || !paths) {
        source = ofly_scene_layer_open(layer, asked->workers, error);
        if (!source) return NULL;
    } else if (!paths[1] && !ofly_open_tree(paths[0], &source, error)) {
        return NULL;
    }
    if (source) return describe_tree(source, asked, error);
    g_autoptr(ofly_cloud) cloud = ofly_open_cloud(paths, asked->workers, error);
    return cloud ? describe_cloud(cloud, asked, error) : NULL;
}

static ofly_vec vec_in(const cJSON *object, const char *key, ofly_vec otherwise)
{
    const cJSON *list = cJSON_GetObjectItem(object, key);
    for (int a = 0; cJSON_IsArray(list) && a < 3; a++)
        otherwise.axis[a] = cJSON_GetArrayItem(list, a)->valuedouble;
    return otherwise;
}

/* Gives a scene the totals of its layers. What one does not know, the scene does not either. */
static void add_totals(cJSON *info, const cJSON *layers, bool scanned)
{
    static const char *const sums[] = {"nodes", "points", "contents", "triangles", "failed"};
    for (size_t i = 0; i < (scanned ? G_N_ELEMENTS(sums) : 2); i++) {
        double total = 0;
        for (const cJSON *layer = layers->child; layer; layer = layer->next)
            total += ofly_number_at(layer, sums[i]);
        ofly_json_add_number(info, sums[i], total);
    }
    ofly_box bounds = ofly_box_empty();
    ofly_vec mean = {0};
    double depth = 0;
    for (const cJSON *layer = layers->child; layer; layer = layer->next) {
        bounds = ofly_box_union(
            bounds, (ofly_box){vec_in(layer, "min", bounds.min), vec_in(layer, "max", bounds.max)});
        double share = ofly_number_at(layer, "points") / ofly_number_at(info, "points");
        mean = ofly_add(mean, ofly_scale(vec_in(layer, "mean", (ofly_vec){0}), share));
        double own = ofly_number_at(layer, "depth");
        if (isnan(own) || own > depth) depth = own;
    }
    ofly_json_add_number(info, "depth", depth);
    add_bounds(info, bounds);
    if (scanned && ofly_number_at(info, "points") > 0)
        ofly_json_add_vec(info, "mean", mean);
    else if (scanned)
        cJSON_AddNullToObject(info, "mean");
}

/* Those of any layer, each once. */
static void add_all_attributes(cJSON *info, const cJSON *layers)
{
    cJSON *names = cJSON_AddArrayToObject(info, "attributes");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *layer = layers->child; layer; layer = layer->next)
        for (const cJSON *name = cJSON_GetObjectItem(layer, "attributes")->child; name;
             name = name->next)
            if (g_hash_table_add(seen, name->valuestring))
                cJSON_AddItemToArray(names, cJSON_Duplicate(name, false));
}

cJSON *ofly_describe(const char *path, const ofly_describe_desc *asked, GError **error)
{
    g_autoptr(ofly_scene) scene = ofly_scene_read(path, NULL, error);
    if (!scene) return NULL;
    if (!scene->from_file) return describe_layer(ofly_scene_layer_at(scene, 0), asked, error);
    g_autoptr(cJSON) layers = cJSON_CreateArray();
    for (unsigned i = 0; i < scene->layers->len; i++) {
        cJSON *layer = describe_layer(ofly_scene_layer_at(scene, i), asked, error);
        if (!layer) return NULL;
        cJSON_AddItemToArray(layers, layer);
    }
    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "format", "scene");
    add_totals(info, layers, asked->scan);
    add_all_attributes(info, layers);
    cJSON_AddItemToObject(info, "layers", g_steal_pointer(&layers));
    return info;
}
