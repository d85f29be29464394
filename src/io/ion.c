#include "io/ion.h"

#include "io/asset.h"
#include "io/html.h"
#include "io/options.h"
#include "io/request.h"
#include "io/uri.h"

#define DEFAULT_SERVER "https://api.cesium.com"

/* NULL for an empty one too. */
static const char *text_in(const cJSON *object, const char *key)
{
    const char *text = ofly_text_at(object, key);
    return *text ? text : NULL;
}

/* An asset that another provider serves has its type and URL under other keys. */
static bool read_url(const cJSON *reply, ofly_url *url, GError **error)
{
    const char *external = text_in(reply, "externalType");
    const char *type = external ? external : text_in(reply, "type");
    const char *text = (external ? text_in(reply, "options.url") : NULL) ?: text_in(reply, "url");
    if (!type) return ofly_fail(error, "the server's reply describes no asset");
    if (g_str_equal(type, "TERRAIN")) return ofly_fail(error, "terrain assets are not supported");
    if (g_strcmp0(text_in(reply, "type"), "IMAGERY") == 0)
        return ofly_fail(error, "it is imagery, and raster overlays are not supported");
    if (!g_str_equal(type, "3DTILES") && !g_str_equal(type, "GLTF"))
        return ofly_fail(error, "assets of type %.40s are not supported, only 3D Tiles", type);
    if (!text || !ofly_is_url(text))
        return ofly_fail(error, "the server gives no http or https URL for it");
    *url = ofly_url_split(text);
    return true;
}

/* The token is ion's, and not for another provider's server. */
static const char *bearer_in(const cJSON *reply)
{
    return text_in(reply, "externalType") ? NULL : text_in(reply, "accessToken");
}

bool ofly_ion_reissue(ofly_grant *grant, GError **error)
{
    g_autoptr(cJSON) reply = ofly_request_json(grant->endpoint, NULL, error);
    g_auto(ofly_url) url = {0};
    if (!reply || !read_url(reply, &url, error)) return false;
    ofly_grant_reissue(grant, &url, bearer_in(reply));
    return true;
}

/* A logo alone is credited by the text that stands for it, as it may not be drawn. */
static void add_credits(GStrvBuilder *credits, const char *html)
{
    g_autofree char *text = ofly_html_text(html);
    g_auto(GStrv) alternatives = ofly_html_image_attributes(html, "alt");
    if (*text)
        g_strv_builder_add(credits, text);
    else
        g_strv_builder_addv(credits, (const char **)alternatives);
}

static void add_logos(GStrvBuilder *logos, const char *html, const char *server)
{
    g_auto(GStrv) sources = ofly_html_image_attributes(html, "src");
    for (char **source = sources; *source; source++) {
        g_autofree char *logo = ofly_asset_resolve(server, *source, NULL);
        if (logo) g_strv_builder_add(logos, logo);
    }
}

static void read_attributions(const cJSON *reply, const char *endpoint, ofly_ion_asset *asset)
{
    g_autofree char *server = ofly_uri_untagged(endpoint); /* A logo gets no token. */
    g_autoptr(GStrvBuilder) credits = g_strv_builder_new(), logos = g_strv_builder_new();
    const cJSON *list = cJSON_GetObjectItem(reply, "attributions");
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        if (!text_in(item, "html")) continue;
        g_autofree char *html = g_utf8_make_valid(text_in(item, "html"), -1);
        add_credits(credits, html);
        add_logos(logos, html, server);
    }
    asset->credits = g_strv_builder_end(credits);
    asset->logos = g_strv_builder_end(logos);
}

/* Leaves in `advice` what to tell a user whom the server turns away. */
static char *endpoint_of(const ofly_ion_desc *desc, const char **advice, GError **error)
{
    g_autofree char *chosen = ofly_environment_text(OFLY_ENV_ION_SERVER);
    const char *trusted = chosen ? chosen : DEFAULT_SERVER;
    const char *server = desc->server ? desc->server : trusted;
    if (!ofly_is_url(trusted) || !ofly_is_url(server))
        return ofly_fail_null(error, "the ion server must be an http or https URL");
    g_auto(ofly_url) url = ofly_url_split(server), home = ofly_url_split(trusted);
    bool at_home = g_str_equal(url.origin, home.origin);
    g_autofree char *token = desc->token ? g_strstrip(g_strdup(desc->token))
                             : at_home   ? ofly_environment_text(OFLY_ENV_ION_TOKEN)
                                         : NULL;
    *advice = token     ? "the token is not good for it"
              : at_home ? "set " OFLY_ENV_ION_TOKEN ", or give the layer a token"
                        : "the layer has no token, and " OFLY_ENV_ION_TOKEN
                          " goes to the scene's own server only if --ion-server names it too";
    /* A server that is run in-house may need none. */
    if (!token && g_str_equal(url.origin, DEFAULT_SERVER))
        return ofly_fail_null(error, "%s", *advice);

    g_autofree char *escaped = g_uri_escape_string(token ? token : "", NULL, FALSE);
    g_autofree char *folder = url.path, *query = url.query;
    url.path = g_strdup_printf("%s%sv1/assets/%" G_GUINT64_FORMAT "/endpoint", folder,
                               g_str_has_suffix(folder, "/") ? "" : "/", desc->asset);
    url.query = token ? g_strconcat("access_token=", escaped, NULL) : g_strdup(query);
    return ofly_grant_name(&url, NULL);
}

static bool open_asset(const ofly_ion_desc *desc, ofly_ion_asset *asset, GError **error)
{
    const char *advice;
    long status;
    g_autofree char *endpoint = endpoint_of(desc, &advice, error);
    if (!endpoint) return false;
    g_autoptr(cJSON) reply = ofly_request_json(endpoint, &status, error);
    if (!reply) return (status == 401 || status == 403) && ofly_fail_in(error, advice);
    g_auto(ofly_url) url = {0};
    if (!read_url(reply, &url, error)) return false;
    asset->name = ofly_grant_from_endpoint(endpoint, &url, bearer_in(reply))->root_name;
    read_attributions(reply, endpoint, asset);
    return true;
}

bool ofly_ion_open(const ofly_ion_desc *desc, ofly_ion_asset *asset, GError **error)
{
    if (open_asset(desc, asset, error)) return true;
    g_prefix_error(error, "ion asset %" G_GUINT64_FORMAT ": ", desc->asset);
    return false;
}
