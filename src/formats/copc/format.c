/* Cloud Optimized Point Cloud 1.0 (copc.io): a LAZ file with a chunk for each node. */
#include "formats/format.h"

#include <xxhash.h>

#include "base/cursor.h"
#include "formats/inplace/index.h"
#include "formats/las/crs.h"
#include "formats/las/fields.h"
#include "formats/las/las.h"
#include "formats/las/laz.h"

enum { FIRST_VLR_USER = OFLY_LAS_HEADER_1_4 + 2, INFO_ID = 1 };

typedef struct {
    ofly_index index;
    ofly_input *input;
    ofly_laz_codec codec;
} copc;

static bool read_page(ofly_index *index, const ofly_entry *page, GArray *entries,
                      uint64_t *transfer_bytes, GError **error)
{
    g_autoptr(GBytes) bytes =
        ofly_input_read_bytes(((copc *)index)->input, page->offset, page->size, error);
    if (!bytes) return false;
    ofly_cursor in = {.data = g_bytes_get_data(bytes, NULL), .size = page->size};
    while (in.pos < in.size) {
        ofly_entry entry = {.cell.depth = ofly_cursor_u32(&in)};
        for (int a = 0; a < 3; a++) entry.cell.at[a] = ofly_cursor_u32(&in);
        entry.offset = ofly_cursor_u64(&in);
        entry.size = ofly_cursor_u32(&in);
        int32_t points = ofly_cursor_i32(&in);
        if (in.failed || points < -1)
            return ofly_fail(error, "%s: corrupt hierarchy at byte %" G_GUINT64_FORMAT, index->name,
                             page->offset);
        entry.is_page = points == -1;
        entry.points = MAX(points, 0);
        g_array_append_val(entries, entry);
    }
    *transfer_bytes = page->size;
    return true;
}

static bool read_node(ofly_index *index, const ofly_entry *node, const ofly_columns *only,
                      ofly_node_data *data, GError **error)
{
    const copc *self = (copc *)index;
    ofly_laz_chunk chunk = {node->offset, node->size, node->points};
    return ofly_laz_decode(&self->codec, self->input, chunk, only, data->records, error);
}

static void free_copc(ofly_index *index)
{
    ofly_input_free(((copc *)index)->input);
    g_free(index);
}

static bool read_info(ofly_index *index, const ofly_las_frame *frame, GError **error)
{
    ofly_las_vlr info = {0};
    ofly_las_next_vlr(frame, "copc", INFO_ID, &info);
    ofly_cursor in = {.data = info.data, .size = info.size};
    ofly_vec center;
    for (int a = 0; a < 3; a++) center.axis[a] = ofly_cursor_f64(&in);
    index->cube = ofly_box_around(center, ofly_cursor_f64(&in));
    index->spacing = ofly_cursor_f64(&in);
    index->root_page.is_page = true;
    index->root_page.offset = ofly_cursor_u64(&in);
    index->root_page.size = ofly_cursor_u64(&in);
    return !in.failed || ofly_fail(error, "the COPC record is cut short");
}

static bool open_index(copc *self, GError **error)
{
    ofly_index *index = &self->index;
    g_auto(ofly_las_frame) frame = {0};
    self->input = ofly_input_open(index->name, error);
    if (!self->input || !ofly_las_frame_read(&frame, self->input, error)) return false;
    index->fingerprint = XXH3_64bits_withSeed(frame.head->data, frame.head->len,
                                              XXH3_64bits(frame.tail->data, frame.tail->len));
    index->claimed = ofly_las_frame_bounds(&frame);
    index->points = frame.points;
    index->crs = ofly_las_crs(&frame, &index->geographic);
    return (ofly_laz_available(error) && read_info(index, &frame, error) &&
            ofly_las_layout(&frame, &index->layout, error) &&
            ofly_laz_unmark(&frame, &self->codec, error) && ofly_index_check(index, error)) ||
           ofly_fail_in(error, index->name);
}

static ofly_source *open_tree(const char *path, GError **error)
{
    copc *self = g_new0(copc, 1);
    g_autoptr(ofly_index) index = &self->index;
    *index = (ofly_index){read_page, read_node, free_copc, "copc", .name = g_strdup(path)};
    return open_index(self, error) ? ofly_index_to_source(g_steal_pointer(&index), error) : NULL;
}

static bool open_parts(const char *path, ofly_cloud *cloud, ofly_workers *workers G_GNUC_UNUSED,
                       GError **error)
{
    return ofly_las_add_part(path, "copc", cloud, error);
}

/* A tool that rewrites the points may carry the COPC record along, though it is void by then. Such
 * a file is no longer compressed, or has chunks of one size. */
static ofly_claim claim(const ofly_probe *probe)
{
    if (probe->head_size < FIRST_VLR_USER + sizeof "copc" || memcmp(probe->head, "LASF", 4) != 0 ||
        memcmp(probe->head + FIRST_VLR_USER, "copc", sizeof "copc") != 0)
        return OFLY_CLAIM_NONE;
    g_autoptr(ofly_input) input = ofly_input_open(probe->path, NULL);
    g_auto(ofly_las_frame) frame = {0};
    g_auto(ofly_layout) layout = {0};
    ofly_laz_codec codec;
    bool is_copc = input && ofly_las_frame_read(&frame, input, NULL) &&
                   frame.header.format & OFLY_LAS_COMPRESSED &&
                   ofly_las_layout(&frame, &layout, NULL) &&
                   ofly_laz_unmark(&frame, &codec, NULL) && ofly_laz_chunks_vary(&codec);
    return is_copc ? OFLY_CLAIM_VARIANT : OFLY_CLAIM_NONE;
}

const ofly_format ofly_format_copc = {
    .claim = claim,
    .open_parts = open_parts,
    .open_tree = open_tree,
    .comes_in_tiles = true,
};
