/* An NPC file as the parts that it was built from. The leaves are in spatial order, so the first
 * reads deal all rows out to their blocks in scratch space; a read then orders one block. */
#include <stdatomic.h>

#include "base/spill.h"
#include "formats/npc/file.h"
#include "formats/npc/npc.h"

enum { BLOCK_BYTES = 2 << 20, BATCH_BYTES = 1 << 20, RESIDENT_BYTES = 1 << 20 };

typedef struct {
    uint64_t first_ordinal;
    atomic_uint dealt;
} block_state;

struct ofly_npc_shuffle {
    char *path;
    uint64_t checksum;
    uint32_t block_bits;
    uint64_t block_count;
    block_state *blocks; /* One more than there are, to end the last. */
    uint64_t *first_block_of_part;

    GMutex lock;
    GCond idle;
    ofly_npc_file *file; /* Open from the first read on. */
    ofly_spill *spill;
    GArray *pending; /* Of ofly_npc_node: leaves, and nodes whose page is still unread. */
    int dealers;
    GError *error;
};

static void clear_shuffle(void *data)
{
    ofly_npc_shuffle *shuffle = data;
    g_free(shuffle->path);
    g_free(shuffle->blocks);
    g_free(shuffle->first_block_of_part);
    g_mutex_clear(&shuffle->lock);
    g_cond_clear(&shuffle->idle);
    ofly_npc_file_free(shuffle->file);
    ofly_spill_free(shuffle->spill);
    g_array_unref(shuffle->pending);
    g_clear_error(&shuffle->error);
}

static bool fail_ordinals(const ofly_npc_shuffle *shuffle, GError **error)
{
    return ofly_fail(error, "%s: the numbering of its points is damaged", shuffle->path);
}

static bool start(ofly_npc_shuffle *shuffle, GError **error)
{
    shuffle->file = ofly_npc_file_open(shuffle->path, error);
    if (!shuffle->file) return false;
    if (shuffle->file->checksum != shuffle->checksum)
        return ofly_fail(error, "%s: changed while it was being read", shuffle->path);
    g_autofree char *scratch = ofly_scratch_path("octofly-scratch");
    shuffle->spill = ofly_spill_new(RESIDENT_BYTES, scratch);
    ofly_npc_node above_root = {.child_count = 1, .page = shuffle->file->header.root_page};
    g_array_append_val(shuffle->pending, above_root);
    return true;
}

/* Moves about a batch of leaves out of `pending`, and counts their points. */
static bool take_leaves(ofly_npc_shuffle *shuffle, GArray *leaves, size_t *points, GError **error)
{
    GArray *pending = shuffle->pending;
    while (pending->len && *points * shuffle->file->rows.size < BATCH_BYTES) {
        ofly_npc_node node = g_array_index(pending, ofly_npc_node, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        if (!node.child_count) {
            g_array_append_val(leaves, node);
            *points += node.points;
        } else if (node.page.size) {
            /* It needs no floor: a leaf that is reached twice breaks the numbering. */
            g_autoptr(GBytes) page =
                ofly_npc_read_page(shuffle->file, node.page, node.child_count, 0, error);
            if (!page) return false;
            g_array_append_vals(pending, g_bytes_get_data(page, NULL),
                                g_bytes_get_size(page) / sizeof node);
        }
    }
    return true;
}

static bool unpack_leaves(const ofly_npc_file *file, GArray *leaves, uint8_t *rows, GError **error)
{
    for (unsigned i = 0; i < leaves->len; i++) {
        const ofly_npc_node *leaf = &g_array_index(leaves, ofly_npc_node, i);
        g_autoptr(ofly_npc_planes) planes =
            ofly_npc_read_node(file, leaf, OFLY_NPC_SECTIONS, "a leaf node", error);
        if (!planes) return false;
        ofly_npc_unpack(planes, 0, leaf->points, rows);
        rows += (size_t)leaf->points * file->rows.size;
    }
    return true;
}

/* The block count itself if the row's numbers are wrong. */
static uint64_t block_of(const ofly_npc_shuffle *shuffle, const uint8_t *row)
{
    const ofly_npc_rows *format = &shuffle->file->rows;
    uint64_t part = ofly_npc_row_number(row, format->part_at, format->part_size);
    if (part >= format->part_count) return shuffle->block_count;
    uint64_t first = shuffle->first_block_of_part[part];
    uint64_t index = ofly_npc_row_number(row, format->ordinal_at, format->ordinal_size) -
                     shuffle->blocks[first].first_ordinal;
    return first + MIN(index >> shuffle->block_bits, shuffle->block_count - first);
}

static bool store_rows(ofly_npc_shuffle *shuffle, uint64_t block, const uint8_t *rows, size_t count,
                       GError **error)
{
    block_state *state = &shuffle->blocks[block];
    uint64_t first = state->first_ordinal + atomic_fetch_add(&state->dealt, count);
    if (block == shuffle->block_count || first + count > state[1].first_ordinal)
        return fail_ordinals(shuffle, error);
    size_t size = shuffle->file->rows.size;
    return ofly_spill_write(shuffle->spill, first * size, rows, count * size, error);
}

static bool deal_leaves(ofly_npc_shuffle *shuffle, GArray *leaves, size_t count, GError **error)
{
    size_t size = shuffle->file->rows.size;
    g_autofree uint8_t *rows = g_malloc_n(2 * count + OFLY_NPC_BLOCK, size);
    uint8_t *sorted = rows + count * size;
    if (!unpack_leaves(shuffle->file, leaves, rows, error)) return false;
    g_autofree uint64_t *blocks = g_new(uint64_t, count);
    g_autofree uint32_t *ends = g_new0(uint32_t, shuffle->block_count + 2);
    for (size_t i = 0; i < count; i++) ends[(blocks[i] = block_of(shuffle, rows + i * size)) + 1]++;
    for (uint64_t b = 0; b < shuffle->block_count; b++) ends[b + 1] += ends[b];
    for (size_t i = 0; i < count; i++)
        ofly_npc_copy_row(sorted + ends[blocks[i]]++ * size, rows + i * size, size);
    for (uint64_t b = 0, first = 0; b <= shuffle->block_count; first = ends[b++])
        if (ends[b] > first &&
            !store_rows(shuffle, b, sorted + first * size, ends[b] - first, error))
            return false;
    return true;
}

/* Every thread that comes to read helps until all leaves are dealt. Holds the lock. */
static void help_to_deal(ofly_npc_shuffle *shuffle)
{
    while (!shuffle->error && shuffle->pending->len) {
        g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(ofly_npc_node));
        size_t points = 0;
        if (!take_leaves(shuffle, leaves, &points, &shuffle->error) || !points) continue;
        g_autoptr(GError) error = NULL;
        shuffle->dealers++;
        g_mutex_unlock(&shuffle->lock);
        deal_leaves(shuffle, leaves, points, &error);
        g_mutex_lock(&shuffle->lock);
        if (!shuffle->error) shuffle->error = g_steal_pointer(&error);
        if (--shuffle->dealers == 0) g_cond_broadcast(&shuffle->idle);
    }
    while (shuffle->dealers) g_cond_wait(&shuffle->idle, &shuffle->lock);
}

static bool prepare(ofly_npc_shuffle *shuffle, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shuffle->lock);
    if (!shuffle->file && !shuffle->error) start(shuffle, &shuffle->error);
    help_to_deal(shuffle);
    if (shuffle->error) g_propagate_error(error, g_error_copy(shuffle->error));
    return !shuffle->error;
}

static bool read_block(ofly_part *part, uint64_t block, GByteArray *records, GError **error)
{
    ofly_npc_shuffle *shuffle = ((ofly_npc_part *)part)->shuffle;
    if (!prepare(shuffle, error)) return false;
    const ofly_npc_rows *format = &shuffle->file->rows;
    const block_state *state = &shuffle->blocks[((ofly_npc_part *)part)->first_block + block];
    uint64_t first = state->first_ordinal, count = state[1].first_ordinal - first;
    if (state->dealt != count) return fail_ordinals(shuffle, error);
    g_autofree uint8_t *rows = g_malloc_n(count, format->size);
    g_autofree bool *seen = g_new0(bool, count);
    if (!ofly_spill_read(shuffle->spill, first * format->size, rows, count * format->size, error))
        return false;
    size_t size = part->layout.record_size;
    g_byte_array_set_size(records, count * size);
    for (const uint8_t *row = rows; row < rows + count * format->size; row += format->size) {
        uint64_t index = ofly_npc_row_number(row, format->ordinal_at, format->ordinal_size) - first;
        if (index >= count || seen[index]) return fail_ordinals(shuffle, error);
        seen[index] = true;
        ofly_npc_copy_row(records->data + index * size, row, size);
    }
    return true;
}

static void free_part(ofly_part *part)
{
    g_atomic_rc_box_release_full(((ofly_npc_part *)part)->shuffle, clear_shuffle);
    g_free(part);
}

/* Cuts the parts into blocks and makes them readable. */
static void share_shuffle(const ofly_npc_file *file, const char *path)
{
    uint32_t bits = g_bit_storage(BLOCK_BYTES / file->rows.size) - 1;
    uint32_t part_count = file->header.part_count;
    ofly_npc_shuffle *shuffle = g_atomic_rc_box_new0(ofly_npc_shuffle);
    shuffle->path = g_strdup(path);
    shuffle->checksum = file->checksum;
    shuffle->block_bits = bits;
    shuffle->blocks = g_new0(block_state, (file->header.points >> bits) + part_count + 1);
    shuffle->first_block_of_part = g_new(uint64_t, part_count);
    shuffle->pending = g_array_new(FALSE, FALSE, sizeof(ofly_npc_node));
    for (uint32_t p = 0; p < part_count; p++) {
        ofly_npc_part *stored = (ofly_npc_part *)ofly_cloud_part(file->cloud, p);
        stored->first_block = shuffle->first_block_of_part[p] = shuffle->block_count;
        for (uint64_t first = 0; first < stored->entry.points; first += UINT64_C(1) << bits)
            shuffle->blocks[shuffle->block_count++].first_ordinal = stored->first_ordinal + first;
        stored->shuffle = p ? g_atomic_rc_box_acquire(shuffle) : shuffle;
        stored->part.blocks = shuffle->block_count - stored->first_block;
        stored->part.stamp = ofly_input_stamp(file->input);
        stored->part.read = read_block;
        stored->part.free = free_part;
    }
    shuffle->blocks[shuffle->block_count].first_ordinal = file->header.points;
}

bool ofly_npc_open_parts(const char *path, ofly_cloud *cloud, ofly_workers *workers G_GNUC_UNUSED,
                         GError **error)
{
    g_autoptr(ofly_npc_file) file = ofly_npc_file_open(path, error);
    if (!file) return false;
    for (uint32_t p = 0; p < file->header.part_count; p++) {
        ofly_part *part = ofly_cloud_part(file->cloud, p);
        const ofly_npc_entry *entry = &((ofly_npc_part *)part)->entry;
        if (!ofly_npc_read_las(file, entry, &part->las_head, &part->las_tail, error)) return false;
    }
    share_shuffle(file, path);
    gsize count;
    g_autofree void **parts = g_ptr_array_steal(file->cloud->parts, &count);
    for (gsize p = 0; p < count; p++) g_ptr_array_add(cloud->parts, parts[p]);
    return true;
}
