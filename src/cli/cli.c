#include "cli/cli.h"

#include <stdio.h>

#include "base/progress.h"
#include "base/text.h"
#include "cli/flag_spelling.h"
#include "io/options.h"
#include "io/uri.h"

/* Through the environment, so that the programs that a command starts obey them too. */
static gboolean set_network_option(const char *flag, const char *value, void *unused G_GNUC_UNUSED,
                                   GError **error)
{
    g_setenv(g_str_equal(flag, "--ion-server")   ? OFLY_ENV_ION_SERVER
             : g_str_equal(flag, "--http-cache") ? OFLY_ENV_HTTP_CACHE
                                                 : OFLY_ENV_HTTP_TIMEOUT,
             value, TRUE);
    return ofly_http_options_read(&(ofly_http_options){0}, error);
}

static void add_network_options(GOptionContext *options)
{
#define OPTION(name, help, placeholder)                                                            \
    {                                                                                              \
        name, 0, G_OPTION_FLAG_FILENAME | G_OPTION_FLAG_NOALIAS, G_OPTION_ARG_CALLBACK,            \
            set_network_option, help, placeholder                                                  \
    }
    static const GOptionEntry entries[] = {
        OPTION("http-timeout", "Give a request up after this long, retries included [100]",
               "SECONDS"),
        OPTION("http-cache", "Downloads to keep on disk; 0: none [2G]", "BYTES"),
        OPTION("ion-server", "The Cesium ion server that gets " OFLY_ENV_ION_TOKEN, "URL"),
        {0}};
    GOptionGroup *group =
        g_option_group_new("network", "Network Options:", "Show the options for URLs", NULL, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_add_group(options, group);
}

GStrv ofly_cli_parse(GOptionContext *options, const GOptionEntry *entries, char **argv,
                     unsigned least, unsigned most, GError **error)
{
    g_auto(GStrv) rest = NULL;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL}, {0}};
    g_option_context_add_main_entries(options, entries, NULL);
    g_option_context_add_main_entries(options, remaining, NULL);
    add_network_options(options);
    g_auto(GStrv) words = ofly_cli_spell_switches(options, argv, error);
    if (!words) return NULL;
    if (!g_option_context_parse_strv(options, &words, error)) {
        if (g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
            ofly_cli_suggest_flag(options, argv, error);
        return NULL;
    }
    unsigned count = rest ? g_strv_length(rest) : 0;
    if (count < least)
        return ofly_fail_null(error, "an argument is missing; see octofly %s --help", argv[0]);
    g_autofree char *extra = count > most ? ofly_uri_untagged(rest[most]) : NULL;
    if (extra) return ofly_fail_null(error, "unexpected argument \"%s\"", extra);
    return rest ? g_steal_pointer(&rest) : g_new0(char *, 1);
}

bool ofly_cli_require(const char *flag, const char *text, GError **error)
{
    return (text && *text) || ofly_fail(error, "%s is required", flag);
}

bool ofly_cli_count(const char *flag, const char *text, uint64_t min, uint64_t max, uint64_t *value,
                    GError **error)
{
    return !text || ofly_parse_count(text, min, max, value, error) || ofly_fail_in(error, flag);
}

bool ofly_cli_bytes(const char *flag, const char *text, uint64_t *value, GError **error)
{
    return !text || ofly_parse_bytes(text, value, error) || ofly_fail_in(error, flag);
}

void ofly_cli_complain(const char *message)
{
    g_autofree char *line = ofly_one_line(message);
    ofly_progress_end();
    fprintf(stderr, "octofly: %s\n", line);
}

void ofly_cli_complain_all(const GPtrArray *messages)
{
    enum { MOST = 20 };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < messages->len; i++)
        if (g_hash_table_add(seen, messages->pdata[i]) && g_hash_table_size(seen) <= MOST)
            ofly_cli_complain(messages->pdata[i]);
    unsigned distinct = g_hash_table_size(seen);
    if (distinct > MOST) fprintf(stderr, "octofly: and %u more\n", distinct - MOST);
}
