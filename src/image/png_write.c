#include "image/png_write.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

#include "base/cursor.h"
#include "base/outfile.h"

/* A private chunk whose name tells editors not to copy it. It holds the pixels' hash. */
#define MARK "ofLY"

enum {
    SIGNATURE = 8,
    CHUNK_HEAD = 8, /* Length and type. */
    CHUNK_TAIL = 4, /* Checksum. */
    /* Rows go in and chunks come out in pieces that stay in the second-level cache. */
    PIECE_BYTES = 128 << 10,
    FILTER_SUB = 1,
    TYPE_GRAY = 0,
    TYPE_RGB = 2,
    TYPE_RGBA = 6,
};

typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t chunk[CHUNK_HEAD + PIECE_BYTES + CHUNK_TAIL];
    uint8_t rows[];
} encoder;

static void store_big_endian(uint8_t *at, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    memcpy(at, &value, sizeof value);
}

/* The data is already in place in `chunk`. */
static bool write_chunk(ofly_outfile *file, uint8_t *chunk, const char type[4], size_t size,
                        GError **error)
{
    store_big_endian(chunk, size);
    memcpy(chunk + 4, type, 4);
    store_big_endian(chunk + CHUNK_HEAD + size, crc32_gzip_refl(0, chunk + 4, 4 + size));
    return ofly_outfile_append(file, chunk, CHUNK_HEAD + size + CHUNK_TAIL, error);
}

static bool write_header(ofly_outfile *file, const ofly_image *image, uint64_t hash, uint8_t *chunk,
                         GError **error)
{
    static const uint8_t types[] = {[2] = TYPE_GRAY, [3] = TYPE_RGB, [4] = TYPE_RGBA};
    const uint8_t depth_and_type[] = {image->channels == 2 ? 16 : 8, types[image->channels], 0, 0,
                                      0};
    store_big_endian(chunk + CHUNK_HEAD, image->width);
    store_big_endian(chunk + CHUNK_HEAD + 4, image->height);
    memcpy(chunk + CHUNK_HEAD + 8, depth_and_type, sizeof depth_and_type);
    if (!ofly_outfile_append(file, "\x89PNG\r\n\x1a\n", SIGNATURE, error) ||
        !write_chunk(file, chunk, "IHDR", 13, error))
        return false;
    store_big_endian(chunk + CHUNK_HEAD, hash >> 32);
    store_big_endian(chunk + CHUNK_HEAD + 4, hash);
    return write_chunk(file, chunk, MARK, sizeof hash, error);
}

static void filter_row(uint8_t *restrict out, const uint8_t *restrict row, size_t bytes,
                       size_t channels)
{
    *out++ = FILTER_SUB;
    memcpy(out, row, channels);
    for (size_t i = channels; i < bytes; i++) out[i] = row[i] - row[i - channels];
}

/* Consumes all of the stream's input, writing a chunk whenever one is full or the stream ends. */
static bool deflate_rows(ofly_outfile *file, encoder *png, GError **error)
{
    struct isal_zstream *stream = &png->stream;
    for (bool ended = false; !ended && (stream->avail_in || stream->end_of_stream);) {
        if (isal_deflate(stream) != COMP_OK) return ofly_fail(error, "cannot compress an image");
        ended = stream->internal_state.state == ZSTATE_END;
        if (stream->avail_out && !ended) continue;
        if (!write_chunk(file, png->chunk, "IDAT", PIECE_BYTES - stream->avail_out, error))
            return false;
        stream->next_out = png->chunk + CHUNK_HEAD;
        stream->avail_out = PIECE_BYTES;
    }
    return true;
}

/* ISA-L's main loop starts a stream by hashing the stream's address in place of its third byte, so
 * that the output would depend on it. A flush of fewer than 16 bytes takes another route. */
static bool start_stream(ofly_outfile *file, encoder *png, GError **error)
{
    enum { OPENING = 8 };
    struct isal_zstream *stream = &png->stream;
    if (stream->avail_in <= OPENING) return true;
    uint32_t rest = stream->avail_in - OPENING;
    stream->avail_in = OPENING;
    stream->flush = SYNC_FLUSH;
    if (!deflate_rows(file, png, error)) return false;
    stream->flush = NO_FLUSH;
    stream->avail_in = rest;
    return true;
}

bool ofly_png_save(const ofly_image *image, const char *path, GError **error)
{
    return ofly_png_save_hashed(image, ofly_image_hash(image), path, error);
}

bool ofly_png_save_hashed(const ofly_image *image, uint64_t hash, const char *path, GError **error)
{
    size_t row_bytes = (size_t)image->width * image->channels;
    int piece_rows = (int)(PIECE_BYTES / row_bytes) + 1;
    g_autofree encoder *png = g_malloc(sizeof *png + piece_rows * (row_bytes + 1));
    g_autoptr(ofly_outfile) file = ofly_outfile_new(path, error);
    if (!file || !write_header(file, image, hash, png->chunk, error)) return false;

    struct isal_zstream *stream = &png->stream;
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 1;
    stream->level_buf = png->tables;
    stream->level_buf_size = sizeof png->tables;
    stream->next_out = png->chunk + CHUNK_HEAD;
    stream->avail_out = PIECE_BYTES;
    for (int y = 0; y < image->height;) {
        stream->next_in = png->rows;
        stream->avail_in = 0;
        for (int end = MIN(y + piece_rows, image->height); y < end; y++) {
            filter_row(png->rows + stream->avail_in, image->pixels + y * row_bytes, row_bytes,
                       image->channels);
            stream->avail_in += row_bytes + 1;
        }
        if (!stream->total_in && !start_stream(file, png, error)) return false;
        stream->end_of_stream = y == image->height;
        if (!deflate_rows(file, png, error)) return false;
    }
    return write_chunk(file, png->chunk, "IEND", 0, error) && ofly_outfile_commit(file, error);
}

bool ofly_png_is_ours(const uint8_t *start, size_t size)
{
    return size >= OFLY_PNG_MARK_BYTES && memcmp(start + OFLY_PNG_MARK_BYTES - 4, MARK, 4) == 0;
}

static uint32_t load_big_endian(const uint8_t *at)
{
    return GUINT32_FROM_BE(ofly_load_u32(at));
}

bool ofly_png_holds(GBytes *file, uint64_t hash)
{
    size_t size, at = SIGNATURE;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    if (size < OFLY_PNG_MARK_BYTES + sizeof hash || !ofly_png_is_ours(bytes, size) ||
        load_big_endian(bytes + OFLY_PNG_MARK_BYTES) != hash >> 32 ||
        load_big_endian(bytes + OFLY_PNG_MARK_BYTES + 4) != (uint32_t)hash)
        return false;
    while (size - at >= CHUNK_HEAD + CHUNK_TAIL) {
        const uint8_t *chunk = bytes + at;
        size_t length = load_big_endian(chunk);
        at += CHUNK_HEAD + length + CHUNK_TAIL;
        if (at > size || load_big_endian(chunk + CHUNK_HEAD + length) !=
                             crc32_gzip_refl(0, chunk + 4, 4 + length))
            return false;
        if (memcmp(chunk + 4, "IEND", 4) == 0) return true;
    }
    return false;
}
