#include "formats/rows/quoted.h"

#include "base/vectorized.h"
#include "formats/rows/cells.h"

enum { LONGEST_VALUE = 4096, WINDOW = 4 * LONGEST_VALUE };

static bool is_separator(char letter)
{
    return letter == ',' || letter == ';' || letter == '\t' || letter == '|';
}

/* Two stray quotes must not swallow the points between them. */
static bool hides_a_row(const char *first_break, const char *close, char separator)
{
    g_autoptr(GString) rest = g_string_new_len(first_break + 1, close - first_break - 1);
    g_string_append_c(rest, '\n');
    for (ofly_line line = {0}; ofly_next_line(rest, &line);)
        if (MAX(ofly_count_cells(line, (ofly_dialect){separator, '.'}).numbers,
                ofly_count_cells(line, (ofly_dialect){separator, ','}).numbers) >= 3)
            return true;
    return false;
}

/* Joins the lines of the value that opens at `at`, if one does, and returns its closing quote. */
static char *join_value(char *at, char before, const char *end)
{
    if (before != '\n' && !is_separator(before)) return at;
    char *close = (char *)ofly_closing_quote(at, at + MIN(end - at, LONGEST_VALUE));
    char *first_break = close ? memchr(at, '\n', close - at) : NULL;
    if (!first_break) return close ? close : at;
    char after = close[1 + strspn(close + 1, " ")];
    char separator = is_separator(before) ? before : after;
    if (!(after == '\n' || is_separator(after)) || !is_separator(separator) ||
        hides_a_row(first_break, close, separator))
        return at;
    for (at = first_break; at < close; at++)
        if (*at == '\n') *at = '\r';
    return close;
}

OFLY_VECTORIZED static bool has_odd_quote(ofly_line line)
{
    uint8_t quotes = 0;
    for (const char *at = line.at; at < line.end; at++) quotes += *at == '"';
    return quotes % 2;
}

void ofly_join_quoted_lines(GString *text)
{
    const char *end = text->str + text->len;
    for (ofly_line line = {0}; ofly_next_line(text, &line);) {
        if (!has_odd_quote(line)) continue;
        char *at = (char *)line.at;
        for (; at < end && *at != '\n'; at++)
            if (*at == '"') at = join_value(at, at == line.at ? '\n' : at[-1], end);
        if (at == end) return;
        line.end = at;
    }
}

/* The lines from `offset` on that finish a row that starts before it. The stretches on both sides
 * ask this alike, so each line goes to exactly one of them. */
static GString *read_overhang(ofly_input *input, ofly_encoding encoding, uint64_t offset,
                              GError **error)
{
    if (!offset) return g_string_new(NULL);
    g_autoptr(GString) window =
        ofly_read_lines(input, encoding, offset - MIN(offset, WINDOW), offset, error);
    GString *after =
        window ? ofly_read_lines(input, encoding, offset, offset + WINDOW, error) : NULL;
    if (!after) return NULL;
    size_t split = window->len;
    ofly_join_quoted_lines(g_string_append_len(window, after->str, after->len));
    const char *start = window->str + split;
    const char *row_end = split && start[-1] == '\r' ? memchr(start, '\n', after->len) : NULL;
    return g_string_truncate(after, row_end ? row_end + 1 - start : 0);
}

GString *ofly_read_joined_lines(ofly_input *input, ofly_encoding encoding, uint64_t from,
                                uint64_t to, GError **error)
{
    g_autoptr(GString) text = ofly_read_lines(input, encoding, from, to, error);
    if (!text || !memchr(text->str, '"', text->len)) return g_steal_pointer(&text);
    g_autoptr(GString) given = read_overhang(input, encoding, from, error);
    g_autoptr(GString) taken = given ? read_overhang(input, encoding, to, error) : NULL;
    if (!taken) return NULL;
    g_string_append_len(text, taken->str, taken->len);
    ofly_join_quoted_lines(g_string_erase(text, 0, MIN(given->len, text->len)));
    return g_steal_pointer(&text);
}
