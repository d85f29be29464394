/* A GET that sees itself through: it follows redirects, renews tokens and retries, all within
 * bounds. Any thread. */
#pragma once

#include "base/json.h"
#include "io/transfer.h"

typedef struct {
    const char *name; /* See uri.h. */
    const char *range, *if_none_match;
    uint64_t etag_place; /* `if_none_match` goes only to this ofly_url_place. */
    bool for_renewal;    /* So it must not start one. */
    ofly_sink *sink;
} ofly_request_desc;

/* Succeeds on a status of 200, 203, 206, 304 or 416. The error does not name the file. The caller
 * clears `reply`, which starts zeroed. */
bool ofly_request(const ofly_request_desc *desc, ofly_reply *reply, GError **error);

/* A document that holds tokens, and so passes through no cache. Errors name it. */
cJSON *ofly_request_json(const char *name, long *status, GError **error);
