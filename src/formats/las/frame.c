#include "formats/las/frame.h"

#include "base/cursor.h"
#include "octofly/version.h"

G_STATIC_ASSERT(sizeof(ofly_las_header) == 393 && OFLY_LAS_HEADER_1_4 == 375);

enum {
    VLR_USER = 2,
    VLR_USER_SIZE = 16,
    VLR_ID = 18,
    VLR_LENGTH = 20,
    VLR_HEADER = 54,
    EVLR_HEADER = 60,
    LEGACY_HEADER = offsetof(ofly_las_header, waveform_offset),
    MAX_FRAME_BYTES = 1 << 30,
    OLD_COMPRESSED = 0x40,
    VLR_SIGNATURE_1_0 = 0xaabb,
};

/* Some writers claim a version whose fields their header has no room for. */
static size_t known_size(const ofly_las_header *header)
{
    size_t with_waveform = offsetof(ofly_las_header, evlr_offset);
    if (header->minor >= 5 && header->size >= sizeof *header) return sizeof *header;
    if (header->minor >= 4 && header->size >= OFLY_LAS_HEADER_1_4) return OFLY_LAS_HEADER_1_4;
    return header->minor >= 3 && header->size >= with_waveform ? with_waveform : LEGACY_HEADER;
}

static bool parse_header(ofly_las_frame *frame, const uint8_t *bytes, size_t size, GError **error)
{
    ofly_las_header *header = &frame->header;
    if (size == 0) return ofly_fail(error, "the file is empty");
    if (memcmp(bytes, "LASF", MIN(size, 4)) != 0)
        return ofly_fail(error, "not a LAS file: it does not start with LASF");
    memcpy(header, bytes, MIN(size, LEGACY_HEADER));
    if (size < known_size(header)) return ofly_fail(error, "cut short in the header");
    memcpy(header, bytes, known_size(header));
    if (header->major != 1)
        return ofly_fail(error, "LAS version %d.%d is not supported", header->major, header->minor);
    if (header->size < LEGACY_HEADER || header->data_offset < header->size)
        return ofly_fail(error, "corrupt header: it has %d bytes and the points start at byte %u",
                         header->size, header->data_offset);
    if (header->format & OLD_COMPRESSED)
        header->format = (header->format & ~OLD_COMPRESSED) | OFLY_LAS_COMPRESSED;
    /* Where the two counts differ, LAS 1.4 has the older win. Past 32 bits it cannot be right. */
    bool use_legacy = header->legacy_points && header->points <= UINT32_MAX;
    frame->points = use_legacy ? header->legacy_points : header->points;
    return true;
}

static bool step(const ofly_las_frame *frame, ofly_las_vlr *vlr)
{
    const ofly_las_header *header = &frame->header;
    bool extended = vlr->index >= header->vlr_count;
    if (vlr->index >= (uint64_t)header->vlr_count + header->evlr_count) return false;
    const GByteArray *bytes = extended ? frame->tail : frame->head;
    ofly_cursor in = {bytes->data, bytes->len, vlr->index ? vlr->end : header->size, false};
    if (vlr->index == header->vlr_count) in.pos = header->evlr_offset - frame->tail_offset;
    size_t start = in.pos;
    const uint8_t *lead = ofly_cursor_take(&in, 1, extended ? EVLR_HEADER : VLR_HEADER);
    if (!lead) return false;
    size_t size = extended ? ofly_load_u64(lead + VLR_LENGTH) : ofly_load_u16(lead + VLR_LENGTH);
    const uint8_t *data = ofly_cursor_take(&in, size, 1);
    if (data) *vlr = (ofly_las_vlr){data, size, start, in.pos, vlr->index + 1, extended};
    return data;
}

bool ofly_las_next_vlr(const ofly_las_frame *frame, const char *user, int id, ofly_las_vlr *vlr)
{
    while (step(frame, vlr)) {
        const uint8_t *lead = (vlr->extended ? frame->tail : frame->head)->data + vlr->start;
        if ((!user || strncmp((const char *)lead + VLR_USER, user, VLR_USER_SIZE) == 0) &&
            (id == OFLY_LAS_ANY_ID || id == ofly_load_u16(lead + VLR_ID)))
            return true;
    }
    return false;
}

/* The data offset outranks the count of VLRs, which some writers overstate. */
static bool count_vlrs(ofly_las_frame *frame, GError **error)
{
    ofly_las_header *header = &frame->header;
    ofly_las_vlr vlr = {0};
    while (vlr.index < header->vlr_count && step(frame, &vlr)) continue;
    header->vlr_count = vlr.index;
    if (header->evlr_offset < frame->tail_offset) header->evlr_count = 0;
    while (step(frame, &vlr)) continue;
    return vlr.index - header->vlr_count == header->evlr_count ||
           ofly_fail(error, "cut short in the extended records after the points");
}

/* Where the header says that something else follows the points, or else the end of the file. */
static uint64_t end_of_points(const ofly_las_header *header, uint64_t file_size)
{
    uint64_t end = file_size;
    if (header->evlr_count && header->evlr_offset >= header->data_offset)
        end = MIN(end, header->evlr_offset);
    bool has_waveforms = header->encoding & 2;
    if (has_waveforms && header->waveform_offset >= header->data_offset)
        end = MIN(end, header->waveform_offset);
    return end;
}

static bool locate_tail(ofly_las_frame *frame, uint64_t file_size, GError **error)
{
    const ofly_las_header *header = &frame->header;
    if (header->data_offset > file_size) return ofly_fail(error, "cut short before the points");
    if (header->record_size == 0) return ofly_fail(error, "corrupt header: points of 0 bytes");
    frame->tail_offset = end_of_points(header, file_size);
    if (header->format & OFLY_LAS_COMPRESSED) return true;

    uint64_t held = (file_size - header->data_offset) / header->record_size;
    if (frame->points > held)
        return ofly_fail(error,
                         "cut short: the header promises %" G_GUINT64_FORMAT
                         " points and the file holds %" G_GUINT64_FORMAT,
                         frame->points, held);
    /* A writer that was interrupted or could not seek leaves 0, 32 bits wrap around, and a legacy
     * count may be stale. */
    uint64_t room = (frame->tail_offset - header->data_offset) / header->record_size;
    if (room > frame->points &&
        (frame->points == 0 || frame->points == (uint32_t)room || header->points == room))
        ofly_las_frame_set_points(frame, room);
    frame->tail_offset = header->data_offset + frame->points * header->record_size;
    return true;
}

static GByteArray *read_span(ofly_input *input, uint64_t start, uint64_t end, GError **error)
{
    if (end - start > MAX_FRAME_BYTES)
        return ofly_fail_null(error, "%s: more than %d MiB of it are neither header nor points",
                              ofly_input_name(input), MAX_FRAME_BYTES >> 20);
    GBytes *bytes = ofly_input_read_bytes(input, start, end - start, error);
    return bytes ? g_bytes_unref_to_array(bytes) : NULL;
}

bool ofly_las_frame_read(ofly_las_frame *frame, ofly_input *input, GError **error)
{
    uint8_t start[sizeof(ofly_las_header)];
    uint64_t file_size = ofly_input_size(input);
    size_t size = MIN(sizeof start, file_size);
    *frame = (ofly_las_frame){0};
    if (!ofly_input_read(input, 0, start, size, error)) return false;
    if (!parse_header(frame, start, size, error) || !locate_tail(frame, file_size, error))
        return ofly_fail_in(error, ofly_input_name(input));
    return (frame->head = read_span(input, 0, frame->header.data_offset, error)) &&
           (frame->tail = read_span(input, frame->tail_offset, file_size, error)) &&
           (count_vlrs(frame, error) || ofly_fail_in(error, ofly_input_name(input)));
}

static GByteArray *copy_of(GBytes *bytes)
{
    return bytes ? g_bytes_unref_to_array(g_bytes_ref(bytes)) : g_byte_array_new();
}

bool ofly_las_frame_parse(ofly_las_frame *frame, GBytes *head, GBytes *tail, GError **error)
{
    *frame = (ofly_las_frame){.head = copy_of(head), .tail = copy_of(tail)};
    if (!parse_header(frame, frame->head->data, frame->head->len, error)) return false;
    if (frame->header.data_offset != frame->head->len)
        return ofly_fail(error, "the stored LAS header is corrupt");
    frame->tail_offset = frame->head->len + frame->points * frame->header.record_size;
    return count_vlrs(frame, error);
}

void ofly_las_frame_init(ofly_las_frame *frame)
{
    /* The date stays empty, so that the same input gives the same bytes. */
    ofly_las_header header = {.signature = {'L', 'A', 'S', 'F'},
                              .major = 1,
                              .minor = 2,
                              .system = "OTHER",
                              .software = "octofly " OFLY_VERSION,
                              .size = LEGACY_HEADER};
    *frame = (ofly_las_frame){header, 0, g_byte_array_new(), g_byte_array_new(), LEGACY_HEADER};
    g_byte_array_append(frame->head, (const uint8_t *)&header, LEGACY_HEADER);
}

void ofly_las_frame_clear(ofly_las_frame *frame)
{
    g_clear_pointer(&frame->head, g_byte_array_unref);
    g_clear_pointer(&frame->tail, g_byte_array_unref);
}

static uint8_t *open_gap(GByteArray *bytes, size_t at, size_t size)
{
    size_t moved = bytes->len - at;
    g_byte_array_set_size(bytes, bytes->len + size);
    memmove(bytes->data + at + size, bytes->data + at, moved);
    return memset(bytes->data + at, 0, size);
}

void ofly_las_frame_upgrade(ofly_las_frame *frame)
{
    ofly_las_header *header = &frame->header;
    size_t known = known_size(header);
    if (known >= OFLY_LAS_HEADER_1_4) return;
    open_gap(frame->head, known, OFLY_LAS_HEADER_1_4 - known);
    header->size += OFLY_LAS_HEADER_1_4 - known;
    header->minor = 4;
    /* From 1.4 on, waveforms in the file count among the extended records. */
    header->evlr_offset = header->waveform_offset;
    header->evlr_count = header->waveform_offset >= frame->tail_offset;
    if (!count_vlrs(frame, NULL) || !header->evlr_count)
        header->evlr_offset = header->evlr_count = 0;
}

void ofly_las_frame_set_points(ofly_las_frame *frame, uint64_t points)
{
    ofly_las_header *header = &frame->header;
    bool modern = known_size(header) >= OFLY_LAS_HEADER_1_4;
    header->legacy_points =
        modern && (ofly_las_is_wide(header) || points > UINT32_MAX) ? 0 : points;
    header->points = frame->points = points;
}

ofly_box ofly_las_frame_bounds(const ofly_las_frame *frame)
{
    ofly_box box;
    for (int a = 0; a < 3; a++) {
        box.min.axis[a] = frame->header.bounds[a].min;
        box.max.axis[a] = frame->header.bounds[a].max;
    }
    bool usable = frame->points && ofly_is_finite(ofly_box_size(box)) && !ofly_box_is_empty(box);
    return usable ? box : ofly_box_empty();
}

void ofly_las_frame_seal(ofly_las_frame *frame, uint64_t point_bytes)
{
    ofly_las_header *header = &frame->header;
    uint64_t shift = frame->head->len + point_bytes - frame->tail_offset;
    if (header->waveform_offset >= frame->tail_offset) header->waveform_offset += shift;
    if (header->evlr_offset >= frame->tail_offset) header->evlr_offset += shift;
    frame->tail_offset += shift;
    header->data_offset = frame->head->len;
    memcpy(frame->head->data, header, known_size(header));
}

void ofly_las_add_vlr(ofly_las_frame *frame, const char *user, int id, const void *data,
                      uint16_t size)
{
    ofly_las_vlr last = {.end = frame->header.size};
    while (last.index < frame->header.vlr_count && step(frame, &last)) continue;
    uint8_t *lead = open_gap(frame->head, last.end, VLR_HEADER + size);
    if (frame->header.minor == 0) memcpy(lead, &(uint16_t){VLR_SIGNATURE_1_0}, sizeof(uint16_t));
    g_strlcpy((char *)lead + VLR_USER, user, VLR_USER_SIZE);
    memcpy(lead + VLR_ID, &(uint16_t){id}, sizeof(uint16_t));
    memcpy(lead + VLR_LENGTH, &size, sizeof size);
    memcpy(lead + VLR_HEADER, data, size);
    frame->header.vlr_count++;
}

void ofly_las_remove_vlrs(ofly_las_frame *frame, const char *user, int id)
{
    ofly_las_header *header = &frame->header;
    for (ofly_las_vlr vlr = {0}; ofly_las_next_vlr(frame, user, id, &vlr);) {
        size_t size = vlr.end - vlr.start;
        g_byte_array_remove_range(vlr.extended ? frame->tail : frame->head, vlr.start, size);
        if (!vlr.extended)
            header->vlr_count--;
        else if (--header->evlr_count == 0)
            header->evlr_offset = 0;
        if (vlr.extended && header->waveform_offset >= frame->tail_offset + vlr.end)
            header->waveform_offset -= size;
        vlr.end = vlr.start;
        vlr.index--;
    }
}
