/* An open NPC file. Any number of threads may read it at once. Errors name the file. */
#pragma once

#include "formats/npc/catalog.h"
#include "formats/npc/rows.h"
#include "io/input.h"

typedef struct {
    ofly_input *input;
    ofly_npc_header header;
    uint64_t checksum; /* The header's, which covers every other. */
    ofly_cloud *cloud; /* Of ofly_npc_part. */
    ofly_npc_rows rows;
    ofly_npc_order dot_order;
} ofly_npc_file;

ofly_npc_file *ofly_npc_file_open(const char *path, GError **error);
void ofly_npc_file_free(ofly_npc_file *file); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_npc_file, ofly_npc_file_free)

/* Reads and checks a span. `what` names it in an error. */
GBytes *ofly_npc_read_span(const ofly_npc_file *file, ofly_npc_span span, const char *what,
                           GError **error);

/* Returns the ofly_npc_node records of a page, checked to form `top_count` whole subtrees whose
 * further pages lie in order from `floor` on. */
GBytes *ofly_npc_read_page(const ofly_npc_file *file, ofly_npc_span span, uint32_t top_count,
                           uint64_t floor, GError **error);

/* The floor for the pages under the record after `node`, given that for those under `node`. */
static inline uint64_t ofly_npc_next_floor(const ofly_npc_node *node, uint64_t floor)
{
    return node->page.size ? node->page.offset + node->page.size : floor;
}

/* Reads the first `sections` of a node's data. `name` names the node in an error. */
ofly_npc_planes *ofly_npc_read_node(const ofly_npc_file *file, const ofly_npc_node *node,
                                    int sections, const char *name, GError **error);

/* Reads what surrounds a LAS source's records. Leaves both alone for any other source. */
bool ofly_npc_read_las(const ofly_npc_file *file, const ofly_npc_entry *entry, GBytes **head,
                       GBytes **tail, GError **error);
