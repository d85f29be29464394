#include <string.h>

#include "study/compare/pair.h"
#include "study/rules.h"
#include "study/view_result.h"

static ofly_vec vec_at(const cJSON *frame, const char *key)
{
    ofly_vec value = ofly_xyz(NAN, NAN, NAN);
    ofly_json_get_numbers(ofly_item_at(frame, "camera"), key, value.axis, 3, NULL);
    return value;
}

static double gap(const cJSON *a, const cJSON *b, const char *key)
{
    return ofly_length(ofly_sub(vec_at(a, key), vec_at(b, key)));
}

/* To far less than a pixel, since another math library may round the path differently. */
static bool same_shot(const cJSON *a, const cJSON *b)
{
    const double slack = 1e-6;
    double reach = ofly_length(ofly_sub(vec_at(a, "eye"), vec_at(a, "target")));
    double heights[] = {fmax(ofly_number_at(a, "camera.ortho_height"), 0),
                        fmax(ofly_number_at(b, "camera.ortho_height"), 0)};
    return fabs(heights[0] - heights[1]) <= slack * heights[0] &&
           ofly_number_at(a, "index") == ofly_number_at(b, "index") &&
           gap(a, b, "eye") <= slack * reach && gap(a, b, "target") <= slack * reach &&
           gap(a, b, "up") <= slack &&
           fabs(ofly_number_at(a, "camera.fov") - ofly_number_at(b, "camera.fov")) <= slack;
}

static bool is_realtime(const ofly_result *result)
{
    return strcmp(ofly_text_at(result->run, "settings.loading"), "realtime") == 0;
}

/* Whether the runs can be compared frame by frame. */
static bool check_path(const ofly_result *before, const ofly_result *after, ofly_check *check)
{
    check->before = (double)before->frame_count;
    check->after = (double)after->frame_count;
    const char *sizes[] = {ofly_text_at(before->run, "settings.size"),
                           ofly_text_at(after->run, "settings.size")};
    size_t same = 0, shared = MIN(before->frame_count, after->frame_count);
    while (same < shared && same_shot(before->frames[same], after->frames[same])) same++;
    if (before->frame_count != after->frame_count)
        ofly_check_fail(check, "the runs have different numbers of frames");
    else if (same < shared)
        ofly_check_fail(check, "the camera paths differ from frame %zu", same);
    else if (strcmp(sizes[0], sizes[1]) != 0)
        ofly_check_fail(check, "the image size was %s and is %s", sizes[0], sizes[1]);
    else if (is_realtime(before) != is_realtime(after))
        ofly_check_fail(check, "only one run has realtime loading, whose counts do not repeat");
    return check->status != OFLY_CHECK_FAILED;
}

/* Without `before`, a scene can still break a limit. */
static bool compare_scene(const ofly_result *before, const ofly_result *after,
                          const ofly_compare_desc *desc, ofly_scene_report *report, GError **error)
{
    g_autoptr(cJSON) rules = cJSON_CreateObject();
    if (!ofly_rules_merge(rules, after->entry, error)) return ofly_fail_in(error, after->folder);
    ofly_rules_merge(rules, desc->rules, NULL);
    ofly_pair pair = {before, after, rules, !is_realtime(after), report};
    if (!before) {
        ofly_note(report, "The baseline does not have this scene, so only limits were checked.");
        return ofly_check_limits(&pair, error);
    }
    if (!check_path(before, after, ofly_check_add(report, "path"))) return true;
    if (pair.repeatable && !ofly_check_images(&pair, desc->folder, desc->workers, error))
        return false;
    ofly_check_metrics(&pair);
    ofly_check_paired(&pair);
    if (!ofly_check_limits(&pair, error)) return false;
    ofly_explain(&pair);
    return true;
}

static ofly_scene_report *add_report(GPtrArray *reports, const char *name)
{
    ofly_scene_report *report = ofly_scene_report_new(name);
    g_ptr_array_add(reports, report);
    return report;
}

/* Each view of the baseline gets a report. Limits and times belong to the whole. */
static bool compare_views(const ofly_result *before, const ofly_result *after,
                          const ofly_compare_desc *desc, GPtrArray *reports, GError **error)
{
    g_autoptr(cJSON) rules = cJSON_CreateObject();
    ofly_rules_merge(rules, after->entry, NULL);
    ofly_rules_merge(rules, desc->rules, NULL);
    const cJSON *views = ofly_item_at(before->run, "summary.views"), *view;
    cJSON_ArrayForEach (view, views) {
        g_autoptr(ofly_result) old = ofly_result_of_view(before, ofly_text_at(view, "name"));
        g_autoptr(ofly_result) match = ofly_result_of_view(after, ofly_text_at(view, "name"));
        if (!old)
            return ofly_fail(error, "%s: its views are not those of its frames", before->path);
        ofly_pair pair = {old, match, rules, !is_realtime(after), add_report(reports, old->name)};
        ofly_check *check = ofly_check_add(pair.report, match ? "path" : "view");
        if (!match) ofly_check_fail(check, "missing from %s", after->path);
        if (!match || !check_path(old, match, check)) continue;
        if (pair.repeatable && !ofly_check_images(&pair, desc->folder, desc->workers, error))
            return false;
        ofly_check_metrics(&pair);
    }
    return true;
}

GPtrArray *ofly_compare(const ofly_results *before, const ofly_results *after,
                        const ofly_compare_desc *desc, GError **error)
{
    if (!before->bench != !after->bench)
        return ofly_fail_null(error,
                              "%s and %s: one is a run and the other a bench; name the "
                              "folder of one of its scenes",
                              before->path, after->path);
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func(ofly_scene_report_free);
    for (unsigned i = 0; i < before->scenes->len; i++) {
        const ofly_result *old = before->scenes->pdata[i];
        const ofly_result *match = ofly_results_find(after, old->name);
        ofly_scene_report *report = add_report(reports, old->name);
        if (!match)
            ofly_check_fail(ofly_check_add(report, "scene"), "missing from %s", after->path);
        else if (!compare_scene(old, match, desc, report, error) ||
                 !compare_views(old, match, desc, reports, error))
            return NULL;
    }
    for (unsigned i = 0; i < after->scenes->len; i++) {
        const ofly_result *result = after->scenes->pdata[i];
        if (!ofly_results_find(before, result->name) &&
            !compare_scene(NULL, result, desc, add_report(reports, result->name), error))
            return NULL;
    }
    return g_steal_pointer(&reports);
}
