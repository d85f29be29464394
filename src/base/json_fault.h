/* Says what is wrong with a text that is not JSON. */
#pragma once

#include "base/error.h"

/* `stop` is where cJSON gave up. Returns false. */
bool ofly_fail_json(const char *text, const char *stop, GError **error);
