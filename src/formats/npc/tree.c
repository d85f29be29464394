/* An NPC file as a source to draw. */
#include "formats/npc/file.h"
#include "formats/npc/npc.h"

enum { PATH_SIZE = 32 };

typedef struct {
    ofly_source source;
    ofly_npc_file *file;
} npc_tree;

/* Names a node's points or, with `is_page`, the page of its descendants. */
typedef struct {
    ofly_npc_node node;
    ofly_cube cell;
    uint64_t floor; /* See ofly_npc_read_page. */
    bool is_page;
    char name[PATH_SIZE]; /* "node r" and the octants that lead to it, as far as they fit. */
} npc_key;

typedef struct {
    const ofly_npc_header *header;
    ofly_payload *payload;
    const ofly_npc_node *next; /* Just past the next record; a page is read backward. */
    const uint64_t *next_floor;
    ofly_node *unused;
} unfolding;

static npc_key child_key(const npc_key *parent, const ofly_npc_node *node)
{
    npc_key key;
    memcpy(&key, parent, sizeof key);
    key.node = *node;
    key.cell = ofly_cube_child(parent->cell, node->octant);
    key.is_page = false;
    size_t length = strlen(key.name);
    if (length + 1 < sizeof key.name && node->octant != OFLY_NPC_SAME_CELL)
        key.name[length] = (char)('0' + node->octant);
    return key;
}

static ofly_node describe(const ofly_npc_header *header, const npc_key *key)
{
    ofly_node node = {.bounds = key->node.bounds,
                      .edge = key->cell.edge,
                      .error = key->cell.edge / header->grid,
                      .refine = OFLY_REFINE_REPLACE,
                      .points = key->node.points};
    for (int a = 0; a < 3; a++)
        node.center.axis[a] = (key->cell.origin.axis[a] + node.edge / 2) / header->unit.axis[a];
    /* One point shows all there is of a heap of equal ones, and spares the budget. */
    if (node.points == 1 && key->node.child_count && ofly_box_longest_side(node.bounds) == 0)
        node.error *= 0x1p-20;
    return node;
}

/* Returns the children of `parent`, with all that the page holds below them. */
static ofly_node *unfold(unfolding *page, const npc_key *parent)
{
    if (parent->cell.level > OFLY_NPC_MAX_LEVEL) return NULL;
    ofly_node *children = page->unused;
    page->unused += parent->node.child_count;
    for (uint32_t i = parent->node.child_count; i-- > 0;) {
        npc_key key = child_key(parent, --page->next);
        key.floor = *--page->next_floor;
        ofly_node *node = &children[i];
        *node = describe(page->header, &key);
        node->content_from = ofly_payload_add_resource(page->payload, &key, sizeof key);
        if (key.node.page.size) {
            key.is_page = true;
            node->children_from = ofly_payload_add_resource(page->payload, &key, sizeof key);
        } else if (key.node.child_count) {
            node->child_count = key.node.child_count;
            node->children = unfold(page, &key);
            if (!node->children) return NULL;
        }
    }
    return children;
}

static bool load_page(const ofly_npc_file *file, const npc_key *key, ofly_payload *payload,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes =
        ofly_npc_read_page(file, key->node.page, key->node.child_count, key->floor, &cause);
    if (!bytes) return ofly_fail(error, "%s (at %s)", cause->message, key->name);
    const ofly_npc_node *records = g_bytes_get_data(bytes, NULL);
    size_t count = g_bytes_get_size(bytes) / sizeof *records;
    g_autofree uint64_t *floors = g_new0(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        floors[i] = i ? ofly_npc_next_floor(&records[i - 1], floors[i - 1]) : key->floor;
    unfolding page = {&file->header, payload, records + count, floors + count,
                      ofly_payload_add_nodes(payload, count)};
    payload->top = unfold(&page, key);
    payload->top_count = key->node.child_count;
    payload->transfer_bytes = g_bytes_get_size(bytes);
    return payload->top ||
           ofly_fail(error, "%s: the octree is too deep", ofly_input_name(file->input));
}

static void decode_dots(const ofly_npc_header *header, ofly_cube cell, const ofly_npc_dot *dots,
                        ofly_samples *strip)
{
    size_t count = strip->count;
    double step = cell.edge / (header->grid << ofly_npc_step_bits(header->grid));
    for (int a = 0; a < 3; a++) {
        double size = step / header->unit.axis[a], *values = strip->axis[a];
        double first = (cell.origin.axis[a] + step / 2) / header->unit.axis[a];
        for (size_t i = 0; i < count; i++) values[i] = first + dots[i].step[a] * size;
    }
    for (size_t i = 0; strip->rgb && i < count; i++)
        strip->rgb[i] = dots[i].rgb[0] | dots[i].rgb[1] << 8 | dots[i].rgb[2] << 16;
    for (size_t i = 0; strip->intensity && i < count; i++) strip->intensity[i] = dots[i].intensity;
    for (size_t i = 0; strip->classification && i < count; i++)
        strip->classification[i] = dots[i].classification;
}

/* Rounding may take a dot out of the bounds; and whatever a file holds, positions are finite. */
static void confine(ofly_samples *strip, ofly_box bounds)
{
    for (int a = 0; a < 3; a++) {
        double low = bounds.min.axis[a], high = bounds.max.axis[a], *values = strip->axis[a];
        for (size_t i = 0; i < strip->count; i++) values[i] = values[i] > low ? values[i] : low;
        for (size_t i = 0; i < strip->count; i++) values[i] = values[i] < high ? values[i] : high;
    }
}

static int sections_for(const ofly_payload *payload)
{
    if (!payload->style) return OFLY_NPC_SECTIONS;
    if (payload->columns & ~OFLY_COLUMN_RGB) return OFLY_NPC_SHADE + 1;
    return (payload->columns ? OFLY_NPC_COLOR : OFLY_NPC_POSITION) + 1;
}

static bool load_points(const ofly_npc_file *file, const npc_key *key, ofly_payload *payload,
                        GError **error)
{
    const ofly_npc_node *node = &key->node;
    int sections = sections_for(payload);
    g_autoptr(ofly_npc_planes) planes = ofly_npc_read_node(file, node, sections, key->name, error);
    if (!planes) return false;
    g_autoptr(ofly_samples) samples =
        ofly_samples_new(node->points, payload->columns & file->header.columns);
    g_autofree void *rows = g_malloc_n(OFLY_STRIP, file->rows.size);
    for (size_t first = 0; first < node->points; first += OFLY_STRIP) {
        ofly_samples strip =
            ofly_samples_slice(samples, first, MIN(OFLY_STRIP, node->points - first));
        ofly_npc_unpack(planes, first, strip.count, rows);
        if (node->child_count)
            decode_dots(&file->header, key->cell, rows, &strip);
        else
            ofly_npc_rows_decode(&file->rows, rows, &strip);
        confine(&strip, node->bounds);
    }
    for (int s = 0; s < sections; s++) payload->transfer_bytes += node->sizes[s];
    ofly_payload_add_points(payload, samples, (ofly_points_hints){key->cell.level, true});
    return true;
}

static bool check_las_headers(const ofly_npc_file *file, GError **error)
{
    for (uint32_t p = 0; p < file->header.part_count; p++) {
        ofly_npc_part *part = (ofly_npc_part *)ofly_cloud_part(file->cloud, p);
        g_autoptr(GBytes) head = NULL, tail = NULL;
        if (!ofly_npc_read_las(file, &part->entry, &head, &tail, error)) return false;
    }
    return true;
}

static bool load(ofly_source *source, const void *key, ofly_payload *payload, GError **error)
{
    const ofly_npc_file *file = ((npc_tree *)source)->file;
    const ofly_npc_header *header = &file->header;
    npc_key wanted = {.node = {.child_count = 1, .page = header->root_page},
                      .cell = {header->origin, header->edge, -1},
                      .is_page = true,
                      .name = "node r"};
    if (key) memcpy(&wanted, key, sizeof wanted);
    if (!key && !payload->style && !check_las_headers(file, error)) return false;
    return (wanted.is_page ? load_page : load_points)(file, &wanted, payload, error);
}

static void free_tree(ofly_source *source)
{
    ofly_npc_file_free(((npc_tree *)source)->file);
    g_free(source);
}

ofly_source *ofly_npc_open_tree(const char *path, GError **error)
{
    ofly_npc_file *file = ofly_npc_file_open(path, error);
    if (!file) return NULL;
    const ofly_npc_header *header = &file->header;
    const char *crs = NULL;
    for (uint32_t p = 0; !crs && p < header->part_count; p++)
        crs = ofly_cloud_part(file->cloud, p)->crs;
    npc_tree *tree = g_new(npc_tree, 1);
    tree->file = file;
    tree->source = (ofly_source){
        .load = load,
        .free = free_tree,
        .format = "npc",
        .name = g_strdup(path),
        .crs = g_strdup(crs),
        .attributes = ofly_cloud_attributes(file->cloud),
        .fingerprint = header->root_page.checksum, /* Covers every node, and no file name. */
        .points = header->points,
        .nodes = header->nodes,
        .depth = header->depth,
        .bounds = header->bounds,
        .spread = header->spread,
        .columns = header->columns,
        .geographic = header->geographic,
    };
    return &tree->source;
}
