#include "io/html.h"

#include <stdlib.h>

static gboolean decode_entity(const GMatchInfo *match, GString *out, void *unused G_GNUC_UNUSED)
{
    static const char *const names[][2] = {{"amp", "&"},   {"lt", "<"},   {"gt", ">"},
                                           {"quot", "\""}, {"apos", "'"}, {"nbsp", " "},
                                           {"copy", "©"},  {"reg", "®"},  {"trade", "™"}};
    g_autofree char *name = g_match_info_fetch(match, 1);
    bool hex = g_ascii_tolower(name[1]) == 'x';
    gunichar code = *name == '#' ? strtoul(name + 1 + hex, NULL, hex ? 16 : 10) : 0;
    size_t before = out->len;
    if (code && g_unichar_validate(code)) g_string_append_unichar(out, code);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i][0])) g_string_append(out, names[i][1]);
    if (out->len == before) g_string_append_printf(out, "&%s;", name);
    return FALSE;
}

static char *replaced(const char *text, const char *pattern, const char *with)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, with, 0, NULL) ?: g_strdup("");
}

static char *decoded(const char *text)
{
    g_autoptr(GRegex) entity = g_regex_new("&(#?\\w++);", 0, 0, NULL);
    char *plain = g_regex_replace_eval(entity, text, -1, 0, 0, decode_entity, NULL, NULL);
    return plain ? g_strstrip(plain) : g_strdup("");
}

char *ofly_html_text(const char *html)
{
    g_autofree char *joined =
        replaced(html, "</?(a|b|i|u|em|strong|span|small|sub|sup)\\b[^<>]*+>", "");
    g_autofree char *bare = replaced(joined, "(<[^<>]*+>|\\s)++", " ");
    return decoded(bare);
}

GStrv ofly_html_image_attributes(const char *html, const char *name)
{
    g_autofree char *pattern =
        g_strdup_printf("<img\\b[^<>]*?\\s%s\\s*=\\s*(?|\"([^\"]*+)|'([^']*+)|([^\\s>]++))", name);
    g_autoptr(GRegex) image = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match(image, html, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 1);
        g_autofree char *value = decoded(written);
        if (*value) g_strv_builder_add(values, value);
    }
    return g_strv_builder_end(values);
}
