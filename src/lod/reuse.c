#include "lod/reuse.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/error.h"
#include "lod/resource.h"

enum {
    MIB = 1 << 20,
    BASE_BYTES = 64 * MIB,
    GROWTH = 32,
    LINK_BYTES = 4096, /* Stands for the time that loading a file takes, however small it is. */
};

struct ofly_reuse {
    GMutex lock;
    GHashTable *first_places; /* Of each file. */
    GHashTable *counted;      /* The places of repeats. */
    uint64_t stored, repeated;
    atomic_uint_fast64_t passed_limit; /* 0 until it is passed. */
};

ofly_reuse *ofly_reuse_new(void)
{
    ofly_reuse *reuse = g_new0(ofly_reuse, 1);
    g_mutex_init(&reuse->lock);
    reuse->first_places = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    reuse->counted = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return reuse;
}

void ofly_reuse_free(ofly_reuse *reuse)
{
    if (!reuse) return;
    g_hash_table_unref(reuse->first_places);
    g_hash_table_unref(reuse->counted);
    g_mutex_clear(&reuse->lock);
    g_free(reuse);
}

void ofly_payload_set_file(ofly_payload *payload, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (real) path = real;
    payload->file = XXH3_64bits(path, strlen(path));
}

static uint64_t count_links(const ofly_payload *payload)
{
    uint64_t links = 0;
    for (unsigned r = 0; payload->node_runs && r < payload->node_runs->len; r++) {
        ofly_node_run run = g_array_index(payload->node_runs, ofly_node_run, r);
        for (uint32_t i = 0; i < run.count; i++) links += run.nodes[i].children_from != NULL;
    }
    return links;
}

static void count_repeat(ofly_reuse *reuse, const ofly_payload *payload)
{
    /* Uses of a file that names no others cannot multiply, if each of them is written out. */
    uint64_t links = count_links(payload);
    if (!links && !payload->in_repeat) return;
    if (!g_hash_table_add(reuse->counted, g_memdup2(&payload->place, sizeof payload->place)))
        return;
    reuse->repeated += links * LINK_BYTES + payload->transfer_bytes + payload->memory_bytes +
                       payload->reserved_bytes;
    uint64_t limit = BASE_BYTES + GROWTH * reuse->stored;
    if (reuse->repeated > limit && !reuse->passed_limit) reuse->passed_limit = limit;
}

void ofly_reuse_count(ofly_reuse *reuse, ofly_payload *payload)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reuse->lock);
    const uint64_t *first = g_hash_table_lookup(reuse->first_places, &payload->file);
    if (!first) {
        uint64_t *entry = g_memdup2((uint64_t[]){payload->file, payload->place}, 2 * sizeof *entry);
        g_hash_table_insert(reuse->first_places, entry, entry + 1);
        reuse->stored += payload->transfer_bytes;
    } else if (*first != payload->place) {
        count_repeat(reuse, payload);
        payload->in_repeat = true;
    }
}

bool ofly_reuse_check(const ofly_reuse *reuse, const char *name, GError **error)
{
    uint64_t limit = reuse ? reuse->passed_limit : 0;
    return !limit || ofly_fail(error,
                               "%s: its files name one another so often that the repeats would "
                               "take more than the limit of %" G_GUINT64_FORMAT " MiB",
                               name, limit / MIB);
}
