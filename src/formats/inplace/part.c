/* An index as a stream of points, with a block for each node. */
#include "formats/inplace/index.h"

typedef struct {
    ofly_part part;
    ofly_index *index;
    GArray *nodes;
} index_part;

static bool read_block(ofly_part *part, uint64_t block, GByteArray *records, GError **error)
{
    index_part *self = (index_part *)part;
    return ofly_index_read_node(self->index, &g_array_index(self->nodes, ofly_entry, block), NULL,
                                &(ofly_node_data){.records = records}, error);
}

static void free_part(ofly_part *part)
{
    index_part *self = (index_part *)part;
    ofly_index_free(self->index);
    g_array_unref(self->nodes);
    g_free(self);
}

bool ofly_index_add_part(ofly_index *index, ofly_cloud *cloud, GError **error)
{
    GArray *nodes = index ? ofly_index_list_nodes(index, error) : NULL;
    if (!nodes) {
        ofly_index_free(index);
        return false;
    }
    ofly_part part = {.read = read_block,
                      .free = free_part,
                      .format = index->format,
                      .name = g_strdup(index->name),
                      .layout = ofly_layout_copy(&index->layout),
                      .blocks = nodes->len,
                      .points_exact = !ofly_index_may_have_gaps(index),
                      .claimed = index->claimed,
                      .stamp = index->stamp,
                      .crs = g_strdup(index->crs),
                      .geographic = index->geographic};
    for (unsigned i = 0; i < nodes->len; i++)
        part.points += g_array_index(nodes, ofly_entry, i).points;
    g_ptr_array_add(cloud->parts, g_memdup2(&(index_part){part, index, nodes}, sizeof(index_part)));
    return true;
}
