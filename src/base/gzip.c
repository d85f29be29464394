#include "base/gzip.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

#include "base/expansion.h"

bool ofly_is_gzip(const void *bytes, size_t size)
{
    enum { RESERVED_FLAGS = 0xe0 }; /* They could announce a field that ISA-L would misread. */
    return size >= 4 && memcmp(bytes, "\x1f\x8b\x08", 3) == 0 &&
           !(((const uint8_t *)bytes)[3] & RESERVED_FLAGS);
}

GBytes *ofly_gunzip(const uint8_t *zipped, size_t size, size_t limit, GError **error)
{
    g_autofree struct inflate_state *state = g_malloc(sizeof *state);
    isal_inflate_init(state);
    state->crc_flag = ofly_is_gzip(zipped, size) ? ISAL_GZIP : ISAL_ZLIB;
    state->next_in = (uint8_t *)zipped;
    state->avail_in = size;
    g_autoptr(GByteArray) out = g_byte_array_new();
    while (state->block_state != ISAL_BLOCK_FINISH) {
        size_t done = out->len, most = MIN(limit, ofly_unpack_limit(size) + 1);
        size_t room = MIN(MAX(done, 4 * size), most - done);
        if (!ofly_check_unpacked(size, done, error)) return NULL;
        if (!room) return ofly_fail_null(error, "unzips to more than %d MiB", (int)(done >> 20));
        state->next_out = g_byte_array_set_size(out, done + room)->data + done;
        state->avail_out = room;
        if (isal_inflate(state) != ISAL_DECOMP_OK ||
            (state->avail_out && state->block_state != ISAL_BLOCK_FINISH))
            return ofly_fail_null(error, "the gzip data is damaged or cut short");
        g_byte_array_set_size(out, out->len - state->avail_out);
        /* A gzip file is a series of members. */
        if (state->block_state == ISAL_BLOCK_FINISH &&
            ofly_is_gzip(state->next_in, state->avail_in))
            isal_inflate_reset(state);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}
