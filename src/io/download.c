#include "io/download.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io/freshness.h"
#include "io/request.h"

#define UNKNOWN UINT64_MAX

/* A longer file that comes only whole is too dear to fetch twice. */
enum { KEPT_FROM_BLOCK = (64 << 20) / OFLY_BLOCK_BYTES, MAX_FRUITLESS_REPLIES = 4 };

typedef struct {
    ofly_sink sink;
    const char *name;
    ofly_remote_facts facts;
    bool learning;
    const ofly_remote_facts *cached; /* What an earlier run learned, if it may still hold. */
    bool ranged;                     /* What is asked for. */
    uint64_t first, end, limit;      /* In bytes. */

    uint64_t at, have; /* Where the reply is in the file, and how far the file has come. */
    bool got_whole, needs_whole, matches_cache;
    GError *error;
    uint8_t block[OFLY_BLOCK_BYTES];
} download;

/* Fails for another unit, an unknown length, or numbers that contradict each other. */
static bool read_content_range(const char *text, uint64_t *start, uint64_t *size)
{
    g_auto(GStrv) parts = g_regex_split_simple("^bytes[ =](\\d{1,18})-(\\d{1,18})/(\\d{1,18})$",
                                               text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4) return false;
    uint64_t last = g_ascii_strtoull(parts[2], NULL, 10);
    *start = g_ascii_strtoull(parts[1], NULL, 10);
    *size = g_ascii_strtoull(parts[3], NULL, 10);
    return *start <= last && last < *size;
}

/* Reads where a reply starts and how long the file is. Fails if that is no use for ranges. */
static bool locate(const download *job, const ofly_reply *reply, uint64_t *start, uint64_t *size)
{
    *start = 0;
    *size = UNKNOWN;
    if (ofly_reply_is_encoded(reply))
        return !job->ranged; /* A range would be of the compressed bytes. */
    if (reply->status != 206) {
        g_ascii_string_to_unsigned(ofly_reply_text(reply, "content-length"), 10, 0, INT64_MAX, size,
                                   NULL);
        return true;
    }
    return read_content_range(ofly_reply_text(reply, "content-range"), start, size) &&
           *start <= job->have;
}

static bool fail_changed(download *job)
{
    ofly_http_cache_forget(job->facts.key);
    return ofly_fail(&job->error, "the file changed on the server while it was being read");
}

static bool fail_limit(download *job)
{
    return ofly_fail(&job->error, "larger than the limit of %" PRIu64 " MiB%s", job->limit >> 20,
                     job->ranged ? " for a server that ignores Range" : "");
}

static bool is_same(const ofly_remote_facts *facts, const ofly_reply *reply, uint64_t size)
{
    return facts->validator == ofly_validator_of(reply) && (size == UNKNOWN || size == facts->size);
}

static void learn(download *job, const ofly_reply *reply, uint64_t size)
{
    ofly_remote_facts *facts = &job->facts;
    const ofly_remote_facts *cached = job->cached;
    ofly_http_cache_judge(reply, facts);
    facts->size = size;
    facts->whole = reply->status != 206;
    /* This is how a date is checked: If-Modified-Since would pass an older file put in its place.
     */
    job->matches_cache = cached && cached->lasting && facts->storable && size != UNKNOWN &&
                         cached->whole == facts->whole && cached->place == facts->place &&
                         is_same(cached, reply, size);
    facts->version =
        job->matches_cache ? cached->version : (uint64_t)g_random_int() << 32 | g_random_int();
}

static bool begin(ofly_sink *sink, const ofly_reply *reply)
{
    download *job = (download *)sink;
    uint64_t size;
    job->needs_whole = !locate(job, reply, &job->at, &size);
    if (job->needs_whole) return false;
    job->got_whole = reply->status != 206;
    if (job->learning && job->at == 0) {
        learn(job, reply, size);
        job->have = 0;
    } else if (!is_same(&job->facts, reply, size)) {
        return fail_changed(job);
    }
    if (!job->got_whole) return true;
    job->have = 0;
    if (size != UNKNOWN && size > job->limit) return fail_limit(job);
    return !job->matches_cache;
}

static bool put_block(download *job, size_t size)
{
    ofly_remote_block block = {job->facts.version, (job->have - 1) / OFLY_BLOCK_BYTES};
    if (job->got_whole && block.index == KEPT_FROM_BLOCK) ofly_spool_keep(block.version, true);
    return ofly_spool_put(block, job->block, size, &job->error);
}

static bool write_body(ofly_sink *sink, const uint8_t *data, size_t size)
{
    download *job = (download *)sink;
    uint64_t start = job->at, most = job->learning && job->got_whole ? job->limit : job->facts.size;
    job->at += size;
    if (job->at > most)
        return job->learning && job->got_whole ? fail_limit(job) : fail_changed(job);
    while (job->have < job->at) {
        size_t within = job->have % OFLY_BLOCK_BYTES;
        size_t step = MIN(job->at - job->have, OFLY_BLOCK_BYTES - within);
        memcpy(job->block + within, data + (job->have - start), step);
        job->have += step;
        if (within + step == OFLY_BLOCK_BYTES && !put_block(job, OFLY_BLOCK_BYTES)) return false;
    }
    return true;
}

static bool ask(download *job, ofly_reply *reply)
{
    g_autofree char *range = g_strdup_printf("bytes=%" PRIu64 "-%" PRIu64, job->have, job->end - 1);
    ofly_request_desc desc = {job->name, job->ranged ? range : NULL, .sink = &job->sink};
    if (job->cached && !job->have) {
        desc.if_none_match = job->cached->etag;
        desc.etag_place = job->cached->place;
    }
    job->got_whole = job->needs_whole = false;
    g_autoptr(GError) cause = NULL;
    if (!ofly_request(&desc, reply, &cause) && !job->error) job->error = g_steal_pointer(&cause);
    if (job->error) return false;
    /* An empty file has no range at all. */
    if (reply->status == 416 && !job->learning) return fail_changed(job);
    job->needs_whole |= reply->status == 416;
    if (reply->status != 304) return true;
    if (!job->cached || job->cached->place != reply->place)
        return ofly_fail(&job->error, "HTTP 304 to a request that did not allow it");
    job->facts = *job->cached;
    job->facts.fresh_until = ofly_fresh_until(reply);
    job->facts.storable = ofly_may_store(reply);
    return job->matches_cache = true;
}

/* Asks again for the rest if a server limits the size of a range, or closes early. */
static bool bring(download *job)
{
    for (int fruitless = 0; fruitless < MAX_FRUITLESS_REPLIES;) {
        uint64_t had = job->have;
        g_auto(ofly_reply) reply = {0};
        if (!ask(job, &reply)) return false;
        if (job->matches_cache) return true;
        if (job->got_whole && job->learning) job->facts.size = job->have;
        if (job->got_whole && job->have != job->facts.size) return fail_changed(job);
        if (!job->needs_whole && job->have >= MIN(job->end, job->facts.size)) {
            size_t tail = job->have % OFLY_BLOCK_BYTES;
            return !tail || job->have < job->facts.size || put_block(job, tail);
        }
        job->ranged &= !job->needs_whole;
        fruitless += job->have <= had;
    }
    return ofly_fail(&job->error, "the server does not send the bytes that are asked for");
}

static bool run(download *job, const ofly_address *address, GError **error)
{
    job->sink = (ofly_sink){begin, write_body};
    job->have = job->first;
    if (!bring(job)) {
        g_propagate_error(error, job->error);
        return false;
    }
    ofly_remote_facts *facts = &job->facts;
    if (address->has_session) facts->storable = false; /* Google's terms limit storing. */
    uint64_t first = job->got_whole ? 0 : job->first / OFLY_BLOCK_BYTES;
    uint64_t end =
        job->have == facts->size ? ofly_block_count(facts) : job->have / OFLY_BLOCK_BYTES;
    bool stored = job->matches_cache ? facts->storable
                                     : ofly_http_cache_store(facts, first, end, address->grant);
    if (!job->learning) return true;
    facts->storable = stored;
    if (stored)
        ofly_http_cache_note(facts);
    else
        ofly_http_cache_forget(facts->key);
    return true;
}

static bool cache_has_all(const ofly_remote_facts *facts)
{
    ofly_remote_block block = {facts->version, 0};
    while (block.index < ofly_block_count(facts) && ofly_http_cache_has(block)) block.index++;
    return block.index == ofly_block_count(facts);
}

bool ofly_download_first(const char *name, uint64_t blocks, uint64_t limit,
                         ofly_remote_facts *facts, GError **error)
{
    g_auto(ofly_address) address = ofly_address_of(name);
    uint64_t key = ofly_http_cache_key(&address);
    bool found = ofly_http_cache_find(key, facts), complete = found && cache_has_all(facts);
    /* A file that is only partly here is always checked, since old and new blocks do not mix. */
    if (complete && facts->fresh_until * G_USEC_PER_SEC > (double)g_get_real_time()) return true;

    g_autofree download *job = g_new0(download, 1);
    job->name = name;
    job->facts.key = key;
    job->learning = true;
    job->cached = found && (complete || !facts->whole) ? facts : NULL;
    job->ranged = blocks > 0;
    job->end = blocks ? blocks * OFLY_BLOCK_BYTES : UNKNOWN;
    job->limit = limit;
    if (!run(job, &address, error)) return false;
    *facts = job->facts;
    return true;
}

bool ofly_download_more(const char *name, const ofly_remote_facts *facts, uint64_t first,
                        uint64_t end, GError **error)
{
    g_auto(ofly_address) address = ofly_address_of(name);
    g_autofree download *job = g_new0(download, 1);
    job->name = name;
    job->facts = *facts;
    job->ranged = !facts->whole;
    job->first = first * OFLY_BLOCK_BYTES;
    job->end = MIN(end * OFLY_BLOCK_BYTES, facts->size);
    job->limit = UNKNOWN;
    return run(job, &address, error);
}
