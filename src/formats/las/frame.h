/* All of a LAS file but its points: the header and variable-length records (VLRs) before them, and
 * the extended records after. See the ASPRS LAS Specification, 1.0 to 1.5. */
#pragma once

#include "formats/layout.h"
#include "io/input.h"

/* As in the file. What the file's version lacks is zero. */
typedef struct __attribute__((packed)) {
    char signature[4];
    uint16_t source_id, encoding;
    uint8_t project_id[16];
    uint8_t major, minor;
    char system[32], software[32];
    uint16_t day, year;
    uint16_t size;
    uint32_t data_offset, vlr_count;
    uint8_t format;
    uint16_t record_size;
    uint32_t legacy_points, legacy_by_return[5];
    double scale[3], offset[3];
    struct {
        double max, min;
    } bounds[3];
    uint64_t waveform_offset; /* Since 1.3. */
    uint64_t evlr_offset;     /* Since 1.4. */
    uint32_t evlr_count;
    uint64_t points, by_return[15];
    double max_time, min_time; /* Since 1.5. */
    uint16_t time_offset;
} ofly_las_header;

enum {
    OFLY_LAS_HEADER_1_4 = offsetof(ofly_las_header, max_time),
    OFLY_LAS_COMPRESSED = 0x80,    /* In `format`. */
    OFLY_LAS_WKT = 0x10,           /* In `encoding`. */
    OFLY_LAS_OFFSET_TIME = 0x40,   /* In `encoding`. */
    OFLY_LAS_FIRST_WIDE_FORMAT = 6 /* From here on, returns and classes have more bits. */
};

static inline bool ofly_las_is_wide(const ofly_las_header *header)
{
    return (header->format & ~OFLY_LAS_COMPRESSED) >= OFLY_LAS_FIRST_WIDE_FORMAT;
}

typedef struct {
    ofly_las_header header;
    uint64_t points;
    GByteArray *head, *tail;
    uint64_t tail_offset; /* Where the header's offsets take the tail to start. */
} ofly_las_frame;

/* Reads and checks the frame of a LAS or LAZ file. Errors name the file. */
bool ofly_las_frame_read(ofly_las_frame *frame, ofly_input *input, GError **error);

/* From a part's las_head and las_tail, which may be NULL. */
bool ofly_las_frame_parse(ofly_las_frame *frame, GBytes *head, GBytes *tail, GError **error);

/* An empty LAS 1.2 file. */
void ofly_las_frame_init(ofly_las_frame *frame);
void ofly_las_frame_clear(ofly_las_frame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_las_frame, ofly_las_frame_clear)

void ofly_las_frame_upgrade(ofly_las_frame *frame); /* To LAS 1.4. */
void ofly_las_frame_set_points(ofly_las_frame *frame, uint64_t points);
ofly_box ofly_las_frame_bounds(const ofly_las_frame *frame);

/* Brings `head` up to date with `header`, for a file whose points take `point_bytes`. */
void ofly_las_frame_seal(ofly_las_frame *frame, uint64_t point_bytes);

typedef struct {
    const uint8_t *data;
    size_t size;
    size_t start, end; /* Of the whole record, in the head or the tail. */
    uint64_t index;
    bool extended;
} ofly_las_vlr;

enum { OFLY_LAS_ANY_ID = -1, OFLY_LAS_MAX_VLR_SIZE = 65535 };

/* Moves `vlr`, which starts zeroed, to the next record of this `user` (NULL: any) and `id`. */
bool ofly_las_next_vlr(const ofly_las_frame *frame, const char *user, int id, ofly_las_vlr *vlr);
void ofly_las_add_vlr(ofly_las_frame *frame, const char *user, int id, const void *data,
                      uint16_t size);
void ofly_las_remove_vlrs(ofly_las_frame *frame, const char *user, int id);
