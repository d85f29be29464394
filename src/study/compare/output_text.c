#include <string.h>

#include "study/compare/output.h"

typedef struct {
    char text[32];
} cell;

static cell number(double value)
{
    cell result = {"-"};
    if (!isnan(value))
        g_snprintf(result.text, sizeof result.text, value == round(value) ? "%.0f" : "%.2f", value);
    return result;
}

static cell change(const ofly_check *check)
{
    cell result = {""};
    if (check->before > 0 && check->before != check->after && !isnan(check->after))
        g_snprintf(result.text, sizeof result.text, "%+.1f%%",
                   (check->after / check->before - 1) * 100);
    return result;
}

/* Why a check failed, and where. */
static char *account_of(const ofly_check *check)
{
    GString *text = g_string_new(check->message);
    if (check->stage) g_string_append_printf(text, "; stage %s", check->stage);
    for (int i = 0; i < check->worst_count; i++) {
        const ofly_frame_change *frame = &check->worst[i];
        g_string_append_printf(text, "%s %.0f", i ? "," : "; worst frames:", frame->index);
        if (!isnan(frame->before))
            g_string_append_printf(text, " (%s to %s)", number(frame->before).text,
                                   number(frame->after).text);
        else if (!isnan(frame->after))
            g_string_append_printf(text, " (%s)", number(frame->after).text);
    }
    return g_string_free(text, FALSE);
}

/* Rows that say nothing are left out: equal counts, and stages' times unless something failed. */
static bool is_worth_a_row(const ofly_scene_report *report, const ofly_check *check)
{
    if (check->status != OFLY_CHECK_SHOWN) return check->status != OFLY_CHECK_SAME;
    bool is_stage_time = check->stage && g_strcmp0(check->unit, "ms") == 0;
    return check->before != check->after && (!is_stage_time || ofly_failure_count(report));
}

static bool has_rows(const ofly_scene_report *report)
{
    for (unsigned i = 0; i < report->checks->len; i++)
        if (is_worth_a_row(report, report->checks->pdata[i])) return true;
    return false;
}

static void append_summary(GString *out, const GPtrArray *reports)
{
    unsigned failed = 0;
    for (unsigned i = 0; i < reports->len; i++) failed += ofly_failure_count(reports->pdata[i]) > 0;
    g_string_append_printf(out, "%s: %u of %u scene%s failed\n", failed ? "FAIL" : "PASS", failed,
                           reports->len, reports->len == 1 ? "" : "s");
}

char *ofly_comparison_table(const GPtrArray *reports)
{
#define ROW "  %-28s %14s %14s %9s  %s\n"
    GString *out = g_string_new(NULL);
    for (unsigned s = 0; s < reports->len; s++) {
        const ofly_scene_report *report = reports->pdata[s];
        g_string_append_printf(out, "%s: %s\n", report->name, ofly_scene_verdict(report));
        if (has_rows(report))
            g_string_append_printf(out, ROW, "metric", "base", "new", "change", "status");
        for (unsigned i = 0; i < report->checks->len; i++) {
            const ofly_check *check = report->checks->pdata[i];
            if (!is_worth_a_row(report, check)) continue;
            g_string_append_printf(out, ROW, check->metric, number(check->before).text,
                                   number(check->after).text, change(check).text,
                                   ofly_check_status_names[check->status]);
            g_autofree char *account = check->message ? account_of(check) : NULL;
            if (account) g_string_append_printf(out, "    %s\n", account);
        }
        for (unsigned i = 0; i < report->notes->len; i++)
            g_string_append_printf(out, "  %s\n", (char *)report->notes->pdata[i]);
        g_string_append_c(out, '\n');
    }
    append_summary(out, reports);
    return g_string_free(out, FALSE);
}

/* GitHub links a bare "scheme://" or "www.". */
static bool starts_link(const char *text, const char *at)
{
    return g_str_has_prefix(at, "://") ||
           (at - text >= 3 && g_ascii_strncasecmp(at - 3, "www.", 4) == 0);
}

/* Keeps names and paths from turning into markup, links or mentions. Mentions and the numbers of
 * issues are found after escapes are undone, so a space of no width breaks those. */
static void append_markdown(GString *out, const char *before, const char *text, const char *after)
{
    g_string_append(out, before);
    for (const char *at = text; *at; at++) {
        bool inside_word = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("<>&|", *at))
            g_string_append_printf(out, "&#%d;", *at);
        else if (strchr("\\`*[]!~$", *at) || (*at == '_' && !inside_word) || starts_link(text, at))
            g_string_append_printf(out, "\\%c", *at);
        else if (*at == '@' || *at == '#')
            g_string_append_printf(out, "%c&#8203;", *at);
        else
            g_string_append_c(out, *at);
    }
    g_string_append(out, after);
}

char *ofly_comparison_markdown(const GPtrArray *reports)
{
    GString *out = g_string_new("## octofly ");
    append_summary(out, reports);
    for (unsigned s = 0; s < reports->len; s++) {
        const ofly_scene_report *report = reports->pdata[s];
        append_markdown(out, "\n### ", report->name, ": ");
        g_string_append_printf(out, "%s\n", ofly_scene_verdict(report));
        if (has_rows(report))
            g_string_append(out, "\n| Metric | Base | New | Change | Status | |\n"
                                 "|---|--:|--:|--:|---|---|\n");
        for (unsigned i = 0; i < report->checks->len; i++) {
            const ofly_check *check = report->checks->pdata[i];
            if (!is_worth_a_row(report, check)) continue;
            const char *bold = check->message ? "**" : "";
            append_markdown(out, "| ", check->metric, " | ");
            g_string_append_printf(out, "%s | %s | %s | %s%s%s", number(check->before).text,
                                   number(check->after).text, change(check).text, bold,
                                   ofly_check_status_names[check->status], bold);
            g_autofree char *account = check->message ? account_of(check) : NULL;
            append_markdown(out, " | ", account ?: "", " |\n");
        }
        for (unsigned i = 0; i < report->notes->len; i++)
            append_markdown(out, i ? "- " : "\n- ", report->notes->pdata[i], "\n");
    }
    return g_string_free(out, FALSE);
}

static G_GNUC_PRINTF(2, 3) void append_xml(GString *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, values);
    va_end(values);
    g_string_append(out, text);
}

char *ofly_comparison_junit(const GPtrArray *reports)
{
    GString *out =
        g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"octofly\">\n");
    for (unsigned s = 0; s < reports->len; s++) {
        const ofly_scene_report *report = reports->pdata[s];
        append_xml(out, "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\">\n",
                   report->name, report->checks->len, ofly_failure_count(report));
        for (unsigned i = 0; i < report->checks->len; i++) {
            const ofly_check *check = report->checks->pdata[i];
            append_xml(out, "    <testcase classname=\"%s\" name=\"%s\">", report->name,
                       check->metric);
            g_autofree char *account = check->message ? account_of(check) : NULL;
            if (account)
                append_xml(out, "<failure message=\"%s\">%s to %s: %s</failure>", check->message,
                           number(check->before).text, number(check->after).text, account);
            g_string_append(out, "</testcase>\n");
        }
        g_string_append(out, "    <system-out>");
        for (unsigned i = 0; i < report->notes->len; i++)
            append_xml(out, "%s\n", (char *)report->notes->pdata[i]);
        g_string_append(out, "</system-out>\n  </testsuite>\n");
    }
    return g_string_free(g_string_append(out, "</testsuites>\n"), FALSE);
}
