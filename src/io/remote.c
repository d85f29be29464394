#include "io/remote.h"

#include <xxhash.h>

#include "base/workers.h"
#include "io/download.h"
#include "io/errand.h"

enum {
    MAX_REMEMBERED_FILES = 16384,
    MAX_REQUEST_BLOCKS = 128,
    TILE_BLOCKS = 64,  /* A file that a tree's loader opens is most likely one tile. */
    PIECE_BLOCKS = 16, /* A stream is read ahead in pieces of this many. */
    PIECES_AHEAD = 32,
    STREAM_FROM_BYTES = 2 << 20,
    MAX_LOSSES = 3,
};

static const uint64_t MAX_BYTES_WITHOUT_RANGES = 64ULL << 30;

/* Blocks that are on their way or, once it has a cause, that could not be had. */
typedef struct {
    ofly_remote *file;
    uint64_t first, end;
    char *cause;
} flight;

struct ofly_remote {
    char *name;
    GList link; /* In `recent`. */
    GMutex lock;
    GCond landed;
    GSList *flights;
    atomic_bool known;
    ofly_remote_facts facts; /* Fixed once known. */
    atomic_uint_fast64_t streamed_bytes;
};

static GMutex files_lock;
static GHashTable *files;
static GQueue recent;

static void free_flight(void *data)
{
    g_free(((flight *)data)->cause);
    g_free(data);
}

static void clear_file(void *data)
{
    ofly_remote *file = data;
    if (file->known) ofly_spool_keep(file->facts.version, false);
    g_slist_free_full(file->flights, free_flight);
    g_mutex_clear(&file->lock);
    g_cond_clear(&file->landed);
    g_free(file->name);
}

void ofly_remote_close(ofly_remote *file)
{
    g_atomic_rc_box_release_full(file, clear_file);
}

static void forget_down_to(unsigned count)
{
    while (recent.length > count) {
        ofly_remote *oldest = g_queue_pop_head_link(&recent)->data;
        g_hash_table_remove(files, oldest->name);
        ofly_remote_close(oldest);
    }
}

void ofly_remote_forget_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files_lock);
    forget_down_to(0);
}

static ofly_remote *file_named(const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files_lock);
    if (!files) files = g_hash_table_new(g_str_hash, g_str_equal);
    ofly_remote *file = g_hash_table_lookup(files, name);
    if (file) {
        g_queue_unlink(&recent, &file->link);
    } else {
        forget_down_to(MAX_REMEMBERED_FILES);
        file = g_atomic_rc_box_new0(ofly_remote);
        file->name = g_strdup(name);
        file->link.data = file;
        g_hash_table_insert(files, file->name, file);
    }
    g_queue_push_tail_link(&recent, &file->link);
    return g_atomic_rc_box_acquire(file);
}

static const flight *flight_with(const ofly_remote *file, uint64_t index)
{
    for (const GSList *at = file->flights; at; at = at->next) {
        const flight *trip = at->data;
        if (trip->first <= index && index < trip->end) return trip;
    }
    return NULL;
}

static flight *take_off(ofly_remote *file, uint64_t first, uint64_t end)
{
    flight *trip = g_memdup2(&(flight){file, first, end, NULL}, sizeof(flight));
    file->flights = g_slist_prepend(file->flights, trip);
    return trip;
}

/* A failure stays, so that a dead tile costs its time once. */
static void land(flight *trip, const GError *cause)
{
    ofly_remote *file = trip->file;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    if (cause && !ofly_errand_is_cancelled()) {
        trip->cause = g_strdup(cause->message);
    } else {
        file->flights = g_slist_remove(file->flights, trip);
        free_flight(trip);
    }
    g_cond_broadcast(&file->landed);
}

static void fly(flight *trip)
{
    g_autoptr(GError) cause = NULL;
    ofly_download_more(trip->file->name, &trip->file->facts, trip->first, trip->end, &cause);
    land(trip, cause);
}

/* With the file locked. It may return early. */
static bool wait_for(const flight *trip, GError **error)
{
    ofly_remote *file = trip->file;
    if (trip->cause) return ofly_fail(error, "%s: %s", file->name, trip->cause);
    g_cond_wait_until(&file->landed, &file->lock, g_get_monotonic_time() + G_USEC_PER_SEC / 10);
    return true;
}

static bool may_go_on(const ofly_remote *file, GError **error)
{
    return !ofly_errand_is_cancelled() || ofly_fail(error, "%s: cancelled", file->name);
}

static bool learn(ofly_remote *file, uint64_t whole_limit, GError **error)
{
    /* JSON is read whole, and only a whole file can travel compressed. */
    bool whole = whole_limit || g_str_has_suffix(file->name, ".json");
    uint64_t blocks = whole ? 0 : ofly_worker_is_patient() ? TILE_BLOCKS : 1;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    while (!file->known) {
        const flight *other = flight_with(file, 0);
        if (!may_go_on(file, error) || (other && !wait_for(other, error))) return false;
        if (other) continue;
        flight *trip = take_off(file, 0, UINT64_MAX);
        g_mutex_unlock(&file->lock);
        g_autoptr(GError) cause = NULL;
        file->known = ofly_download_first(file->name, blocks,
                                          whole_limit ? whole_limit : MAX_BYTES_WITHOUT_RANGES,
                                          &file->facts, &cause);
        land(trip, cause);
        g_mutex_lock(&file->lock);
    }
    return true;
}

ofly_remote *ofly_remote_open(const char *name, uint64_t whole_limit, GError **error)
{
    ofly_remote *file = file_named(name);
    if (file->known) return file;
    ofly_worker_begin_wait();
    bool ok = learn(file, whole_limit, error);
    ofly_worker_end_wait();
    if (!ok) ofly_remote_close(file);
    return ok ? file : NULL;
}

uint64_t ofly_remote_size(const ofly_remote *file)
{
    return file->facts.size;
}

uint64_t ofly_remote_stamp(const ofly_remote *file)
{
    const ofly_remote_facts *facts = &file->facts;
    uint64_t lasting[] = {facts->key, facts->place, facts->validator, facts->size};
    return facts->lasting ? XXH3_64bits(lasting, sizeof lasting) : facts->version;
}

static bool is_held(const ofly_remote *file, uint64_t index)
{
    ofly_remote_block block = {file->facts.version, index};
    return ofly_spool_has(block) || (file->facts.storable && ofly_http_cache_has(block));
}

/* Takes on the span of those blocks that are neither here nor on their way, if there are any. */
static flight *claim(ofly_remote *file, uint64_t first, uint64_t end)
{
    while (first < end && (flight_with(file, first) || is_held(file, first))) first++;
    if (first >= end) return NULL;
    if (file->facts.whole) return take_off(file, 0, ofly_block_count(&file->facts));
    while (flight_with(file, end - 1) || is_held(file, end - 1))
        if (--end == first) return NULL;
    return take_off(file, first, end);
}

static bool bring(ofly_remote *file, uint64_t first, uint64_t end, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    while (may_go_on(file, error)) {
        while (first < end && is_held(file, first)) first++;
        if (first == end) return true;
        const flight *other = flight_with(file, first);
        flight *trip = other && other->cause ? NULL : claim(file, first, end);
        if (!trip && other && !wait_for(other, error)) return false;
        if (!trip) continue;
        g_mutex_unlock(&file->lock);
        fly(trip);
        g_mutex_lock(&file->lock);
    }
    return false;
}

static void fly_ahead(void *trip, void *unused G_GNUC_UNUSED)
{
    ofly_remote *file = ((flight *)trip)->file;
    fly(trip);
    ofly_remote_close(file);
}

static void *new_pool(void *unused G_GNUC_UNUSED)
{
    return g_thread_pool_new(fly_ahead, NULL, PIECES_AHEAD, FALSE, NULL);
}

/* Whoever reads much of a file, and is not loading a tree's nodes, is going through all of it. */
static void read_ahead(ofly_remote *file, uint64_t offset, size_t size)
{
    static GOnce pool = G_ONCE_INIT;
    if (ofly_worker_is_patient() || file->facts.whole) return;
    uint64_t streamed = atomic_fetch_add(&file->streamed_bytes, size) + size;
    if (streamed < STREAM_FROM_BYTES) return;
    uint64_t next = (offset + size) / OFLY_BLOCK_BYTES + 1;
    uint64_t end = MIN(next + MIN(4 * streamed / OFLY_BLOCK_BYTES, PIECES_AHEAD * PIECE_BLOCKS),
                       ofly_block_count(&file->facts));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    for (uint64_t stop; next < end; next = stop) {
        stop = MIN((next / PIECE_BLOCKS + 1) * PIECE_BLOCKS, ofly_block_count(&file->facts));
        flight *trip = is_held(file, stop - 1) ? NULL : claim(file, next, stop);
        if (!trip) continue;
        g_atomic_rc_box_acquire(file);
        g_thread_pool_push(g_once(&pool, new_pool, NULL), trip, NULL);
    }
}

static bool wait_for_blocks(ofly_remote *file, uint64_t offset, uint64_t end, GError **error)
{
    uint64_t first = offset / OFLY_BLOCK_BYTES, last = (end - 1) / OFLY_BLOCK_BYTES;
    ofly_worker_begin_wait();
    bool ok = bring(file, first, MIN(last + 1, first + MAX_REQUEST_BLOCKS), error);
    ofly_worker_end_wait();
    return ok;
}

static bool copy(const ofly_remote *file, uint64_t offset, void *data, size_t size)
{
    ofly_remote_block block = {file->facts.version, offset / OFLY_BLOCK_BYTES};
    offset %= OFLY_BLOCK_BYTES;
    return ofly_spool_get(block, offset, data, size) ||
           (file->facts.storable && ofly_http_cache_get(block, offset, data, size));
}

bool ofly_remote_read(ofly_remote *file, uint64_t offset, void *data, size_t size, GError **error)
{
    ofly_errand *errand = ofly_current_errand;
    if (errand) {
        errand->bytes += size;
        errand->files += errand->last_file != file;
        errand->last_file = file;
        if (errand->fetch_only && size)
            return wait_for_blocks(file, offset, offset + size, error) &&
                   ofly_fail(error, "%s: fetched for later", file->name);
    }
    read_ahead(file, offset, size);
    /* A block can be lost between its arrival and this: evicted, or damaged in the cache. */
    for (size_t done = 0, losses = 0; done < size;) {
        size_t step = MIN(size - done, OFLY_BLOCK_BYTES - (offset + done) % OFLY_BLOCK_BYTES);
        if (copy(file, offset + done, (char *)data + done, step)) {
            done += step;
            losses = 0;
        } else if (++losses > MAX_LOSSES) {
            return ofly_fail(error, "%s: what was downloaded cannot be read back", file->name);
        } else if (!wait_for_blocks(file, offset + done, offset + size, error)) {
            return false;
        }
    }
    return true;
}
