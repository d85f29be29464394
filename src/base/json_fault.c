#include "base/json_fault.h"

#include <cJSON.h>
#include <string.h>

/* The last character before `at` that is not a space; a comma at the start. */
static char mark_before(const char *text, const char *at)
{
    while (at > text && g_ascii_isspace(at[-1])) at--;
    return at > text ? at[-1] : ',';
}

/* Where a key should start with a quote, cJSON stops one character late. */
static const char *fault_near(const char *text, const char *stop)
{
    if (stop <= text + 1 || strchr(" \t\r\n\",:[{-0123456789", stop[-1])) return stop;
    char before = mark_before(text, stop - 1);
    bool late = before == ',' || (before == '{' && stop[-1] != '}');
    return stop - late;
}

static const char *likely_slip(const char *text, const char *at)
{
    char before = mark_before(text, at);
    if (strchr("]}", *at) && before == ',') return ": a comma must not end a list or an object";
    if (strchr("/#", *at)) return ": JSON has no comments";
    if (*at == '\\') return ": write \\\\ or / for a backslash";
    if (*at == '\'' || g_str_has_prefix(at, "\u201c")) return ": quotes must be plain double ones";
    if (!strchr(",:[{", before)) return strchr("\"[{", *at) ? ": is a comma or colon missing?" : "";
    return g_ascii_isalpha(*at) ? ": a word other than true, false or null needs quotes" : "";
}

bool ofly_fail_json(const char *text, const char *stop, GError **error)
{
    const char *fault = fault_near(text, stop);
    int line = 1, column = 1, depth = 0;
    for (const char *at = text; at < fault; at++) {
        bool line_end = *at == '\n' || (*at == '\r' && at[1] != '\n');
        line += line_end;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        column = line_end ? 1 : column + 1;
    }
    if (depth >= CJSON_NESTING_LIMIT)
        return ofly_fail(error, "the JSON nests deeper than %d", CJSON_NESTING_LIMIT);
    if (!*fault)
        return ofly_fail(error, "the JSON is cut short at line %d, column %d", line, column);
    return ofly_fail(error, "not valid JSON at line %d, column %d%s", line, column,
                     likely_slip(text, fault));
}
