/* Runs in the form that the page draws: a list for each number of the frames. */
#pragma once

#include "study/report/gallery.h"
#include "study/results.h"

/* `all` holds an ofly_results for each of `labels`. Returns a list with every scene that any has,
 * and adds to the gallery the frames most worth seeing. `comparison` may be NULL. */
cJSON *ofly_report_scenes(const GPtrArray *all, const char *const *labels, const cJSON *comparison,
                          ofly_gallery *gallery);

/* What a comparison in JSON, which may be NULL, says of a scene; or NULL. */
const cJSON *ofly_outcome_of(const cJSON *comparison, const char *name);
