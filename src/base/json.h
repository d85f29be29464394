/* Helpers around cJSON. Getters match keys in any letter case, as cJSON_GetObjectItem does. */
#pragma once

#include <cJSON.h>

#include "base/error.h"
#include "base/vec.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

bool ofly_looks_like_json(const void *bytes, size_t size);

/* Takes any encoding that ofly_decode_text does. The error gives the line and column. A string
 * ends at a \u0000, and of two members with one name the getters find the first. */
cJSON *ofly_json_parse(const void *bytes, size_t size, GError **error);

/* Indented, with a final line end. The caller frees it with g_free. */
char *ofly_json_print(const cJSON *json);
bool ofly_json_save(const char *path, const cJSON *json, GError **error);

/* Unlike cJSON's own, these keep every digit of a double. A value that is not finite is null. */
cJSON *ofly_json_new_number(double value);
cJSON *ofly_json_new_numbers(const double *values, int count);
void ofly_json_add_number(cJSON *object, const char *key, double value);
void ofly_json_add_vec(cJSON *object, const char *key, ofly_vec value);

/* These replace bytes that are not UTF-8, as file names may have. */
cJSON *ofly_json_new_text(const char *text);
void ofly_json_add_text(cJSON *object, const char *key, const char *text);
cJSON *ofly_json_new_texts(const char *const *texts); /* They end with NULL, or are NULL. */

void ofly_json_add_hash(cJSON *object, const char *key, uint64_t hash); /* As 16 hex digits. */
cJSON *ofly_json_append_object(cJSON *list);

/* These leave `value` alone if the key is absent, and fail if it holds the wrong type. */
bool ofly_json_get_number(const cJSON *object, const char *key, double *value, GError **error);
bool ofly_json_get_numbers(const cJSON *object, const char *key, double *values, int count,
                           GError **error);
bool ofly_json_get_text(const cJSON *object, const char *key, const char **value, GError **error);
/* A whole number below 2^32. */
bool ofly_json_get_size(const cJSON *object, const char *key, size_t *value, GError **error);

/* Fails unless `object` is an object whose keys are distinct and all in `known`, which ends with
 * NULL. */
bool ofly_json_check_keys(const cJSON *object, const char *const *known, GError **error);

/* Fails if `object`, a `kind` of file, has a "version" other than `known`. */
bool ofly_json_check_version(const cJSON *object, const char *kind, int known, GError **error);

/* Unlike cJSON_Compare, it minds the order of members and every digit. */
bool ofly_json_same(const cJSON *a, const cJSON *b);

/* What a path such as "loads.latency_ms.p95" leads to: NULL, NaN, "" or false if it is not there
 * or has another type. `json` may be NULL. */
const cJSON *ofly_item_at(const cJSON *json, const char *path);
double ofly_number_at(const cJSON *json, const char *path);
const char *ofly_text_at(const cJSON *json, const char *path);
bool ofly_true_at(const cJSON *json, const char *path);
cJSON *ofly_first_in(const cJSON *json, const char *path); /* Of the list or object there. */
