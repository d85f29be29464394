#include "run/frame.h"

#include "run/files.h"

#define ROW(name, group, key, summary) {group, key, OFLY_SUMMARY_##summary},
const ofly_metric_info ofly_metrics[OFLY_METRIC_COUNT] = {OFLY_METRICS(ROW)};

static void clear_frame(void *data)
{
    ofly_frame *frame = data;
    g_clear_pointer(&frame->latencies_ms, g_array_unref);
    g_clear_pointer(&frame->real_load_ms, g_array_unref);
    g_strfreev(frame->failures);
    g_strfreev(frame->credits);
    g_free(frame->views);
    g_free(frame->hashes);
}

void ofly_frame_unref(ofly_frame *frame)
{
    if (frame) g_atomic_rc_box_release_full(frame, clear_frame);
}

cJSON *ofly_metric_group(cJSON *object, const char *group)
{
    cJSON *found = group ? cJSON_GetObjectItem(object, group) : object;
    return found ? found : cJSON_AddObjectToObject(object, group);
}

void ofly_json_add_percentiles(cJSON *object, ofly_percentiles all)
{
    ofly_json_add_number(object, "p50", ofly_rounded(all.p50));
    ofly_json_add_number(object, "p95", ofly_rounded(all.p95));
    ofly_json_add_number(object, "max", ofly_rounded(all.max));
}

cJSON *ofly_load_times_to_json(ofly_percentiles times)
{
    cJSON *json = cJSON_CreateObject();
    ofly_json_add_number(json, "count", times.count);
    ofly_json_add_percentiles(json, times);
    return json;
}

/* With each load's own time, from which the summary of joined runs is made. */
static void add_load_times(cJSON *loads, const char *key, const GArray *times)
{
    g_autofree double *values = g_memdup2(times->data, times->len * sizeof *values);
    cJSON *json = ofly_load_times_to_json(ofly_percentiles_of(values, times->len));
    for (unsigned i = 0; i < times->len; i++) values[i] = ofly_rounded(values[i]);
    if (times->len)
        cJSON_AddItemToObject(json, "each", ofly_json_new_numbers(values, (int)times->len));
    cJSON_AddItemToObject(loads, key, json);
}

static void add_camera(cJSON *json, const ofly_camera *from)
{
    cJSON *camera = cJSON_AddObjectToObject(json, "camera");
    ofly_json_add_vec(camera, "eye", from->eye);
    ofly_json_add_vec(camera, "target", from->target);
    ofly_json_add_vec(camera, "up", from->up);
    ofly_json_add_number(camera, "fov", from->fov);
    if (from->ortho_height > 0) ofly_json_add_number(camera, "ortho_height", from->ortho_height);
}

static void add_metric(cJSON *json, const double *values, ofly_metric metric)
{
    const ofly_metric_info *info = &ofly_metrics[metric];
    cJSON *group = ofly_metric_group(json, info->group);
    if (info->summary == OFLY_SUMMARY_FLAG)
        cJSON_AddBoolToObject(group, info->key, values[metric] != 0);
    else
        ofly_json_add_number(group, info->key, ofly_rounded(values[metric]));
}

static void add_images(cJSON *json, const ofly_frame *frame, unsigned view)
{
    for (unsigned i = 0; i < frame->tracks->len; i++) {
        const ofly_track *track = ofly_track_at(frame->tracks, i);
        if (track->view != view) continue;
        cJSON *image = cJSON_AddObjectToObject(json, track->key);
        g_autofree char *file = ofly_picture_name(track->stem, frame->index);
        cJSON_AddItemToObject(image, "file",
                              track->saved ? cJSON_CreateString(file) : cJSON_CreateNull());
        ofly_json_add_hash(image, "hash", frame->hashes[i]);
    }
}

static cJSON *view_to_json(const ofly_frame *frame, unsigned index)
{
    static const ofly_metric own[] = {OFLY_NODES_DRAWN, OFLY_POINTS_DRAWN, OFLY_TRIANGLES,
                                      OFLY_DRAW_CALLS};
    const ofly_frame_view *view = &frame->views[index];
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", view->name);
    add_camera(json, &view->camera);
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) add_metric(json, view->value, own[i]);
    add_images(json, frame, index);
    return json;
}

static void add_texts(cJSON *json, const char *key, char *const *texts)
{
    if (texts && *texts)
        cJSON_AddItemToObject(json, key, ofly_json_new_texts((const char *const *)texts));
}

cJSON *ofly_frame_to_json(const ofly_frame *frame)
{
    cJSON *json = cJSON_CreateObject();
    ofly_json_add_number(json, "index", (double)frame->index);
    ofly_json_add_number(json, "time", frame->time);
    ofly_json_add_number(json, "clock_s", round(frame->clock_s * 1e6) / 1e6);
    add_camera(json, &frame->camera);
    for (int metric = 0; metric < OFLY_METRIC_COUNT; metric++)
        add_metric(json, frame->value, metric);
    add_load_times(ofly_metric_group(json, "loads"), "latency_ms", frame->latencies_ms);
    add_load_times(ofly_metric_group(json, "loads"), "real_ms", frame->real_load_ms);
    add_images(json, frame, 0);
    add_texts(json, "credits", frame->credits);
    add_texts(json, "failures", frame->failures);
    cJSON *views = frame->view_count ? cJSON_AddArrayToObject(json, "views") : NULL;
    for (unsigned i = 0; i < frame->view_count; i++)
        cJSON_AddItemToArray(views, view_to_json(frame, i));
    return json;
}
