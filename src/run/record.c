#include "run/record.h"

#include "base/topology.h"

ofly_record ofly_record_empty(void)
{
    return (ofly_record){.failures = g_ptr_array_new_with_free_func(g_free)};
}

void ofly_record_clear(ofly_record *record)
{
    cJSON_Delete(record->environment);
    cJSON_Delete(record->settings);
    cJSON_Delete(record->scene);
    ofly_frame_unref(record->last_frame);
    g_ptr_array_unref(record->failures);
}

void ofly_record_add_failures(ofly_record *record, const ofly_loads *loads)
{
    for (unsigned i = 0; i < loads->failures->len; i++)
        g_ptr_array_add(record->failures, g_strdup(loads->failures->pdata[i]));
}

static GStrv take_new_failures(ofly_record *record)
{
    if (record->failures_in_frames == record->failures->len) return NULL;
    g_autoptr(GStrvBuilder) failures = g_strv_builder_new();
    while (record->failures_in_frames < record->failures->len)
        g_strv_builder_add(failures, record->failures->pdata[record->failures_in_frames++]);
    return g_strv_builder_end(failures);
}

ofly_frame *ofly_record_new_frame(ofly_record *record, const ofly_loads *loads)
{
    ofly_frame *frame = g_atomic_rc_box_new(ofly_frame);
    *frame = (ofly_frame){
        .value = {[OFLY_LOADS_REQUESTED] = (double)loads->requested,
                  [OFLY_LOADS_COMPLETED] = (double)loads->completed,
                  [OFLY_LOADS_CANCELLED] = (double)loads->cancelled,
                  [OFLY_LOADS_EVICTED] = (double)loads->evicted,
                  [OFLY_LOADS_FAILED] = (double)loads->failed,
                  [OFLY_LOADS_PENDING] = (double)loads->pending,
                  [OFLY_LOADS_RESIDENT] = (double)loads->resident,
                  [OFLY_RESIDENT_BYTES] = (double)loads->resident_bytes,
                  [OFLY_LOADS_BYTES] = (double)loads->bytes},
        .latencies_ms = g_array_ref(loads->latencies_ms),
        .real_load_ms = g_array_ref(loads->durations_ms),
        .failures = take_new_failures(record),
    };
    for (unsigned i = 0; i < loads->durations_ms->len; i++)
        frame->value[OFLY_MS_LOAD] += g_array_index(loads->durations_ms, double, i);
    return frame;
}

cJSON *ofly_record_head(const ofly_record *record)
{
    cJSON *head = cJSON_CreateObject();
    cJSON_AddStringToObject(head, "format", OFLY_RUN_FORMAT);
    cJSON_AddNumberToObject(head, "version", OFLY_RUN_VERSION);
    cJSON_AddItemToObject(head, "environment", cJSON_Duplicate(record->environment, true));
    cJSON_AddItemToObject(head, "settings", cJSON_Duplicate(record->settings, true));
    cJSON_AddItemToObject(head, "scene", cJSON_Duplicate(record->scene, true));
    return head;
}

ofly_ending ofly_record_ending(const ofly_record *record)
{
    return (ofly_ending){record->failures, record->wall_s, (double)ofly_peak_rss_bytes()};
}
