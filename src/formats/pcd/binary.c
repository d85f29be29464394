/* Binary points are plain records. Compressed ones are one LZF stream that holds each field of all
 * points in turn. */
#include "base/cursor.h"
#include "formats/pcd/lzf.h"
#include "formats/pcd/pcd.h"

enum { RESIDENT_BYTES = 1 << 20 };

typedef struct {
    ofly_part part;
    uint64_t offset;
    GArray *values;
    uint32_t packed_size; /* 0 unless compressed. */
    GMutex lock;
    ofly_spill *unpacked; /* Held until each block has had its turn, as a folder has many. */
    uint64_t readers, reads;
} pcd_part;

static bool borrow_unpacked(pcd_part *pcd, ofly_input *input, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pcd->lock);
    if (!pcd->unpacked) {
        uint64_t size = pcd->part.points * pcd->part.layout.record_size;
        g_autofree char *path = size > RESIDENT_BYTES ? ofly_scratch_path("unpacked") : NULL;
        g_autoptr(ofly_spill) spill =
            ofly_spill_new(MIN(size, RESIDENT_BYTES), path ? path : pcd->part.name);
        if (!ofly_lzf_unpack(input, pcd->offset, pcd->packed_size, spill, size, error))
            return false;
        pcd->unpacked = g_steal_pointer(&spill);
    }
    pcd->readers++;
    return true;
}

static void return_unpacked(pcd_part *pcd)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pcd->lock);
    pcd->reads++;
    if (--pcd->readers || pcd->reads < pcd->part.blocks) return;
    g_clear_pointer(&pcd->unpacked, ofly_spill_free);
    pcd->reads = 0;
}

static bool gather(pcd_part *pcd, ofly_input *input, uint64_t first, GByteArray *records,
                   GError **error)
{
    if (!borrow_unpacked(pcd, input, error)) return false;
    size_t stride = pcd->part.layout.record_size, count = records->len / stride, at = 0;
    g_autofree uint8_t *column = g_malloc(records->len);
    bool ok = true;
    for (unsigned v = 0; ok && v < pcd->values->len; v++) {
        size_t size = g_array_index(pcd->values, pcd_value, v).field_size;
        ok = ofly_spill_read(pcd->unpacked, at * pcd->part.points + first * size, column,
                             count * size, error);
        if (size) ofly_copy_column(records->data + at, stride, column, size, size, count);
        at += size;
    }
    return_unpacked(pcd);
    return ok;
}

static bool read_block(ofly_part *part, uint64_t block, GByteArray *records, GError **error)
{
    pcd_part *pcd = (pcd_part *)part;
    uint64_t each = ofly_block_points(&part->layout), first = block * each;
    size_t size = part->layout.record_size;
    g_byte_array_set_size(records, MIN(each, part->points - first) * size);
    g_autoptr(ofly_input) input = ofly_part_reopen(part, error);
    if (!input) return false;
    bool ok = pcd->packed_size ? gather(pcd, input, first, records, error)
                               : ofly_input_read(input, pcd->offset + first * size, records->data,
                                                 records->len, error);
    return ok && ofly_drop_gaps(&part->layout, OFLY_GAPS_ANY_NOT_FINITE, first, records, error);
}

static void free_part(ofly_part *part)
{
    pcd_part *pcd = (pcd_part *)part;
    g_array_unref(pcd->values);
    ofly_spill_free(pcd->unpacked);
    g_mutex_clear(&pcd->lock);
    g_free(pcd);
}

static bool read_sizes(pcd_part *pcd, ofly_input *input, GError **error)
{
    uint8_t sizes[8];
    if (!ofly_input_read(input, pcd->offset, sizes, sizeof sizes, error)) return false;
    pcd->offset += sizeof sizes;
    pcd->packed_size = ofly_load_u32(sizes);
    pcd->part.costly = true;
    uint64_t size = ofly_load_u32(sizes + 4);
    if (pcd->packed_size > ofly_input_size(input) - pcd->offset)
        return ofly_fail(error, "%s: cut short in the compressed points", pcd->part.name);
    return (pcd->part.points <= size && pcd->part.points * pcd->part.layout.record_size == size &&
            size <= (uint64_t)pcd->packed_size * OFLY_LZF_BEST_RATIO) ||
           ofly_fail(error, "%s: the size of the compressed points does not match the header",
                     pcd->part.name);
}

ofly_part *ofly_pcd_open_binary(ofly_input *input, const pcd_header *header,
                                const ofly_layout *layout, uint64_t offset, GError **error)
{
    pcd_part *pcd = g_new(pcd_part, 1);
    *pcd = (pcd_part){{.read = read_block, .free = free_part, .layout = ofly_layout_copy(layout)},
                      .offset = offset,
                      .values = g_array_ref(header->values)};
    g_autoptr(ofly_part) part = &pcd->part;
    ofly_part_init(part, "pcd", input);
    ofly_part_set_points(part, header->points);
    bool ok = header->encoding == PCD_COMPRESSED && header->points
                  ? read_sizes(pcd, input, error)
                  : ofly_check_room(input, offset, header->points, layout->record_size, error);
    return ok ? g_steal_pointer(&part) : NULL;
}
