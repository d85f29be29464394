#include "formats/inplace/index.h"

#include "base/expansion.h"
#include "formats/rows/fields.h"

ofly_index_cell ofly_index_cell_child(ofly_index_cell cell, int octant)
{
    cell.depth++;
    for (int a = 0; a < 3; a++) cell.at[a] = 2 * cell.at[a] + (octant >> a & 1);
    return cell;
}

char *ofly_index_cell_name(ofly_index_cell cell)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT
                           "-%" G_GUINT64_FORMAT,
                           cell.depth, cell.at[0], cell.at[1], cell.at[2]);
}

void ofly_index_free(ofly_index *index)
{
    if (!index) return;
    g_free(index->name);
    g_free(index->crs);
    ofly_layout_clear(&index->layout);
    g_mutex_clear(&index->lock);
    g_clear_pointer(&index->page_cells, g_hash_table_unref);
    index->free(index);
}

bool ofly_index_check(const ofly_index *index, GError **error)
{
    ofly_box cube = index->cube;
    if (ofly_box_is_empty(cube) || !isfinite(ofly_length(cube.min) + ofly_length(cube.max)))
        return ofly_fail(error, "the octree has no usable bounds");
    if (!(index->spacing >= 0 && isfinite(index->spacing)))
        return ofly_fail(error, "the octree has no usable point spacing");
    return ofly_layout_check(&index->layout, error);
}

/* Depth first: a cell comes just before those within it. */
static int compare_entries(const void *left, const void *right)
{
    const ofly_index_cell *a = &((const ofly_entry *)left)->cell,
                          *b = &((const ofly_entry *)right)->cell;
    uint64_t depth = MIN(a->depth, b->depth), widest = 0;
    int order = (a->depth > b->depth) - (a->depth < b->depth);
    for (int axis = 2; axis >= 0; axis--) {
        uint64_t p = a->at[axis] >> (a->depth - depth), q = b->at[axis] >> (b->depth - depth);
        if ((p ^ q) <= widest || ((p ^ q) ^ widest) < widest) continue; /* No higher bit. */
        widest = p ^ q;
        order = p > q ? 1 : -1;
    }
    return order;
}

static bool fail_at(const ofly_index *index, ofly_index_cell cell, const char *fault,
                    GError **error)
{
    g_autofree char *name = ofly_index_cell_name(cell);
    return ofly_fail(error, "%s: corrupt hierarchy: node %s %s", index->name, name, fault);
}

/* Where entries are placed by their order alone, pages that share a page would multiply. */
static bool claim_page(ofly_index *index, const ofly_entry *page, GError **error)
{
    if (!page->size) return true;
    g_mutex_lock(&index->lock);
    if (!index->page_cells)
        index->page_cells = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    ofly_entry *first = g_hash_table_lookup(index->page_cells, &page->offset);
    if (!first) {
        first = g_memdup2(page, sizeof *page);
        g_hash_table_insert(index->page_cells, &first->offset, first);
    }
    g_mutex_unlock(&index->lock);
    return compare_entries(first, page) == 0 ||
           fail_at(index, page->cell, "points to another node's page", error);
}

/* Potree keeps pages and points in different files. */
static int compare_spans(const void *left, const void *right)
{
    const ofly_entry *a = left, *b = right;
    if (a->is_page != b->is_page) return a->is_page - b->is_page;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Else a small file could have the same bytes read any number of times. */
static bool check_spans(const ofly_index *index, GArray *entries, GError **error)
{
    g_array_sort(entries, compare_spans);
    const ofly_entry *last = NULL;
    for (unsigned i = 0; i < entries->len; i++) {
        const ofly_entry *entry = &g_array_index(entries, ofly_entry, i);
        if (!entry->size || !(entry->is_page || entry->points)) continue;
        if (last && last->is_page == entry->is_page && entry->offset - last->offset < last->size)
            return fail_at(index, entry->cell,
                           entry->is_page ? "points to another node's page"
                                          : "points to another node's data",
                           error);
        last = entry;
    }
    return true;
}

static bool sort_and_check(const ofly_index *index, ofly_index_cell top, GArray *entries,
                           GError **error)
{
    const ofly_entry *all = (ofly_entry *)entries->data;
    for (unsigned i = 0; i < entries->len; i++) {
        ofly_index_cell cell = all[i].cell;
        if (cell.depth > OFLY_INDEX_MAX_DEPTH) return fail_at(index, cell, "is too deep", error);
        if (!ofly_index_cell_holds(top, cell))
            return fail_at(index, cell, "is out of place", error);
        if (all[i].is_page && cell.depth == top.depth)
            return fail_at(index, cell, "contains itself", error);
    }
    g_array_sort(entries, compare_entries);
    for (unsigned i = 1; i < entries->len; i++)
        if (ofly_index_cell_holds(all[i - 1].cell, all[i].cell) &&
            (all[i - 1].is_page || all[i - 1].cell.depth == all[i].cell.depth))
            return fail_at(index, all[i].cell, "is listed twice", error);
    return true;
}

GArray *ofly_index_read_page(ofly_index *index, const ofly_entry *page, uint64_t *transfer_bytes,
                             GError **error)
{
    if (page->size > OFLY_INDEX_MAX_PAGE_BYTES) {
        fail_at(index, page->cell, "has a page beyond the size limit", error);
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(ofly_entry));
    bool ok = claim_page(index, page, error) &&
              index->read_page(index, page, entries, transfer_bytes, error) &&
              check_spans(index, entries, error) &&
              sort_and_check(index, page->cell, entries, error);
    return ok ? g_steal_pointer(&entries) : NULL;
}

bool ofly_index_may_have_gaps(const ofly_index *index)
{
    bool floating = false;
    for (int a = 0; a < 3; a++)
        floating |= ofly_layout_find(&index->layout, OFLY_ROLE_X + a)->type >= OFLY_F32;
    return floating;
}

bool ofly_index_read_node(ofly_index *index, const ofly_entry *node, const ofly_columns *only,
                          ofly_node_data *data, GError **error)
{
    data->transfer_bytes = node->size;
    g_autoptr(GError) cause = NULL;
    if (!index->read_node(index, node, only, data, &cause)) {
        g_autofree char *name = ofly_index_cell_name(node->cell);
        return ofly_fail(error, "%s (node %s)", cause->message, name);
    }
    return data->own_layout.fields || !ofly_index_may_have_gaps(index) ||
           ofly_drop_gaps(&index->layout, OFLY_GAPS_ANY_NOT_FINITE, 0, data->records, error);
}

bool ofly_index_make_room(const ofly_index *index, const ofly_entry *node, GBytes *stored,
                          GByteArray *records, GError **error)
{
    if (node->points > OFLY_INDEX_MAX_NODE_BYTES / index->layout.record_size)
        return ofly_fail(error, "%s: a node is larger than the limit of %d MiB", index->name,
                         OFLY_INDEX_MAX_NODE_BYTES >> 20);
    uint64_t size = node->points * index->layout.record_size;
    if (!ofly_check_unpacked(g_bytes_get_size(stored), size, error))
        return ofly_fail_in(error, index->name);
    g_byte_array_set_size(records, size);
    return true;
}

static bool list_page(ofly_index *index, const ofly_entry *page, GArray *nodes, GError **error)
{
    uint64_t bytes;
    g_autoptr(GArray) entries = ofly_index_read_page(index, page, &bytes, error);
    for (unsigned i = 0; entries && i < entries->len; i++) {
        const ofly_entry *entry = &g_array_index(entries, ofly_entry, i);
        if (entry->is_page && !list_page(index, entry, nodes, error)) return false;
        if (!entry->is_page && entry->points) g_array_append_vals(nodes, entry, 1);
    }
    return entries;
}

GArray *ofly_index_list_nodes(ofly_index *index, GError **error)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(ofly_entry));
    return list_page(index, &index->root_page, nodes, error) ? g_steal_pointer(&nodes) : NULL;
}
