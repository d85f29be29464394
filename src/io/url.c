#include "io/url.h"

#include <string.h>
#include <xxhash.h>

void ofly_url_clear(ofly_url *url)
{
    g_free(url->origin);
    g_free(url->user);
    g_free(url->path);
    g_free(url->query);
    *url = (ofly_url){0};
}

bool ofly_is_url(const char *text)
{
    return g_ascii_strncasecmp(text, "http://", 7) == 0 ||
           g_ascii_strncasecmp(text, "https://", 8) == 0;
}

static bool is_escape(const char *at)
{
    return *at == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
}

GString *ofly_percent_decode(const char *text, size_t length)
{
    GString *out = g_string_sized_new(length);
    const char *end = text + length;
    for (const char *at; (at = memchr(text, '%', end - text));) {
        bool escape = end - at >= 3 && is_escape(at);
        g_string_append_len(out, text, at - text);
        g_string_append_c(
            out, escape ? g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2]) : '%');
        text = at + (escape ? 3 : 1);
    }
    return g_string_append_len(out, text, end - text);
}

/* Escapes what a request line cannot hold, and what is in `unsafe`. */
static char *escaped(const char *text, size_t length, const char *unsafe)
{
    GString *out = g_string_sized_new(length);
    for (const char *at = text; at < text + length; at++) {
        if ((*at == '%' && !is_escape(at)) || !g_ascii_isgraph(*at) || strchr(unsafe, *at))
            g_string_append_printf(out, "%%%02X", (unsigned char)*at);
        else
            g_string_append_c(out, *at);
    }
    return g_string_free(out, FALSE);
}

static char *without_dots(const char *path)
{
    GString *out = g_string_new(NULL);
    g_auto(GStrv) segments = g_strsplit(path + (*path == '/'), "/", 0);
    for (char **segment = segments; *segment; segment++) {
        bool up = g_str_equal(*segment, "..");
        if (up && out->len) g_string_truncate(out, strrchr(out->str, '/') - out->str);
        if (!up && !g_str_equal(*segment, "."))
            g_string_append_printf(out, "/%s", *segment);
        else if (!segment[1])
            g_string_append_c(out, '/');
    }
    if (!out->len) g_string_append_c(out, '/');
    return g_string_free(out, FALSE);
}

/* `rest` is a path within `folder`, then any query and fragment. */
static void set_path(ofly_url *url, const char *folder, const char *rest)
{
    size_t length = strcspn(rest, "?#");
    g_autofree char *own = g_strdelimit(escaped(rest, length, "\"<>^`{|}"), "\\", '/');
    g_autofree char *path = g_strconcat(*own == '/' ? "" : folder, own, NULL);
    const char *query = rest + length + (rest[length] == '?');
    url->path = without_dots(path);
    url->query = escaped(query, strcspn(query, "#"), "\"<>");
}

static const char *skip_user(const char *authority)
{
    size_t length = strcspn(authority, "/\\?#");
    const char *at = memrchr(authority, '@', length), *colon = memchr(authority, ':', length);
    /* What follows a colon and is no port is a password that has a slash in it. */
    if (!at && colon && *authority != '[' &&
        colon + 1 + strspn(colon + 1, "0123456789") != authority + length)
        at = strchr(colon, '@');
    return at ? at + 1 : authority;
}

ofly_url ofly_url_split(const char *text)
{
    bool secure = text[4] != ':';
    const char *authority = text + 7 + secure, *host = skip_user(authority);
    const char *usual_port = secure ? ":443" : ":80";
    size_t length = strcspn(host, "/\\?#");
    g_autofree char *lower = g_ascii_strdown(host, (gssize)length);
    if (g_str_has_suffix(lower, usual_port) || g_str_has_suffix(lower, ":"))
        *strrchr(lower, ':') = '\0';
    g_autofree char *safe = g_uri_escape_string(lower, ":[]", TRUE);
    /* With no host at all, libcurl would take the path for one. */
    ofly_url url = {g_strconcat(secure ? "https://" : "http://", *safe ? safe : ":", NULL),
                    .user = g_strndup(authority, host - authority - (host > authority))};
    set_path(&url, "/", host + length);
    return url;
}

uint64_t ofly_url_place(const ofly_url *url)
{
    g_autofree char *text = g_strconcat(url->origin, url->path, NULL);
    return XXH3_64bits(text, strlen(text));
}

char *ofly_url_join(const ofly_url *url)
{
    return g_strconcat(url->origin, url->path, *url->query ? "?" : "", url->query, NULL);
}

ofly_url ofly_url_follow(const ofly_url *base, const char *reference)
{
    if (ofly_is_url(reference)) return ofly_url_split(reference);
    if (g_uri_peek_scheme(reference)) return (ofly_url){0};
    if (g_str_has_prefix(reference, "//")) {
        g_autofree char *whole = g_strconcat(g_uri_peek_scheme(base->origin), ":", reference, NULL);
        return ofly_url_split(whole);
    }
    ofly_url url = {g_strdup(base->origin), .user = g_strdup("")};
    g_autofree char *folder = g_strdup(base->path);
    if (strcspn(reference, "?#")) strrchr(folder, '/')[1] = '\0';
    set_path(&url, folder, reference);
    return url;
}

static bool same_key(const char *a, const char *b)
{
    size_t length = strcspn(a, "=");
    return length == strcspn(b, "=") && memcmp(a, b, length) == 0;
}

static const char *find(GStrv parameters, const char *key)
{
    while (*parameters && !same_key(*parameters, key)) parameters++;
    return *parameters;
}

static void add(GString *query, const char *parameter)
{
    g_string_append_printf(query, "%s%s", query->len ? "&" : "", parameter);
}

char *ofly_query_get(const char *query, const char *key)
{
    g_auto(GStrv) parameters = g_strsplit(query, "&", 0);
    const char *found = find(parameters, key), *equals = found ? strchr(found, '=') : NULL;
    return equals ? g_strdup(equals + 1) : NULL;
}

char *ofly_query_without(const char *query, const char *key)
{
    GString *out = g_string_new(NULL);
    g_auto(GStrv) parameters = g_strsplit(query, "&", 0);
    for (char **parameter = parameters; *parameter; parameter++)
        if (!same_key(*parameter, key)) add(out, *parameter);
    return g_string_free(out, FALSE);
}

char *ofly_query_merge(const char *own, const char *inherited)
{
    GString *out = g_string_new(own);
    g_auto(GStrv) winners = g_strsplit(own, "&", 0), others = g_strsplit(inherited, "&", 0);
    for (char **parameter = others; *parameter; parameter++)
        if (!find(winners, *parameter)) add(out, *parameter);
    return g_string_free(out, FALSE);
}

char *ofly_query_without_tokens(const char *query, const char *issued)
{
    GString *out = g_string_new(NULL);
    g_auto(GStrv) parameters = g_strsplit(query, "&", 0), known = g_strsplit(issued, "&", 0);
    for (char **parameter = parameters; *parameter; parameter++)
        if (!g_strv_contains((const char *const *)known, *parameter) ||
            !g_regex_match_simple("^[^=]*(key|token|session|sig|secret|auth|pass|credential|jwt)",
                                  *parameter, G_REGEX_CASELESS, 0))
            add(out, *parameter);
    return g_string_free(out, FALSE);
}
