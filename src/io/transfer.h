/* One HTTP exchange. libcurl is loaded at the first, and one thread drives them all so that they
 * share connections. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct {
    long status;         /* 0 until a server answers. */
    GHashTable *headers; /* By name in lower case. */
    uint64_t body_bytes;
    double asked_at; /* Unix time. */

    /* For the caller to set. */
    bool redirected;
    uint64_t place; /* The ofly_url_place that answered. */
} ofly_reply;

void ofly_reply_clear(ofly_reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_reply, ofly_reply_clear)

const char *ofly_reply_text(const ofly_reply *reply, const char *header); /* "" if absent. */
double ofly_reply_date(const ofly_reply *reply, const char *header);      /* Unix time, or NaN. */
double ofly_reply_now(const ofly_reply *reply);    /* By the server's clock if it tells. */
bool ofly_reply_has_file(const ofly_reply *reply); /* Or a part of it. Not every 2xx does. */
bool ofly_reply_is_encoded(const ofly_reply *reply);

/* Takes the body of a reply that has the file, on the network's thread. `begin` comes again with
 * each retry. Either returns false to hear no more, which ends the exchange well. */
typedef struct ofly_sink ofly_sink;
struct ofly_sink {
    bool (*begin)(ofly_sink *sink, const ofly_reply *reply);
    bool (*write)(ofly_sink *sink, const uint8_t *data, size_t size);
};

typedef struct {
    const char *url, *authorization;
    const char *range, *if_none_match; /* Without a range, the body may travel compressed. */
    bool new_connection;
    double stall_ms;              /* It ends when next to nothing arrives for this long. */
    const atomic_bool *cancelled; /* May be NULL. */
    ofly_sink *sink;
} ofly_transfer_desc;

/* The codes of its errors, which never quote the URL. */
enum { OFLY_TRANSFER_HOPELESS, OFLY_TRANSFER_BROKEN };

/* Succeeds if a reply came, whatever its status. Replaces `reply`, but for the caller's fields. */
bool ofly_transfer(const ofly_transfer_desc *desc, ofly_reply *reply, GError **error);
