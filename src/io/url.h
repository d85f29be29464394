/* HTTP and HTTPS URLs, as loosely as people and tools write them. Unlike GUri, this never rewrites
 * an escape, which would void a signature. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct {
    char *origin; /* "https://host:port" in lower case, without a default port. */
    char *user;   /* "name:password", or "". */
    char *path;   /* Starts with a slash, and has no dot segments. */
    char *query;  /* Without the question mark; may be "". */
} ofly_url;

void ofly_url_clear(ofly_url *url);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ofly_url, ofly_url_clear)

bool ofly_is_url(const char *text);
ofly_url ofly_url_split(const char *text); /* `text` must be a URL. */
char *ofly_url_join(const ofly_url *url);  /* Without the user. The caller frees it. */

/* A hash of the origin and path. The query is left out, as a signature in it differs each time. */
uint64_t ofly_url_place(const ofly_url *url);

/* Here and above, a % that starts no escape stands for itself. */
GString *ofly_percent_decode(const char *text, size_t length);

/* Where `reference` leads, with only the user and query that it has itself. All is NULL if it names
 * another scheme. */
ofly_url ofly_url_follow(const ofly_url *base, const char *reference);

/* The caller frees what these return. */
char *ofly_query_get(const char *query, const char *key); /* NULL if it is absent. */
char *ofly_query_without(const char *query, const char *key);
char *ofly_query_merge(const char *own, const char *inherited); /* `own` wins. */

/* `query` without the parameters that it shares with `issued` and that are named like tokens. */
char *ofly_query_without_tokens(const char *query, const char *issued);
