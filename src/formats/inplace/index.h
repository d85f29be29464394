/* What COPC, EPT and Potree share: an octree whose nodes add points to their ancestors', listed in
 * pages. A format fills in an index, and gets a tree to draw and a part to read from it. */
#pragma once

#include "formats/cloud.h"
#include "lod/source.h"

enum {
    OFLY_INDEX_MAX_DEPTH = 62,
    OFLY_INDEX_MAX_PAGE_BYTES = 256 << 20,
    OFLY_INDEX_MAX_NODE_BYTES = 1 << 30,
};

/* One of the 2^depth cubed parts of the root's cube. */
typedef struct {
    uint64_t depth, at[3];
} ofly_index_cell;

/* Bit `a` of `octant` picks the upper half along axis `a`. */
ofly_index_cell ofly_index_cell_child(ofly_index_cell cell, int octant);
char *ofly_index_cell_name(ofly_index_cell cell); /* "2-1-0-3". The caller frees it. */

typedef struct {
    ofly_index_cell cell;
    bool is_page; /* Stands for the page that lists this cell and all that lie in it. */
    uint64_t points;
    uint64_t offset, size; /* Of the points or the page, where the format needs them. */
} ofly_entry;

/* What a read of a node yields. */
typedef struct {
    GByteArray *records;
    ofly_layout own_layout; /* Set if it may differ from the index's; the caller clears it. */
    uint64_t transfer_bytes;
} ofly_node_data;

typedef struct ofly_index ofly_index;

/* A format embeds this as the first member of its own zeroed struct. */
struct ofly_index {
    /* Many threads call these two at once, and their errors name the file. The first appends a
     * page's entries, unchecked. For `only`, see ofly_laz_decode. */
    bool (*read_page)(ofly_index *index, const ofly_entry *page, GArray *entries,
                      uint64_t *transfer_bytes, GError **error);
    bool (*read_node)(ofly_index *index, const ofly_entry *node, const ofly_columns *only,
                      ofly_node_data *data, GError **error);
    void (*free)(ofly_index *index); /* Frees what is the format's own, and the struct. */

    const char *format;
    char *name, *crs;
    bool geographic;
    ofly_layout layout;
    ofly_entry root_page;
    ofly_box cube;
    ofly_box claimed; /* The points' bounds, which may be wrong or empty. */
    double spacing;   /* Of the root's points. */
    uint64_t points;  /* As claimed, or OFLY_UNKNOWN. */
    uint64_t stamp;   /* As a part's. */
    uint64_t fingerprint;

    GMutex lock;
    GHashTable *page_cells; /* The cell that each offset of a page was first read for. */
};

void ofly_index_free(ofly_index *index); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_index, ofly_index_free)

/* Checks what the format filled in. */
bool ofly_index_check(const ofly_index *index, GError **error);

/* A page's entries, each before those within it. All lie in the page's cell, none twice, and
 * following the pages among them always comes to an end. */
GArray *ofly_index_read_page(ofly_index *index, const ofly_entry *page, uint64_t *transfer_bytes,
                             GError **error);

/* Whether a position can be other than finite. Reading a node drops such points. */
bool ofly_index_may_have_gaps(const ofly_index *index);

bool ofly_index_read_node(ofly_index *index, const ofly_entry *node, const ofly_columns *only,
                          ofly_node_data *data, GError **error);

/* Sizes `records` for a node's points, within the limits for what is `stored`. */
bool ofly_index_make_room(const ofly_index *index, const ofly_entry *node, GBytes *stored,
                          GByteArray *records, GError **error);

/* The entries of all nodes that have points. */
GArray *ofly_index_list_nodes(ofly_index *index, GError **error);

/* These take over `index`, and pass on its being NULL. A part needs all nodes in one layout. */
ofly_source *ofly_index_to_source(ofly_index *index, GError **error);
bool ofly_index_add_part(ofly_index *index, ofly_cloud *cloud, GError **error);

static inline bool ofly_index_cell_holds(ofly_index_cell outer, ofly_index_cell inner)
{
    bool holds = outer.depth <= inner.depth;
    for (int a = 0; holds && a < 3; a++)
        holds = inner.at[a] >> (inner.depth - outer.depth) == outer.at[a];
    return holds;
}
