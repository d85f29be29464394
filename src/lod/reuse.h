/* Files that each name the next several times make a tree that grows exponentially. This keeps
 * count of what such repeats take, for a source whose files name others. See docs/limits.md. */
#pragma once

#include "lod/node.h"

typedef struct ofly_reuse ofly_reuse;

ofly_reuse *ofly_reuse_new(void);
void ofly_reuse_free(ofly_reuse *reuse); /* Accepts NULL. */

/* For a source's `load`: the payload's nodes come from this path or URL. */
void ofly_payload_set_file(ofly_payload *payload, const char *path);

/* Counts a loaded payload, once for each place in the tree however often it is loaded there. Any
 * thread may call it. */
void ofly_reuse_count(ofly_reuse *reuse, ofly_payload *payload);

/* Fails, from then on, once the limit is passed. The error starts with `name`. `reuse` may be
 * NULL. */
bool ofly_reuse_check(const ofly_reuse *reuse, const char *name, GError **error);
