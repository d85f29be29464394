#include "io/data_url.h"

#include <string.h>

#include "io/url.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define SPACE " \t\n\f\r"

bool ofly_is_data_url(const char *text)
{
    return g_ascii_strncasecmp(text, "data:", 5) == 0;
}

/* GLib's decoder skips what it does not know, and drops a last group that lacks its padding. */
static bool decode_base64(GString *text)
{
    size_t end = strspn(text->str, BASE64_DIGITS SPACE), size;
    if (end + strspn(text->str + end, "=" SPACE) != text->len) return false;
    size_t digits = end;
    for (const char *at = text->str; (at = strpbrk(at, SPACE)) && at < text->str + end; at++)
        digits--;
    if (digits % 4 == 1) return false;
    g_string_append_len(g_string_truncate(text, end), "==", (gssize)(-digits % 4));
    if (!digits) return g_string_truncate(text, 0);
    g_base64_decode_inplace(text->str, &size);
    return g_string_truncate(text, size);
}

GBytes *ofly_data_url_decode(const char *url, GError **error)
{
    const char *comma = url + strcspn(url, ",#");
    if (*comma != ',') return ofly_fail_null(error, "a data: URI has no comma");
    g_autofree char *type = g_strndup(url, comma - url);
    g_autoptr(GString) body = ofly_percent_decode(comma + 1, strcspn(comma + 1, "#"));
    if (g_regex_match_simple("; *base64 *$", type, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
        !decode_base64(body))
        return ofly_fail_null(error, "a data: URI is not valid base64");
    return g_string_free_to_bytes(g_steal_pointer(&body));
}
