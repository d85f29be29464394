#include <string.h>

#include "base/expansion.h"
#include "base/random.h"
#include "lod/resource.h"

ofly_payload *ofly_payload_new(const ofly_style *style)
{
    ofly_payload *payload = g_new0(ofly_payload, 1);
    payload->style = style;
    payload->columns = style ? ofly_style_columns(style) : OFLY_COLUMN_ALL;
    payload->memory_bytes = sizeof *payload;
    return payload;
}

void ofly_payload_free(ofly_payload *payload)
{
    if (!payload) return;
    g_clear_pointer(&payload->node_runs, g_array_unref);
    g_clear_pointer(&payload->resources, g_ptr_array_unref);
    g_clear_pointer(&payload->contents, g_ptr_array_unref);
    g_clear_pointer(&payload->textures, g_ptr_array_unref);
    g_clear_pointer(&payload->allocations, g_ptr_array_unref);
    g_clear_error(&payload->flaw);
    g_free(payload);
}

bool ofly_payload_reserve(ofly_payload *payload, uint64_t bytes, GError **error)
{
    return ofly_check_expanded(payload->transfer_bytes, payload->reserved_bytes += bytes, error);
}

static void clear_run(void *run)
{
    g_free(((ofly_node_run *)run)->nodes);
}

ofly_node *ofly_payload_add_nodes(ofly_payload *payload, uint32_t count)
{
    if (!payload->node_runs) {
        payload->node_runs = g_array_new(FALSE, FALSE, sizeof(ofly_node_run));
        g_array_set_clear_func(payload->node_runs, clear_run);
    }
    ofly_node_run run = {g_new0(ofly_node, count), count};
    g_array_append_val(payload->node_runs, run);
    payload->memory_bytes += count * sizeof(ofly_node);
    return run.nodes;
}

static void free_resource(void *data)
{
    ofly_resource *resource = data;
    ofly_payload_free(resource->payload);
    g_clear_error(&resource->error);
    g_free(resource);
}

ofly_resource *ofly_payload_add_resource(ofly_payload *payload, const void *key, size_t key_size)
{
    if (!payload->resources) payload->resources = g_ptr_array_new_with_free_func(free_resource);
    ofly_resource *resource = g_malloc0(sizeof *resource + key_size);
    memcpy(resource->key, key, key_size);
    resource->named_by = payload;
    resource->place = ofly_random(payload->place, payload->resources->len);
    resource->link.data = resource->job_link.data = resource;
    g_ptr_array_add(payload->resources, resource);
    payload->memory_bytes += sizeof *resource + key_size;
    return resource;
}

void *ofly_payload_alloc(ofly_payload *payload, size_t size)
{
    if (!payload->allocations) payload->allocations = g_ptr_array_new_with_free_func(g_free);
    void *memory = g_malloc0(size);
    g_ptr_array_add(payload->allocations, memory);
    payload->memory_bytes += size;
    return memory;
}

ofly_content *ofly_payload_add_content(ofly_payload *payload)
{
    if (!payload->contents)
        payload->contents = g_ptr_array_new_with_free_func((GDestroyNotify)ofly_content_unref);
    ofly_content *content = ofly_content_new((ofly_points){0});
    ofly_tally nothing = ofly_tally_empty();
    if (!payload->style) content->tally = g_memdup2(&nothing, sizeof nothing);
    g_ptr_array_add(payload->contents, content);
    /* The constant stands for the allocator's and the arrays' own bytes. */
    payload->memory_bytes += 192 + sizeof *content;
    return content;
}

void ofly_content_add_points(ofly_payload *payload, ofly_content *content,
                             const ofly_samples *samples, ofly_points_hints hints)
{
    if (!payload->style) {
        ofly_tally tally = ofly_tally_of(samples);
        ofly_tally_add(content->tally, &tally);
        content->cost.points += samples->count;
        return;
    }
    ofly_points points = ofly_points_pack(samples, payload->style, hints);
    payload->memory_bytes += ofly_points_bytes(points.count);
    content->cost.points += points.count;
    if (content->points.count) {
        ofly_content *added = ofly_content_new(points);
        added->more_points = content->more_points;
        content->more_points = added;
    } else {
        content->points = points;
    }
}

void ofly_payload_add_points(ofly_payload *payload, const ofly_samples *samples,
                             ofly_points_hints hints)
{
    ofly_content_add_points(payload, ofly_payload_add_content(payload), samples, hints);
}

ofly_content *ofly_payload_content(const ofly_payload *payload, uint32_t index)
{
    return payload->contents && index < payload->contents->len ? payload->contents->pdata[index]
                                                               : NULL;
}

void *ofly_payload_copy(ofly_payload *payload, const void *data, size_t size)
{
    return memcpy(ofly_payload_alloc(payload, size), data, size);
}

const char *ofly_payload_copy_text(ofly_payload *payload, const char *text)
{
    return ofly_payload_copy(payload, text, strlen(text) + 1);
}
