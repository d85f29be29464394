/* JSON5: JSON with comments, bare keys, single quotes, trailing commas and looser numbers. */
#pragma once

#include "base/json.h"

/* `text` is UTF-8, and its lines end with \n alone. Infinity and NaN become null. The error gives
 * the line. */
cJSON *ofly_json5_parse(const char *text, GError **error);
