#include "io/transfer.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/library.h"
#include "octofly/version.h"

enum { PROGRESS_BYTES = 8 << 10, MAX_IGNORED_BYTES = 256 << 10, MAX_HEADERS = 512, WATCH_MS = 20 };

#define FUNCTIONS(X)                                                                               \
    X(global_init)                                                                                 \
    X(getdate)                                                                                     \
    X(slist_append)                                                                                \
    X(slist_free_all)                                                                              \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(multi_init)                                                                                  \
    X(multi_setopt)                                                                                \
    X(multi_add_handle)                                                                            \
    X(multi_remove_handle) X(multi_perform) X(multi_info_read) X(multi_poll) X(multi_wakeup)
#define DECLARE(name) typeof(curl_##name) *(name);

static struct {
    FUNCTIONS(DECLARE)
} curl;

static struct {
    CURLM *multi;
    GAsyncQueue *arrivals;
    GThread *thread;
    atomic_bool stopping;
} network;

typedef struct {
    const ofly_transfer_desc *desc;
    ofly_reply *reply;
    CURL *handle;
    bool decodes, begun, satisfied;
    char *last_header; /* Its name, which the table owns. */
    long proxy_status;
    double progress_ms;
    uint64_t progress_bytes;
    CURLcode result;
    GAsyncQueue *done;
} exchange;

void ofly_reply_clear(ofly_reply *reply)
{
    g_clear_pointer(&reply->headers, g_hash_table_unref);
}

const char *ofly_reply_text(const ofly_reply *reply, const char *header)
{
    const char *text = reply->headers ? g_hash_table_lookup(reply->headers, header) : NULL;
    return text ? text : "";
}

double ofly_reply_date(const ofly_reply *reply, const char *header)
{
    time_t date = curl.getdate(ofly_reply_text(reply, header), NULL);
    return date < 0 ? NAN : (double)date;
}

double ofly_reply_now(const ofly_reply *reply)
{
    double date = ofly_reply_date(reply, "date");
    return isnan(date) ? (double)time(NULL) : date;
}

bool ofly_reply_has_file(const ofly_reply *reply)
{
    return reply->status == 200 || reply->status == 203 || reply->status == 206;
}

/* Object stores repeat whatever was uploaded with a file, such as "aws-chunked" or "UTF-8".
 * Browsers pass over those. */
bool ofly_reply_is_encoded(const ofly_reply *reply)
{
    const char *codings = ofly_reply_text(reply, "content-encoding");
    return *codings && g_regex_match_simple("\\b(gzip|deflate|br|zstd|compress)\\b", codings,
                                            G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void extend_header(ofly_reply *reply, const char *name, const char *joint, char *more)
{
    const char *before = ofly_reply_text(reply, name);
    g_hash_table_insert(reply->headers, g_strdup(name),
                        g_strconcat(before, *before ? joint : "", g_strstrip(more), NULL));
}

/* The lines of a list add up. Of another header the first counts. */
static void add_field(exchange *job, char *line, char *colon)
{
    static const char *const lists[] = {"cache-control", "content-encoding", "vary", NULL};
    g_autofree char *name = g_ascii_strdown(line, colon - line);
    if (!g_strv_contains(lists, name) && g_hash_table_contains(job->reply->headers, name)) return;
    extend_header(job->reply, name, ",", colon + 1);
    g_hash_table_lookup_extended(job->reply->headers, name, (void **)&job->last_header, NULL);
}

static size_t on_header(const char *data, size_t unit G_GNUC_UNUSED, size_t size, exchange *job)
{
    ofly_reply *reply = job->reply;
    g_autofree char *line = g_strndup(data, size);
    char *colon = strchr(line, ':');
    if (job->begun) return size;         /* A trailer. */
    if (*line == ' ' || *line == '\t') { /* libcurl does not unfold lines. */
        if (job->last_header) extend_header(reply, job->last_header, " ", line);
        return size;
    }
    job->last_header = NULL;
    if (g_str_has_prefix(line, "HTTP/")) {
        reply->status = strtol(line + strcspn(line, " "), NULL, 10);
        g_hash_table_remove_all(reply->headers);
    } else if (colon && g_hash_table_size(reply->headers) < MAX_HEADERS) {
        add_field(job, line, colon);
    }
    return size;
}

static bool wants_more(exchange *job, const uint8_t *data, size_t size)
{
    ofly_sink *sink = job->desc->sink;
    if (!ofly_reply_has_file(job->reply)) return job->reply->body_bytes < MAX_IGNORED_BYTES;
    if (!job->begun && !sink->begin(sink, job->reply)) return false;
    job->begun = true;
    return !size || sink->write(sink, data, size);
}

static size_t on_body(const uint8_t *data, size_t unit G_GNUC_UNUSED, size_t size, exchange *job)
{
    job->reply->body_bytes += size;
    job->satisfied = job->satisfied || !wants_more(job, data, size);
    return job->satisfied ? 0 : size;
}

static void finish(GHashTable *active, exchange *job, CURLcode result)
{
    g_hash_table_remove(active, job->handle);
    curl.multi_remove_handle(network.multi, job->handle);
    job->result = result;
    g_async_queue_push(job->done, job);
}

static void watch(GHashTable *active)
{
    double now = ofly_now_ms();
    g_autoptr(GList) jobs = g_hash_table_get_values(active);
    for (GList *at = jobs; at; at = at->next) {
        exchange *job = at->data;
        if (job->reply->body_bytes >= job->progress_bytes + PROGRESS_BYTES) {
            job->progress_bytes = job->reply->body_bytes;
            job->progress_ms = now;
        }
        if (now - job->progress_ms > job->desc->stall_ms ||
            (job->desc->cancelled && *job->desc->cancelled))
            finish(active, job, CURLE_OPERATION_TIMEDOUT);
    }
}

static void *drive(void *unused G_GNUC_UNUSED)
{
    /* OpenSSL raises this on a closed connection, and CURLOPT_NOSIGNAL leaves it to us. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);

    g_autoptr(GHashTable) active = g_hash_table_new(NULL, NULL);
    while (!network.stopping) {
        for (exchange *job; (job = g_async_queue_try_pop(network.arrivals));) {
            job->progress_ms = ofly_now_ms();
            g_hash_table_insert(active, job->handle, job);
            curl.multi_add_handle(network.multi, job->handle);
        }
        int count;
        curl.multi_perform(network.multi, &count);
        for (const CURLMsg *message; (message = curl.multi_info_read(network.multi, &count));)
            finish(active, g_hash_table_lookup(active, message->easy_handle), message->data.result);
        watch(active);
        curl.multi_poll(network.multi, NULL, 0, g_hash_table_size(active) ? WATCH_MS : INT_MAX,
                        NULL);
    }
    return NULL;
}

/* The TLS library tears itself down at exit, and must not be in use by then. */
static void stop(void)
{
    network.stopping = true;
    curl.multi_wakeup(network.multi);
    g_thread_join(network.thread);
}

static void *start(void *unused G_GNUC_UNUSED)
{
    GError *error = NULL;
#define LOAD(name)                                                                                 \
    if (!error)                                                                                    \
        curl.name = ofly_library_function("libcurl.so.4", "curl_" #name, "libcurl4", &error);
    FUNCTIONS(LOAD)
    if (error) return error;
    if (curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(network.multi = curl.multi_init()))
        return g_error_new(OFLY_ERROR, OFLY_TRANSFER_HOPELESS, "libcurl does not start");
    curl.multi_setopt(network.multi, CURLMOPT_MAXCONNECTS, 128L);
    network.arrivals = g_async_queue_new();
    network.thread = g_thread_new("network", drive, NULL);
    atexit(stop);
    return NULL;
}

static struct curl_slist *add_header(struct curl_slist *list, const char *name, const char *value)
{
    if (!value || !*value) return list;
    g_autofree char *line = g_strdelimit(g_strconcat(name, ": ", value, NULL), "\r\n", ' ');
    return curl.slist_append(list, line);
}

static void set_options(exchange *job, struct curl_slist *headers)
{
    const ofly_transfer_desc *desc = job->desc;
#define SET(option, value) curl.easy_setopt(job->handle, CURLOPT_##option, value)
    SET(URL, desc->url);
    SET(HTTPHEADER, headers);
    SET(USERAGENT, "octofly/" OFLY_VERSION);
    SET(ACCEPT_ENCODING, job->decodes ? "" : NULL);
    SET(FRESH_CONNECT, (long)desc->new_connection);
    SET(PIPEWAIT, (long)(!desc->new_connection && g_str_has_prefix(desc->url, "https")));
    SET(NOSIGNAL, 1L);
    SET(SUPPRESS_CONNECT_HEADERS, 1L);
    SET(BUFFERSIZE, 128L << 10);
    SET(HEADERFUNCTION, on_header);
    SET(HEADERDATA, job);
    SET(WRITEFUNCTION, on_body);
    SET(WRITEDATA, job);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    SET(QUICK_EXIT, 1L); /* Or giving up on a name lookup would stall every exchange. */
#endif
    const char *authorities = g_getenv("CURL_CA_BUNDLE");
    if (authorities && *authorities) SET(CAINFO, authorities);
}

static bool is_hopeless(CURLcode result)
{
    return result == CURLE_URL_MALFORMAT || result == CURLE_PEER_FAILED_VERIFICATION ||
           result == CURLE_SSL_CACERT_BADFILE || result == CURLE_UNSUPPORTED_PROTOCOL;
}

static exchange perform(const ofly_transfer_desc *desc, ofly_reply *reply, bool decodes)
{
    ofly_reply_clear(reply);
    *reply = (ofly_reply){.headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          .asked_at = (double)g_get_real_time() / G_USEC_PER_SEC,
                          .redirected = reply->redirected,
                          .place = reply->place};
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    exchange job = {desc, reply, curl.easy_init(), decodes, .done = done};
    struct curl_slist *headers = add_header(NULL, "Authorization", desc->authorization);
    headers = add_header(headers, "Range", desc->range);
    headers = add_header(headers, "Accept-Encoding", decodes ? NULL : "identity");
    headers = add_header(headers, "If-None-Match", desc->if_none_match);
    set_options(&job, headers);
    g_async_queue_push(network.arrivals, &job);
    curl.multi_wakeup(network.multi);
    g_async_queue_pop(done);
    curl.easy_getinfo(job.handle, CURLINFO_HTTP_CONNECTCODE, &job.proxy_status);
    curl.easy_cleanup(job.handle);
    curl.slist_free_all(headers);
    return job;
}

static bool fail_exchange(const exchange *job, GError **error)
{
    CURLcode result = job->result;
    if (job->proxy_status >= 300)
        g_set_error(error, OFLY_ERROR,
                    job->proxy_status < 500 ? OFLY_TRANSFER_HOPELESS : OFLY_TRANSFER_BROKEN,
                    "the proxy answers HTTP %ld", job->proxy_status);
    else
        g_set_error_literal(error, OFLY_ERROR,
                            is_hopeless(result) ? OFLY_TRANSFER_HOPELESS : OFLY_TRANSFER_BROKEN,
                            result == CURLE_OPERATION_TIMEDOUT ? "the server does not answer"
                            : result == CURLE_PARTIAL_FILE     ? "the reply is cut short"
                                                               : curl.easy_strerror(result));
    return false;
}

bool ofly_transfer(const ofly_transfer_desc *desc, ofly_reply *reply, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const GError *absent = g_once(&once, start, NULL);
    if (absent) return ofly_fail(error, "%s", absent->message);

    exchange job = perform(desc, reply, !desc->range);
    /* libcurl refuses a coding that it does not know. */
    if (job.result == CURLE_BAD_CONTENT_ENCODING && !ofly_reply_is_encoded(reply))
        job = perform(desc, reply, false);
    if (job.result == CURLE_OK && !job.satisfied) wants_more(&job, NULL, 0); /* An empty body. */
    return job.result == CURLE_OK || job.satisfied || fail_exchange(&job, error);
}
