#include "lod/globe.h"
#include "lod/resource.h"

void ofly_source_free(ofly_source *source)
{
    if (!source) return;
    g_autofree char *name = source->name;
    g_autofree char *crs = source->crs;
    g_auto(GStrv) attributes = source->attributes;
    g_auto(GStrv) credits = source->credits;
    g_auto(GStrv) logos = source->logos;
    g_autoptr(cJSON) details = source->details;
    g_free(source->warp);
    ofly_reuse_free(source->reuse);
    source->free(source);
}

static void move_to_camera_space(ofly_payload *payload, const ofly_style *style)
{
    ofly_vec unit = style->unit;
    for (unsigned r = 0; payload->node_runs && r < payload->node_runs->len; r++) {
        ofly_node_run run = g_array_index(payload->node_runs, ofly_node_run, r);
        for (ofly_node *node = run.nodes; node < run.nodes + run.count; node++) {
            if (style->warp) ofly_warp_node(style->warp, payload, node);
            node->bounds = ofly_box_mul(node->bounds, unit);
            node->center = ofly_mul(node->center, unit);
        }
    }
}

ofly_payload *ofly_source_load(ofly_source *source, const ofly_resource *resource,
                               const ofly_style *style, GError **error)
{
    if (!ofly_reuse_check(source->reuse, source->name, error)) return NULL;
    g_autoptr(ofly_payload) payload = ofly_payload_new(style);
    payload->place = resource ? resource->place : 0;
    payload->in_repeat = resource && resource->named_by->in_repeat;
    if (!source->load(source, resource ? resource->key : NULL, payload, error)) return NULL;
    if (payload->file) ofly_reuse_count(source->reuse, payload);
    if (style) move_to_camera_space(payload, style);
    return g_steal_pointer(&payload);
}
