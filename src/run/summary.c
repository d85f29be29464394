#include "run/summary.h"

#include "base/series.h"
#include "run/frame.h"

/* Of the whole frames, or of one view. */
typedef struct {
    char *name;
    ofly_series metrics[OFLY_METRIC_COUNT];
} columns;

struct ofly_summary {
    ofly_spill *spill;
    GError *error; /* The first. Nothing is added or read after it. */
    columns whole;
    ofly_series latencies, real_loads;
    GPtrArray *views; /* Of columns. */
    GPtrArray *failures;
    GHashTable *known_failures;
    double frames, short_frames, reached_s;
};

static void free_view(void *view)
{
    g_free(((columns *)view)->name);
    g_free(view);
}

ofly_summary *ofly_summary_new(const char *path)
{
    ofly_summary *summary = g_new0(ofly_summary, 1);
    summary->spill = ofly_spill_new(0, path);
    summary->views = g_ptr_array_new_with_free_func(free_view);
    summary->failures = g_ptr_array_new_with_free_func(g_free);
    summary->known_failures = g_hash_table_new(g_str_hash, g_str_equal);
    summary->reached_s = NAN;
    return summary;
}

void ofly_summary_free(ofly_summary *summary)
{
    ofly_spill_free(summary->spill);
    g_clear_error(&summary->error);
    g_ptr_array_unref(summary->views);
    g_ptr_array_unref(summary->failures);
    g_hash_table_unref(summary->known_failures);
    g_free(summary);
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return key ? cJSON_GetObjectItemCaseSensitive(object, key) : object;
}

static void add_value(ofly_summary *summary, ofly_series *series, const cJSON *item)
{
    double value = cJSON_IsNull(item)   ? INFINITY
                   : cJSON_IsBool(item) ? cJSON_IsTrue(item)
                                        : item->valuedouble;
    if (!summary->error) ofly_series_add(series, summary->spill, value, &summary->error);
}

static void add_metrics(ofly_summary *summary, columns *to, const cJSON *frame)
{
    for (int m = 0; m < OFLY_METRIC_COUNT; m++) {
        const cJSON *item = member(member(frame, ofly_metrics[m].group), ofly_metrics[m].key);
        if (item && ofly_metrics[m].summary != OFLY_SUMMARY_NONE)
            add_value(summary, &to->metrics[m], item);
    }
}

static void add_loads(ofly_summary *summary, ofly_series *to, const cJSON *frame, const char *key)
{
    const cJSON *each = member(member(member(frame, "loads"), key), "each"), *item;
    cJSON_ArrayForEach (item, each) add_value(summary, to, item);
}

/* Shards each report a failure that one run would report once. */
static void add_failure(ofly_summary *summary, const char *message)
{
    char *valid = g_utf8_make_valid(message, -1);
    if (g_hash_table_contains(summary->known_failures, valid)) {
        g_free(valid);
        return;
    }
    g_hash_table_add(summary->known_failures, valid);
    g_ptr_array_add(summary->failures, valid);
}

static void add_views(ofly_summary *summary, const cJSON *views)
{
    unsigned index = 0;
    for (const cJSON *view = views ? views->child : NULL; view; view = view->next, index++) {
        if (index == summary->views->len) g_ptr_array_add(summary->views, g_new0(columns, 1));
        columns *own = summary->views->pdata[index];
        if (!own->name) own->name = g_strdup(cJSON_GetStringValue(member(view, "name")) ?: "");
        add_metrics(summary, own, view);
    }
}

void ofly_summary_add(ofly_summary *summary, const cJSON *frame)
{
    summary->frames++;
    add_metrics(summary, &summary->whole, frame);
    add_loads(summary, &summary->latencies, frame, "latency_ms");
    add_loads(summary, &summary->real_loads, frame, "real_ms");
    add_views(summary, member(frame, "views"));
    if (!cJSON_IsTrue(member(frame, "full_detail")))
        summary->short_frames++;
    else if (isnan(summary->reached_s))
        summary->reached_s = cJSON_GetNumberValue(member(frame, "clock_s"));
    const cJSON *failures = member(frame, "failures"), *failure;
    cJSON_ArrayForEach (failure, failures)
        if (cJSON_IsString(failure)) add_failure(summary, failure->valuestring);
}

static ofly_percentiles percentiles_of(ofly_summary *summary, const ofly_series *series)
{
    ofly_percentiles all = {0};
    if (!summary->error) ofly_series_percentiles(series, summary->spill, &all, &summary->error);
    return all;
}

static void write_metrics(cJSON *json, ofly_summary *summary, const columns *from)
{
    for (int m = 0; m < OFLY_METRIC_COUNT; m++) {
        const ofly_metric_info *info = &ofly_metrics[m];
        ofly_percentiles all = percentiles_of(summary, &from->metrics[m]);
        if (info->summary == OFLY_SUMMARY_NONE || (from->name && !all.count)) continue;
        cJSON *metric = cJSON_AddObjectToObject(ofly_metric_group(json, info->group), info->key);
        if (info->summary != OFLY_SUMMARY_LEVEL)
            ofly_json_add_number(metric, "total", ofly_rounded(all.total));
        if (info->summary == OFLY_SUMMARY_FLAG) continue;
        ofly_json_add_percentiles(metric, all);
    }
}

static void write_views(cJSON *list, ofly_summary *summary)
{
    for (unsigned i = 0; i < summary->views->len; i++) {
        const columns *view = summary->views->pdata[i];
        cJSON *json = ofly_json_append_object(list);
        cJSON_AddStringToObject(json, "name", view->name);
        write_metrics(json, summary, view);
    }
}

cJSON *ofly_summary_to_json(ofly_summary *summary, ofly_ending ending, GError **error)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    ofly_json_add_number(json, "frames", summary->frames);
    write_metrics(json, summary, &summary->whole);
    cJSON *loads = ofly_metric_group(json, "loads");
    cJSON_AddItemToObject(loads, "latency_ms",
                          ofly_load_times_to_json(percentiles_of(summary, &summary->latencies)));
    cJSON_AddItemToObject(loads, "real_ms",
                          ofly_load_times_to_json(percentiles_of(summary, &summary->real_loads)));
    if (summary->views->len) write_views(cJSON_AddArrayToObject(json, "views"), summary);
    ofly_json_add_number(json, "frames_short_of_full_detail", summary->short_frames);
    ofly_json_add_number(json, "time_to_full_detail_s", summary->reached_s);
    for (unsigned i = 0; ending.failures && i < ending.failures->len; i++)
        add_failure(summary, ending.failures->pdata[i]);
    cJSON *failures = cJSON_AddArrayToObject(json, "failures");
    for (unsigned i = 0; i < summary->failures->len; i++)
        cJSON_AddItemToArray(failures, cJSON_CreateString(summary->failures->pdata[i]));
    ofly_json_add_number(json, "wall_s", ofly_rounded(ending.wall_s));
    ofly_json_add_number(json, "peak_rss_bytes", ending.peak_rss_bytes);
    if (!summary->error) return g_steal_pointer(&json);
    g_propagate_error(error, g_steal_pointer(&summary->error));
    return NULL;
}
