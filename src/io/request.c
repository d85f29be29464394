#include "io/request.h"

#include <stdlib.h>

#include "base/clock.h"
#include "io/errand.h"
#include "io/options.h"
#include "io/renewal.h"

enum {
    MAX_REDIRECTS = 10,
    MAX_FAULTS = 7,
    MAX_REFUSALS = 16,
    MAX_OWN_RENEWALS = 2,
    MAX_JSON_BYTES = 64 << 20,
    HEADWAY_BYTES = 1 << 20,
};

_Thread_local ofly_errand *ofly_current_errand;

/* Each time a server has let a whole round of requests die, the next get a quarter of the time. It
 * is never taken for dead outright, so a few dead tiles cannot fail the good ones. */
typedef struct {
    int dead_rounds; /* Since its last answer. */
    double round_ended_ms, answer_ms;
} server;

static GMutex lock;
static GHashTable *servers;

static server *server_of(const char *name)
{
    g_auto(ofly_url) url = ofly_url_split(name);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!servers) servers = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(servers, url.origin))
        g_hash_table_insert(servers, g_strdup(url.origin), g_new0(server, 1));
    return g_hash_table_lookup(servers, url.origin);
}

static double patience_with(const server *host, double timeout_ms)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    double shortened = ldexp(timeout_ms, -2 * MIN(host->dead_rounds, 3));
    return MIN(timeout_ms, MAX(shortened, 8 * host->answer_ms));
}

static void note_answer(server *host, double took_ms)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    host->dead_rounds = 0;
    host->answer_ms = took_ms;
}

static void note_death(server *host, double began_ms)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (began_ms < host->round_ended_ms) return;
    host->dead_rounds++;
    host->round_ended_ms = ofly_now_ms();
}

static bool is_upgrade(const char *from, const char *to)
{
    return g_str_has_prefix(from, "http:") && g_str_has_prefix(to, "https:") &&
           g_str_equal(from + strlen("http"), to + strlen("https"));
}

static bool is_redirect(const ofly_reply *reply)
{
    return reply->status / 100 == 3 && reply->status != 304 && *ofly_reply_text(reply, "location");
}

/* Tokens stay behind when a redirect leaves their origin, even if the server repeats them. */
static bool follow(const ofly_request_desc *desc, const ofly_address *address,
                   ofly_transfer_desc transfer, ofly_reply *reply, GError **error)
{
    const ofly_url *issued = &address->url;
    g_autofree char *target = ofly_url_join(issued);
    transfer.authorization = address->authorization;
    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
        g_auto(ofly_url) from = ofly_url_split(target);
        reply->place = ofly_url_place(&from);
        reply->redirected = hops > 0;
        transfer.url = target;
        transfer.if_none_match = reply->place == desc->etag_place ? desc->if_none_match : NULL;
        if (!ofly_transfer(&transfer, reply, error)) return false;
        if (!is_redirect(reply)) return true;
        g_auto(ofly_url) to = ofly_url_follow(&from, ofly_reply_text(reply, "location"));
        if (!to.origin)
            return ofly_fail(error, "redirected to something that is not http or https");
        bool home = g_str_equal(to.origin, issued->origin) || is_upgrade(issued->origin, to.origin);
        g_autofree char *query = to.query;
        to.query = ofly_query_without_tokens(query, home ? "" : issued->query);
        transfer.authorization = home ? address->authorization : NULL;
        g_free(target);
        target = ofly_url_join(&to);
    }
    return ofly_fail(error, "redirected more than %d times", MAX_REDIRECTS);
}

typedef struct {
    const ofly_request_desc *desc;
    ofly_reply *reply;
    server *host;
    double patience_ms, began_ms;
    int attempts, faults, refusals, own_renewals;
    bool broken;
} request;

typedef enum { SUCCEEDED, FAILED, RENEWED, TRY_LATER } outcome;

static bool may_have_expired(const ofly_address *address, long status)
{
    if (address->has_session && status == 400) return true;
    return (status == 401 || status == 403) &&
           (address->has_session || (address->grant && address->grant->endpoint));
}

static outcome renew(request *job, const ofly_address *address, GError **error)
{
    bool own = address->generation == address->grant->generation;
    if (++job->refusals > MAX_REFUSALS || (own && ++job->own_renewals > MAX_OWN_RENEWALS))
        return FAILED;
    g_autoptr(GError) cause = NULL;
    if (ofly_renew(address, &cause)) return RENEWED;
    if (cause) {
        g_clear_error(error);
        ofly_fail(error, "HTTP %ld, and the token cannot be renewed: %s", job->reply->status,
                  cause->message);
    }
    return FAILED;
}

static const char *meaning_of(long status)
{
    return status == 404 || status == 410   ? " (not found)"
           : status == 401 || status == 403 ? " (access denied)"
           : status == 202                  ? " (not ready)"
           : status == 204                  ? " (no content)"
           : status == 407                  ? " (the proxy wants a password)"
           : status == 429                  ? " (too many requests)"
           : status >= 500                  ? " (server error)"
                                            : "";
}

static outcome attempt(request *job, GError **error)
{
    const ofly_request_desc *desc = job->desc;
    g_auto(ofly_address) address = ofly_address_of(desc->name);
    double sent_ms = ofly_now_ms(), spent_ms = sent_ms - job->began_ms;
    ofly_transfer_desc transfer = {
        .range = desc->range,
        .new_connection = job->broken,
        .stall_ms = MIN(MAX(job->patience_ms / 5, spent_ms * 1.5), job->patience_ms - spent_ms),
        .cancelled = ofly_current_errand ? ofly_current_errand->cancelled : NULL,
        .sink = desc->sink,
    };
    job->attempts++;
    job->broken = !follow(desc, &address, transfer, job->reply, error);
    if (job->broken) return (*error)->code == OFLY_TRANSFER_BROKEN ? TRY_LATER : FAILED;

    long status = job->reply->status;
    bool passing =
        status == 202 || status == 408 || status == 429 || (status >= 500 && status != 501);
    if (!passing) note_answer(job->host, ofly_now_ms() - sent_ms);
    if (ofly_reply_has_file(job->reply) || status == 304 || status == 416) {
        if (address.grant && !desc->for_renewal && address.generation > address.grant->proven)
            address.grant->proven = address.generation;
        return SUCCEEDED;
    }
    ofly_fail(error, "HTTP %ld%s", status, meaning_of(status));
    if (passing) return TRY_LATER;
    return !desc->for_renewal && may_have_expired(&address, status) ? renew(job, &address, error)
                                                                    : FAILED;
}

static double retry_after_ms(const ofly_reply *reply)
{
    const char *text = ofly_reply_text(reply, "retry-after");
    double seconds = g_ascii_isdigit(*text)
                         ? g_ascii_strtod(text, NULL)
                         : ofly_reply_date(reply, "retry-after") - ofly_reply_now(reply);
    return seconds > 0 ? seconds * 1000 : 0;
}

/* Returns false if it is time to give up instead. */
static bool back_off(request *job)
{
    const ofly_reply *reply = job->reply;
    /* A long download that breaks has not used up its time by waiting. */
    if (reply->body_bytes > HEADWAY_BYTES) job->began_ms = ofly_now_ms();
    double asked_ms = retry_after_ms(reply);
    double own_ms = ldexp(job->patience_ms / 2000, MIN(job->attempts, 8));
    double until_ms = ofly_now_ms() + fmax(asked_ms, own_ms * g_random_double_range(0.5, 1));
    job->faults += job->broken || (reply->status != 429 && asked_ms == 0);
    if (job->faults == MAX_FAULTS || until_ms >= job->began_ms + job->patience_ms) return false;
    for (double left; (left = until_ms - ofly_now_ms()) > 0 && !ofly_errand_is_cancelled();)
        g_usleep((gulong)(MIN(left, 50) * 1000));
    return true;
}

bool ofly_request(const ofly_request_desc *desc, ofly_reply *reply, GError **error)
{
    ofly_http_options options;
    if (!ofly_http_options_read(&options, error)) return false;
    request job = {desc, reply, server_of(desc->name), .began_ms = ofly_now_ms()};
    job.patience_ms = patience_with(job.host, options.timeout_ms);
    while (!ofly_errand_is_cancelled()) {
        g_autoptr(GError) cause = NULL;
        outcome result = attempt(&job, &cause);
        if (result == SUCCEEDED) return true;
        if (result == FAILED) return ofly_fail(error, "%s", cause->message);
        if (result == RENEWED || ofly_errand_is_cancelled() || back_off(&job)) continue;
        note_death(job.host, job.began_ms);
        return ofly_fail(error, "given up: %s", cause->message);
    }
    return ofly_fail(error, "cancelled");
}

typedef struct {
    ofly_sink sink;
    GByteArray *bytes;
} collector;

static bool begin_collecting(ofly_sink *sink, const ofly_reply *reply G_GNUC_UNUSED)
{
    g_byte_array_set_size(((collector *)sink)->bytes, 0);
    return true;
}

static bool collect(ofly_sink *sink, const uint8_t *data, size_t size)
{
    return g_byte_array_append(((collector *)sink)->bytes, data, size)->len < MAX_JSON_BYTES;
}

cJSON *ofly_request_json(const char *name, long *status, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(4096);
    collector body = {{begin_collecting, collect}, bytes};
    g_auto(ofly_reply) reply = {0};
    ofly_request_desc desc = {name, .for_renewal = true, .sink = &body.sink};
    cJSON *json = NULL;
    if (ofly_request(&desc, &reply, error) &&
        !(json = ofly_json_parse(bytes->data, bytes->len, NULL)))
        ofly_fail(error, "the reply is not JSON");
    if (status) *status = reply.status;
    if (!json) ofly_fail_in(error, name);
    return json;
}
