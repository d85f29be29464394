/* Totals and percentiles over frames, as run.json has them both. */
#pragma once

#include "base/json.h"

typedef struct ofly_summary ofly_summary;

/* A long one takes scratch space beside `path`, which errors name. */
ofly_summary *ofly_summary_new(const char *path);
void ofly_summary_free(ofly_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_summary, ofly_summary_free)

void ofly_summary_add(ofly_summary *summary, const cJSON *frame); /* In the order of the path. */

/* What the frames do not tell. */
typedef struct {
    const GPtrArray *failures; /* Messages, which the frames may have too; or NULL. */
    double wall_s, peak_rss_bytes;
} ofly_ending;

/* Call it once. It also reports a failure to add a frame. */
cJSON *ofly_summary_to_json(ofly_summary *summary, ofly_ending ending, GError **error);
