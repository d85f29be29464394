/* data: URLs, read as browsers read them (the Fetch standard). */
#pragma once

#include "base/error.h"

bool ofly_is_data_url(const char *text);
GBytes *ofly_data_url_decode(const char *url, GError **error);
