#include "formats/npc/file.h"

#include "base/cursor.h"

static bool fail_damaged(const ofly_npc_file *file, const char *what, GError **error)
{
    return ofly_fail(error, "%s: %s is damaged", ofly_input_name(file->input), what);
}

static bool is_box(ofly_box box)
{
    return ofly_is_finite(ofly_box_size(box)) && !ofly_box_is_empty(box);
}

static bool is_sound_header(const ofly_npc_header *h)
{
    const ofly_spread *spread = &h->spread;
    return h->grid >= 1 && h->grid <= OFLY_NPC_MAX_GRID && h->points && h->part_count &&
           h->points / OFLY_NPC_MAX_ROWS <= h->file_size / sizeof(ofly_npc_node) &&
           h->octree_offset <= h->file_size && h->columns <= OFLY_COLUMN_ALL && is_box(h->bounds) &&
           is_box(spread->core) && isfinite(spread->height[1] - spread->height[0]) &&
           isfinite(spread->intensity[1] - spread->intensity[0]) && ofly_is_finite(h->origin) &&
           isfinite(h->edge) && h->edge > 0 && ofly_is_finite(h->unit) && h->unit.x > 0 &&
           h->unit.y > 0 && h->unit.z > 0;
}

static bool read_header(ofly_npc_file *file, const char *path, GError **error)
{
    uint8_t bytes[OFLY_NPC_HEADER_SIZE] = {0};
    uint64_t size = ofly_input_size(file->input);
    ofly_npc_header *header = &file->header;
    if (!ofly_input_read(file->input, 0, bytes, MIN(size, sizeof bytes), error)) return false;
    memcpy(header, bytes, sizeof *header);
    if (memcmp(header->magic, OFLY_NPC_MAGIC, MIN(size, sizeof header->magic)) != 0)
        return ofly_fail(error, "%s: not an NPC file: its signature is wrong", path);
    if (size < sizeof bytes) return ofly_fail(error, "%s: cut short within its header", path);
    file->checksum = ofly_load_u64(bytes + OFLY_NPC_HEADER_CHECKSUM_AT);
    if (file->checksum != XXH3_64bits(bytes, OFLY_NPC_HEADER_CHECKSUM_AT))
        return fail_damaged(file, "the header", error);
    if (header->version != OFLY_NPC_VERSION)
        return ofly_fail(error, "%s: NPC version %u needs a newer octofly", path, header->version);
    if (size < header->file_size)
        return ofly_fail(error,
                         "%s: cut short at %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " bytes",
                         path, size, header->file_size);
    return is_sound_header(header) || fail_damaged(file, "the header", error);
}

static bool read_catalog(ofly_npc_file *file, const char *path, GError **error)
{
    const char *what = "the list of sources";
    g_autoptr(GBytes) catalog = ofly_npc_read_span(file, file->header.catalog, what, error);
    if (!catalog) return false;
    file->cloud = ofly_npc_catalog_parse(catalog, &file->header, path);
    if (!file->cloud) return fail_damaged(file, what, error);
    g_autofree double *color_peaks = g_new(double, file->header.part_count);
    for (uint32_t p = 0; p < file->header.part_count; p++)
        color_peaks[p] = ((ofly_npc_part *)ofly_cloud_part(file->cloud, p))->entry.color_peak;
    file->rows = ofly_npc_rows_new(file->cloud, color_peaks, file->header.points);
    return true;
}

ofly_npc_file *ofly_npc_file_open(const char *path, GError **error)
{
    g_autoptr(ofly_npc_file) file = g_new0(ofly_npc_file, 1);
    file->dot_order = ofly_npc_order_of_dots();
    file->input = ofly_input_open(path, error);
    bool ok = file->input && read_header(file, path, error) && read_catalog(file, path, error);
    return ok ? g_steal_pointer(&file) : NULL;
}

void ofly_npc_file_free(ofly_npc_file *file)
{
    if (!file) return;
    ofly_npc_order_clear(&file->dot_order);
    ofly_npc_rows_clear(&file->rows);
    ofly_cloud_free(file->cloud);
    ofly_input_free(file->input);
    g_free(file);
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t end)
{
    return offset <= end && size <= end - offset;
}

GBytes *ofly_npc_read_span(const ofly_npc_file *file, ofly_npc_span span, const char *what,
                           GError **error)
{
    uint64_t start = file->header.octree_offset;
    if (lies_within(span.offset, span.size, file->header.file_size - start)) {
        g_autoptr(GBytes) bytes =
            ofly_input_read_bytes(file->input, start + span.offset, span.size, error);
        if (!bytes) return NULL;
        if (XXH3_64bits(g_bytes_get_data(bytes, NULL), span.size) == span.checksum)
            return g_steal_pointer(&bytes);
    }
    fail_damaged(file, what, error);
    return NULL;
}

static uint64_t size_of_sections(const ofly_npc_node *node, int sections)
{
    uint64_t size = 0;
    for (int s = 0; s < sections; s++) size += node->sizes[s];
    return size;
}

static bool is_sound_node(const ofly_npc_file *file, const ofly_npc_node *node)
{
    /* Dots lie in different cells, so each takes a byte at least. */
    uint32_t most_points = node->child_count ? CLAMP(node->sizes[OFLY_NPC_POSITION],
                                                     OFLY_NPC_MAX_ROWS, OFLY_NPC_MAX_DOTS)
                                             : OFLY_NPC_MAX_ROWS;
    return is_box(node->bounds) && node->octant <= OFLY_NPC_SAME_CELL && node->points &&
           node->points <= MIN(most_points, file->header.points) &&
           lies_within(node->offset, size_of_sections(node, OFLY_NPC_SECTIONS),
                       file->header.octree_offset) &&
           (!node->page.size || node->child_count);
}

/* Each subtree has a stretch of the file to itself, so none is shared or contains itself. */
static bool leads_between(const ofly_npc_node *node, uint64_t floor, uint64_t ceiling)
{
    return !node->page.size ||
           (node->page.offset >= floor && lies_within(node->page.offset, node->page.size, ceiling));
}

GBytes *ofly_npc_read_page(const ofly_npc_file *file, ofly_npc_span span, uint32_t top_count,
                           uint64_t floor, GError **error)
{
    const char *what = "a page of the octree";
    g_autoptr(GBytes) page = ofly_npc_read_span(file, span, what, error);
    if (!page) return NULL;
    const ofly_npc_node *nodes = g_bytes_get_data(page, NULL);
    bool sound = span.size % sizeof *nodes == 0 && span.size / sizeof *nodes <= UINT32_MAX;
    uint64_t subtrees = 0;
    for (size_t i = 0; sound && i < span.size / sizeof *nodes; i++) {
        uint32_t children_here = nodes[i].page.size ? 0 : nodes[i].child_count;
        sound = children_here <= subtrees && is_sound_node(file, &nodes[i]) &&
                leads_between(&nodes[i], floor, span.offset);
        floor = ofly_npc_next_floor(&nodes[i], floor);
        subtrees = subtrees - children_here + 1;
    }
    if (sound && subtrees == top_count) return g_steal_pointer(&page);
    fail_damaged(file, what, error);
    return NULL;
}

ofly_npc_planes *ofly_npc_read_node(const ofly_npc_file *file, const ofly_npc_node *node,
                                    int sections, const char *name, GError **error)
{
    uint64_t size = size_of_sections(node, sections);
    g_autofree uint8_t *data = g_malloc(size + OFLY_NPC_BLOCK);
    memset(data + size, 0, OFLY_NPC_BLOCK);
    if (!ofly_input_read(file->input, node->offset, data, size, error)) return NULL;
    const ofly_npc_order *order = node->child_count ? &file->dot_order : &file->rows.order;
    ofly_npc_planes *planes = ofly_npc_planes_new(order, node, sections, g_steal_pointer(&data));
    if (planes) return planes;
    return ofly_fail_null(error, "%s: %s (at byte %" G_GUINT64_FORMAT ") is damaged",
                          ofly_input_name(file->input), name, node->offset);
}

bool ofly_npc_read_las(const ofly_npc_file *file, const ofly_npc_entry *entry, GBytes **head,
                       GBytes **tail, GError **error)
{
    if (!entry->is_las) return true;
    *head = ofly_npc_read_span(file, entry->las_head, "a source's LAS header", error);
    if (*head) *tail = ofly_npc_read_span(file, entry->las_tail, "a source's LAS trailer", error);
    return *head && *tail;
}
