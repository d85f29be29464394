#include "base/json.h"

#include <string.h>

#include "base/json_fault.h"
#include "base/outfile.h"
#include "base/text.h"

enum { MOST_NUMBER_CHARS = 63 }; /* That cJSON reads. */

/* The code of the \u escape at `at`, or -1. */
static long code_at(const char *at)
{
    long code = at[0] == '\\' && at[1] == 'u' ? 0 : -1;
    for (int i = 2; i < 6 && code >= 0; i++)
        code = g_ascii_isxdigit(at[i]) ? code * 16 + g_ascii_xdigit_value(at[i]) : -1;
    return code;
}

/* cJSON refuses half a surrogate pair, which is valid JSON. And it ends the string at a \u without
 * digits, as in "data\update.las", which is not. */
static void mend_escapes(char *text)
{
    for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
        long code = code_at(at);
        if (at[1] == 'u' && code < 0) at[1] = '?';
        if (code < 0xd800 || code > 0xdfff) continue;
        if (code < 0xdc00 && code_at(at + 6) >> 10 == 0xdc00 >> 10)
            at += 6;
        else
            memcpy(at + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
    }
}

/* In place, so that all else keeps its column. Returns whether there were any. */
static bool shorten_numbers(char *text)
{
    bool found = false;
    for (char *at = text, *end; *at; at = end) {
        size_t length = strspn(at, "0123456789+-.eE");
        end = at + MAX(length, 1);
        if (*at == '"') {
            while (*end && *end != '"') end += *end == '\\' && end[1] ? 2 : 1;
            end += *end == '"';
        }
        if (length <= MOST_NUMBER_CHARS) continue;
        char *stop;
        double value = g_ascii_strtod(at, &stop);
        if (stop != end) continue;
        size_t used = strlen(g_ascii_dtostr(at, MOST_NUMBER_CHARS, value));
        memset(at + used, ' ', length - used);
        found = true;
    }
    return found;
}

cJSON *ofly_json_parse(const void *bytes, size_t size, GError **error)
{
    g_autofree char *text = ofly_decode_text(bytes, size, error);
    if (!text) return NULL;
    const char *end = text;
    mend_escapes(text);
    cJSON *json = cJSON_ParseWithOpts(text, &end, true);
    if (!json && shorten_numbers(text)) json = cJSON_ParseWithOpts(text, &end, true);
    if (!json) ofly_fail_json(text, end, error);
    return json;
}

char *ofly_json_print(const cJSON *json)
{
    g_autofree char *text = cJSON_Print(json);
    return g_strconcat(text, "\n", NULL);
}

bool ofly_json_save(const char *path, const cJSON *json, GError **error)
{
    g_autofree char *text = ofly_json_print(json);
    return ofly_save_text(path, text, error);
}

cJSON *ofly_json_new_number(double value)
{
    if (!isfinite(value)) return cJSON_CreateNull();
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) == value)
        return cJSON_CreateNumber(value);
    /* cJSON would print 15 digits whenever they come within rounding of the value. */
    cJSON *exact = cJSON_CreateRaw(g_ascii_dtostr(text, sizeof text, value));
    exact->valuedouble = value;
    return exact;
}

cJSON *ofly_json_new_numbers(const double *values, int count)
{
    cJSON *array = cJSON_CreateArray();
    for (int i = 0; i < count; i++) cJSON_AddItemToArray(array, ofly_json_new_number(values[i]));
    return array;
}

void ofly_json_add_number(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObject(object, key, ofly_json_new_number(value));
}

void ofly_json_add_vec(cJSON *object, const char *key, ofly_vec value)
{
    cJSON_AddItemToObject(object, key, ofly_json_new_numbers(value.axis, 3));
}

cJSON *ofly_json_new_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return cJSON_CreateString(valid);
}

void ofly_json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, ofly_json_new_text(text));
}

cJSON *ofly_json_new_texts(const char *const *texts)
{
    cJSON *list = cJSON_CreateArray();
    for (; texts && *texts; texts++) cJSON_AddItemToArray(list, ofly_json_new_text(*texts));
    return list;
}

void ofly_json_add_hash(cJSON *object, const char *key, uint64_t hash)
{
    g_autofree char *digits = g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
    cJSON_AddStringToObject(object, key, digits);
}

cJSON *ofly_json_append_object(cJSON *list)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

static bool is_finite_number(const cJSON *item)
{
    return cJSON_IsNumber(item) && isfinite(item->valuedouble);
}

bool ofly_json_get_number(const cJSON *object, const char *key, double *value, GError **error)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    if (!item) return true;
    if (!is_finite_number(item)) return ofly_fail(error, "\"%s\" must be a number", key);
    *value = item->valuedouble;
    return true;
}

bool ofly_json_get_numbers(const cJSON *object, const char *key, double *values, int count,
                           GError **error)
{
    const cJSON *array = cJSON_GetObjectItem(object, key);
    if (!array) return true;
    int found = 0;
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    for (; found < count && item && is_finite_number(item); item = item->next)
        values[found++] = item->valuedouble;
    return (found == count && !item) ||
           ofly_fail(error, "\"%s\" must be a list of %d numbers", key, count);
}

bool ofly_json_get_text(const cJSON *object, const char *key, const char **value, GError **error)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    if (!item) return true;
    if (!cJSON_IsString(item)) return ofly_fail(error, "\"%s\" must be a string", key);
    *value = item->valuestring;
    return true;
}

bool ofly_json_check_keys(const cJSON *object, const char *const *known, GError **error)
{
    if (!cJSON_IsObject(object)) return ofly_fail(error, "expected an object in { }");
    for (const cJSON *item = object->child; item; item = item->next) {
        if (ofly_parse_choice(item->string, known, "key", error) < 0) return false;
        if (cJSON_GetObjectItem(object, item->string) != item)
            return ofly_fail(error, "\"%s\" is given twice", item->string);
    }
    return true;
}

bool ofly_json_get_size(const cJSON *object, const char *key, size_t *value, GError **error)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    if (!item) return true;
    double number = cJSON_GetNumberValue(item);
    if (!(number >= 0 && number <= UINT32_MAX) || number != floor(number))
        return ofly_fail(error, "\"%s\" must be a whole number from 0 to %u", key, UINT32_MAX);
    *value = (size_t)number;
    return true;
}

bool ofly_looks_like_json(const void *bytes, size_t size)
{
    /* The zero that ends this list passes too, for UTF-16. */
    static const char before[] = " \t\r\n\xef\xbb\xbf\xff\xfe";
    const char *text = bytes;
    size_t at = 0;
    while (at < size && strchr(before, text[at])) at++;
    return at < size && text[at] == '{';
}

bool ofly_json_check_version(const cJSON *object, const char *kind, int known, GError **error)
{
    double version = known;
    return ofly_json_get_number(object, "version", &version, error) &&
           (version == known ||
            ofly_fail(error, "%s version %g is not one that this octofly reads", kind, version));
}

bool ofly_json_same(const cJSON *a, const cJSON *b)
{
    g_autofree char *first = cJSON_PrintUnformatted(a), *second = cJSON_PrintUnformatted(b);
    return g_strcmp0(first, second) == 0;
}

const cJSON *ofly_item_at(const cJSON *json, const char *path)
{
    size_t length = strcspn(path, ".");
    for (const cJSON *item = cJSON_IsObject(json) ? json->child : NULL; item; item = item->next)
        if (g_ascii_strncasecmp(item->string, path, length) == 0 && !item->string[length])
            return path[length] ? ofly_item_at(item, path + length + 1) : item;
    return NULL;
}

double ofly_number_at(const cJSON *json, const char *path)
{
    const cJSON *item = ofly_item_at(json, path);
    return cJSON_IsRaw(item) ? item->valuedouble : cJSON_GetNumberValue(item);
}

const char *ofly_text_at(const cJSON *json, const char *path)
{
    return cJSON_GetStringValue(ofly_item_at(json, path)) ?: "";
}

bool ofly_true_at(const cJSON *json, const char *path)
{
    return cJSON_IsTrue(ofly_item_at(json, path));
}

cJSON *ofly_first_in(const cJSON *json, const char *path)
{
    return cJSON_GetArrayItem(ofly_item_at(json, path), 0);
}
