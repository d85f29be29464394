#include "io/uri.h"

#include <string.h>

#include "io/grant.h"

char *ofly_uri_name(const char *text)
{
    if (!ofly_is_url(text)) return g_strdup(text);
    g_auto(ofly_url) url = ofly_url_split(text);
    return ofly_grant_name(&url, NULL);
}

char *ofly_uri_untagged(const char *name)
{
    if (!ofly_is_url(name)) return g_strdup(name);
    g_auto(ofly_url) url = ofly_url_split(name);
    return g_strconcat(url.origin, url.path, NULL);
}

static char *fail_scheme(const char *reference, GError **error)
{
    return ofly_fail_null(error, "a \"%.20s:\" URI cannot be followed from here",
                          g_uri_peek_scheme(reference));
}

static char *resolve_remote(const char *base, const char *reference, GError **error)
{
    g_auto(ofly_url) parent = ofly_url_split(base);
    g_auto(ofly_url) url = ofly_url_follow(&parent, reference);
    return url.origin ? ofly_grant_name(&url, &parent) : fail_scheme(reference, error);
}

/* The path of a file: URI that names no other machine, or NULL. */
static const char *after_file_scheme(const char *uri)
{
    static const char *const starts[] = {"file:///", "file://localhost/", "file:/"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        size_t length = strlen(starts[i]);
        if (g_ascii_strncasecmp(uri, starts[i], length) == 0 && uri[length] != '/')
            return uri + length - 1;
    }
    return NULL;
}

char *ofly_uri_resolve(const char *base, const char *reference, GError **error)
{
    if (ofly_is_url(reference) || ofly_is_url(base))
        return resolve_remote(ofly_is_url(base) ? base : "http://", reference, error);
    const char *path = after_file_scheme(reference) ?: reference;
    if (g_uri_peek_scheme(path)) return fail_scheme(reference, error);
    g_autofree char *written = g_strndup(path, strcspn(path, "?#"));
    g_strdelimit(written, "\\", '/'); /* Tools on Windows write these. */
    g_autoptr(GString) decoded = ofly_percent_decode(written, strlen(written));
    if (strlen(decoded->str) < decoded->len) return ofly_fail_null(error, "a URI has %%00 in it");
    g_autofree char *file = g_canonicalize_filename(base, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    return g_canonicalize_filename(decoded->str, folder);
}
