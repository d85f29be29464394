#include "study/report/report.h"

#include "run/ownership.h"
#include "study/compare/output.h"
#include "study/report/flights.h"
#include "study/report/page.h"
#include "study/sweep/document.h"
#include "study/view_result.h"

static cJSON *new_data(const char *kind)
{
    cJSON *data = cJSON_CreateObject();
    cJSON_AddStringToObject(data, "kind", kind);
    return data;
}

static void show_images(const cJSON *combination, const char *folder, ofly_gallery *gallery)
{
    for (const cJSON *image = ofly_first_in(combination, "images"); image; image = image->next) {
        for (const char *const *key = (const char *[]){"reference", "file", NULL}; *key; key++) {
            g_autofree char *path = g_build_filename(folder, ofly_text_at(image, *key), NULL);
            ofly_gallery_add(gallery, ofly_text_at(image, *key), path);
        }
    }
}

bool ofly_report_sweep(const cJSON *sweep, const char *folder, const char *path, GError **error)
{
    g_autoptr(cJSON) data = new_data("sweep");
    cJSON_AddItemReferenceToObject(data, "sweep", (cJSON *)sweep);
    cJSON *metrics = cJSON_AddObjectToObject(data, "metrics");
    static const char *const kinds[] = {"count", "machine", "flaw", "likeness"};
    for (const ofly_sweep_metric *metric = ofly_sweep_metrics; metric->name; metric++)
        cJSON_AddStringToObject(metrics, metric->name, kinds[metric->kind]);

    /* If the gallery cannot hold them all, those that matter most come first. */
    g_autoptr(ofly_gallery) gallery = ofly_gallery_new();
    for (const char *const *flag = (const char *[]){"best", "pareto", "", NULL}; *flag; flag++) {
        for (const cJSON *combination = ofly_first_in(sweep, "combinations"); combination;
             combination = combination->next)
            if (!**flag || ofly_true_at(combination, *flag))
                show_images(combination, folder, gallery);
    }
    return ofly_page_save(data, gallery, path, error);
}

static bool report_sweep_at(const char *input, const char *path, GError **error)
{
    g_autofree char *folder = NULL;
    g_autoptr(cJSON) sweep = ofly_sweep_read(input, &folder, error);
    return sweep && ofly_report_sweep(sweep, folder, path, error);
}

static cJSON *comparison_of(const GPtrArray *all, GError **error)
{
    g_autoptr(ofly_workers) workers = ofly_workers_new(0);
    g_autoptr(cJSON) rules = cJSON_CreateObject();
    ofly_compare_desc desc = {.rules = rules, .workers = workers};
    g_autoptr(GPtrArray) reports = ofly_compare(all->pdata[0], all->pdata[1], &desc, error);
    g_autofree char *text = reports ? ofly_comparison_json(reports) : NULL;
    return cJSON_Parse(text);
}

/* A comparison judges each further view as a scene of its own, so the page must have it too. */
static void add_judged_views(ofly_results *results, const cJSON *comparison)
{
    for (unsigned i = 0, count = results->scenes->len; i < count; i++) {
        const ofly_result *whole = results->scenes->pdata[i];
        for (const cJSON *view = ofly_first_in(whole->run, "summary.views"); view;
             view = view->next) {
            g_autoptr(ofly_result) part = ofly_result_of_view(whole, ofly_text_at(view, "name"));
            if (part && ofly_outcome_of(comparison, part->name))
                g_ptr_array_add(results->scenes, g_steal_pointer(&part));
        }
    }
}

bool ofly_report(const char *const *inputs, bool series, const char *path, GError **error)
{
    if (!ofly_check_replaceable(path, OFLY_REPORT_MARK, error)) return false;
    if (!inputs[1] && ofly_is_sweep(inputs[0])) return report_sweep_at(inputs[0], path, error);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)ofly_results_free);
    for (const char *const *input = inputs; *input; input++) {
        if (ofly_is_sweep(*input))
            return ofly_fail(error, "%s: a sweep has a report to itself; name it alone", *input);
        ofly_results *results = ofly_results_read(*input, error);
        if (!results) return false;
        g_ptr_array_add(all, results);
    }
    bool compares = all->len == 2 && !series;
    g_autoptr(cJSON) data = new_data(all->len == 1 ? "run" : compares ? "comparison" : "series");
    if (compares && !cJSON_AddItemToObject(data, "comparison", comparison_of(all, error)))
        return false;
    const cJSON *comparison = ofly_item_at(data, "comparison");
    for (unsigned i = 0; compares && i < all->len; i++) add_judged_views(all->pdata[i], comparison);
    g_autoptr(ofly_gallery) gallery = ofly_gallery_new();
    cJSON_AddItemToObject(data, "scenes", ofly_report_scenes(all, inputs, comparison, gallery));
    return ofly_page_save(data, gallery, path, error);
}
