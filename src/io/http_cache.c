#include "io/http_cache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <xxhash.h>

#include "base/cache_folder.h"
#include "base/outfile.h"
#include "io/freshness.h"
#include "io/options.h"

/* The layout's number seeds each file's checksum, so that another release's files are misses. */
enum { LAYOUT = 2, DISK_UNIT = 4096, MAX_URI_BYTES = 8192 };

static uint64_t capacity(void)
{
    ofly_http_options options;
    return ofly_http_options_read(&options, NULL) ? options.cache_bytes : 0;
}

static char *facts_path(uint64_t key)
{
    g_autofree char *name = g_strdup_printf("http/%016" G_GINT64_MODIFIER "x", key);
    return ofly_cache_folder(name);
}

static char *block_path(ofly_remote_block block)
{
    g_autofree char *start = facts_path(block.version);
    return g_strdup_printf("%s-%" G_GUINT64_FORMAT, start, block.index);
}

uint64_t ofly_http_cache_key(const ofly_address *address)
{
    /* One user's files are not another's. But ion checks access itself, and gives a new token each
     * time. */
    const ofly_url *url = &address->url;
    const char *user = address->grant && address->grant->endpoint ? NULL : address->authorization;
    g_autofree char *text = g_strjoin(" ", url->origin, url->path, url->query, user, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[16] = '\0';
    return g_ascii_strtoull(digest, NULL, 16);
}

void ofly_http_cache_judge(const ofly_reply *reply, ofly_remote_facts *facts)
{
    const char *etag = ofly_usable_etag(reply);
    g_strlcpy(facts->etag, strlen(etag) < sizeof facts->etag ? etag : "", sizeof facts->etag);
    facts->place = reply->place;
    facts->validator = ofly_validator_of(reply);
    facts->fresh_until = ofly_fresh_until(reply);
    facts->lasting = ofly_may_store(reply) && ofly_validator_lasts(reply);
    facts->storable =
        ofly_may_store(reply) && capacity() && (facts->lasting || facts->fresh_until > 0);
}

static bool load(const char *path, size_t offset, void *data, size_t size)
{
    g_autofree char *stored = NULL;
    size_t length = 0;
    uint64_t checksum;
    if (!g_file_get_contents(path, &stored, &length, NULL)) return false;
    if (length >= offset + size + sizeof checksum) {
        length -= sizeof checksum;
        checksum = XXH3_64bits_withSeed(stored, length, LAYOUT);
        if (memcmp(stored + length, &checksum, sizeof checksum) == 0) {
            memcpy(data, stored + offset, size);
            ofly_cache_touch(path);
            return true;
        }
    }
    g_unlink(path);
    return false;
}

/* Trims at the first write, and again whenever the room that it made is used up. */
static bool make_room(uint64_t bytes)
{
    static uint64_t room;
    if (bytes > room) {
        uint64_t most = capacity(), wanted = MAX(most / 8, bytes);
        g_autofree char *folder = ofly_cache_folder("http");
        if (wanted > most || g_mkdir_with_parents(folder, 0700) != 0) return false;
        ofly_cache_trim(folder, most - wanted, NULL);
        room = wanted;
    }
    room -= bytes;
    return true;
}

static void save(const char *path, const void *data, size_t size)
{
    uint64_t checksum = XXH3_64bits_withSeed(data, size, LAYOUT);
    /* Held to the end, as a trim would not count a file that is still being written. */
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!make_room(((size + sizeof checksum) / DISK_UNIT + 1) * DISK_UNIT)) return;
    g_autoptr(ofly_outfile) file = ofly_outfile_new(path, NULL);
    if (file && ofly_outfile_append(file, data, size, NULL) &&
        ofly_outfile_append(file, &checksum, sizeof checksum, NULL))
        ofly_outfile_commit(file, NULL);
}

bool ofly_http_cache_find(uint64_t key, ofly_remote_facts *facts)
{
    g_autofree char *path = facts_path(key);
    return capacity() && load(path, 0, facts, sizeof *facts);
}

void ofly_http_cache_forget(uint64_t key)
{
    g_autofree char *path = facts_path(key);
    g_unlink(path);
}

bool ofly_http_cache_has(ofly_remote_block block)
{
    g_autofree char *path = block_path(block);
    return g_access(path, R_OK) == 0;
}

bool ofly_http_cache_get(ofly_remote_block block, size_t offset, void *data, size_t size)
{
    g_autofree char *path = block_path(block);
    return load(path, offset, data, size);
}

void ofly_http_cache_note(const ofly_remote_facts *facts)
{
    g_autofree char *path = facts_path(facts->key);
    save(path, facts, sizeof *facts);
}

/* Looks for a JSON "uri" or "url" with a query, a user or an escape that could hide one. */
static bool refers_with_token(const char *data, size_t size)
{
    const char *end = data + size;
    for (const char *at = data; (at = memmem(at, end - at, "\"ur", 3)); at++) {
        const char *stop = at + MIN(end - at, MAX_URI_BYTES);
        if (stop - at < 5 || (at[3] != 'i' && at[3] != 'l') || at[4] != '"') continue;
        int quotes = 0;
        for (const char *c = at + 5; c < stop && quotes < 2; quotes += *c++ == '"')
            if (*c == '?' || *c == '@' || (*c == 'u' && c[-1] == '\\')) return true;
    }
    return false;
}

static bool may_hold_token(const ofly_remote_facts *facts, uint64_t first, uint64_t end,
                           bool has_grant)
{
    /* The end of each block stays in front of the next, for a URI that spans the two. */
    g_autofree char *window = g_malloc0(MAX_URI_BYTES + OFLY_BLOCK_BYTES);
    char *data = window + MAX_URI_BYTES;
    for (uint64_t index = first; index < end; index++) {
        size_t size = ofly_block_size(facts, index);
        if (!ofly_spool_get((ofly_remote_block){facts->version, index}, 0, data, size)) return true;
        bool gzip = index == 0 && memcmp(data, "\x1f\x8b", 2) == 0;
        if ((gzip && has_grant) || refers_with_token(window, MAX_URI_BYTES + size)) return true;
        memmove(window, window + size, MAX_URI_BYTES);
    }
    return false;
}

bool ofly_http_cache_store(const ofly_remote_facts *facts, uint64_t first, uint64_t end,
                           bool has_grant)
{
    if (!facts->storable || (facts->whole && facts->size > capacity() / 2) ||
        may_hold_token(facts, first, end, has_grant))
        return false;
    g_autofree char *data = g_malloc(OFLY_BLOCK_BYTES);
    for (ofly_remote_block block = {facts->version, first}; block.index < end; block.index++) {
        g_autofree char *path = block_path(block);
        size_t size = ofly_block_size(facts, block.index);
        if (ofly_spool_get(block, 0, data, size)) save(path, data, size);
    }
    return true;
}
