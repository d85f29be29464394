#include "lod/resource.h"

ofly_content *ofly_node_content(const ofly_node *node)
{
    const ofly_resource *resource = node->content_from;
    if (!resource) return node->content;
    if (resource->residence != OFLY_RESIDENT) return NULL;
    return ofly_payload_content(resource->payload, node->content_index);
}

ofly_cost ofly_node_cost(const ofly_node *node)
{
    const ofly_resource *resource = node->content_from;
    ofly_cost cost = {node->points, node->triangles};
    bool indexed = resource && resource->residence != OFLY_FAILED;
    if (indexed && cost.points != OFLY_UNKNOWN && cost.triangles != OFLY_UNKNOWN) return cost;
    const ofly_content *content = ofly_node_content(node);
    ofly_cost loaded = content ? content->cost : (ofly_cost){0};
    if (!indexed || cost.points == OFLY_UNKNOWN) cost.points = loaded.points;
    if (!indexed || cost.triangles == OFLY_UNKNOWN) cost.triangles = loaded.triangles;
    return cost;
}
