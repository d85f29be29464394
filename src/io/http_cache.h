/* The disk cache of remote files: what is known of each, and its blocks. A fault in it is a miss,
 * never an error. Any thread, and any number of processes. */
#pragma once

#include "io/grant.h"
#include "io/spool.h"
#include "io/transfer.h"

/* One state of a remote file. The cache stores this as it is. */
typedef struct {
    uint64_t key;     /* A hash of its URL and user. */
    uint64_t place;   /* Where that led. A validator means nothing anywhere else. */
    uint64_t version; /* Random. */
    uint64_t size;
    uint64_t validator; /* A hash of its ETag or date; 0 if it has neither. */
    double fresh_until; /* Unix time. */
    char etag[120];
    bool lasting; /* The validator will tell a later run whether the file has changed. */
    bool whole;   /* It comes in one piece, not in ranges. */
    bool storable;
} ofly_remote_facts;

static inline uint64_t ofly_block_count(const ofly_remote_facts *facts)
{
    return (facts->size + OFLY_BLOCK_BYTES - 1) / OFLY_BLOCK_BYTES;
}

static inline size_t ofly_block_size(const ofly_remote_facts *facts, uint64_t index)
{
    return MIN(facts->size - index * OFLY_BLOCK_BYTES, OFLY_BLOCK_BYTES);
}

uint64_t ofly_http_cache_key(const ofly_address *address);

/* Sets all that a reply says about keeping a file: not its key, version, size or `whole`. */
void ofly_http_cache_judge(const ofly_reply *reply, ofly_remote_facts *facts);

bool ofly_http_cache_find(uint64_t key, ofly_remote_facts *facts);
void ofly_http_cache_forget(uint64_t key);
bool ofly_http_cache_has(ofly_remote_block block);
bool ofly_http_cache_get(ofly_remote_block block, size_t offset, void *data, size_t size);

/* Stores the facts, and blocks from the spool, unless those may hold a token. */
void ofly_http_cache_note(const ofly_remote_facts *facts);
bool ofly_http_cache_store(const ofly_remote_facts *facts, uint64_t first, uint64_t end,
                           bool has_grant);
