#include "study/sweep/film.h"

#include <malloc.h>

#include "base/topology.h"
#include "study/results.h"
#include "study/sweep/reel.h"

static const ofly_metric recorded[] = {
    OFLY_NODES_DRAWN, OFLY_POINTS_BUDGET,  OFLY_POINTS_DRAWN, OFLY_TRIANGLES, OFLY_DRAW_CALLS,
    OFLY_LOADS_BYTES, OFLY_RESIDENT_BYTES, OFLY_MS_SELECT,    OFLY_MS_WAIT,   OFLY_MS_UPLOAD,
    OFLY_MS_DRAW,     OFLY_MS_SHADE,       OFLY_MS_READ,      OFLY_MS_FRAME};

/* Opening may have built an index, whose memory is no cost of drawing. */
static void forget_peak_memory(void)
{
    malloc_trim(0);
    g_file_set_contents_full("/proc/self/clear_refs", "5", 1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
}

void ofly_film_describe(ofly_run *run, cJSON *answer)
{
    const ofly_record *record = ofly_run_record(run);
    const int *size = ofly_scene_view_size(ofly_run_scene(run), 0);
    cJSON_AddItemReferenceToObject(answer, "environment", record->environment);
    cJSON_AddItemReferenceToObject(answer, "settings", record->settings);
    cJSON_AddItemReferenceToObject(answer, "scene", record->scene);
    ofly_json_add_number(answer, "width", size[0]);
    ofly_json_add_number(answer, "height", size[1]);
    /* As text, which keeps every digit. A path from a file does not depend on the data. */
    const cJSON *camera = ofly_item_at(record->scene, "camera");
    g_autofree char *flight = ofly_item_at(camera, "file") ? NULL : cJSON_PrintUnformatted(camera);
    cJSON_AddStringToObject(answer, "flight", flight ?: "");
    forget_peak_memory();
}

static cJSON *last_row(const ofly_record *record)
{
    const ofly_frame *frame = record->last_frame;
    cJSON *row = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(recorded); i++) {
        const ofly_metric_info *info = &ofly_metrics[recorded[i]];
        g_autofree char *key =
            g_strjoin(".", info->group ?: info->key, info->group ? info->key : NULL, NULL);
        ofly_json_add_number(row, key, ofly_rounded(frame->value[recorded[i]]));
    }
    unsigned loads = frame->latencies_ms ? frame->latencies_ms->len : 0;
    g_autofree double *latencies = g_new(double, loads);
    for (unsigned i = 0; i < loads; i++)
        latencies[i] = ofly_rounded(g_array_index(frame->latencies_ms, double, i));
    cJSON_AddItemToObject(row, "latencies_ms", ofly_json_new_numbers(latencies, (int)loads));
    ofly_json_add_number(row, "loads.latency_ms.p95", ofly_percentiles_of(latencies, loads).p95);
    ofly_json_add_number(row, "peak_rss_bytes", (double)ofly_peak_rss_bytes());
    return row;
}

static ofly_image *covered_in(const ofly_image *depth)
{
    ofly_image *covered = ofly_image_new(depth->width, depth->height, 1);
    uint8_t *restrict out = covered->pixels;
    for (size_t i = 0, count = ofly_image_bytes(covered); i < count; i++)
        out[i] = (depth->pixels[2 * i] | depth->pixels[2 * i + 1]) != 0;
    return covered;
}

static bool film_frame(ofly_run *run, uint64_t index, const char *reel, uint64_t slot, cJSON *rows,
                       GError **error)
{
    const ofly_record *record = ofly_run_record(run);
    if (!ofly_run_frames(run, index, 1, error)) return false;
    if (record->failures->len && !ofly_run_scene(run)->settings.allow_missing)
        return ofly_fail(error, "%s (--allow-missing goes on without it)",
                         (char *)record->failures->pdata[0]);
    cJSON_AddItemToArray(rows, last_row(record));
    g_autoptr(ofly_image) covered = covered_in(ofly_run_depth(run));
    return ofly_reel_write(reel, slot, (ofly_exposure){ofly_run_image(run), covered}, error);
}

bool ofly_film_frames(ofly_run *run, const cJSON *request, cJSON *answer, GError **error)
{
    double first = ofly_number_at(request, "first"), count = ofly_number_at(request, "count");
    double slot = ofly_number_at(request, "slot");
    if (!(first >= 0 && count >= 1 && slot >= 0 && fmax(first, slot) + count <= OFLY_MAX_FRAMES))
        return ofly_fail(error, "\"first\", \"count\" and \"slot\" are not a range of frames");
    if (!ofly_run_scene(run)->settings.depth) return ofly_fail(error, "filming needs depth");
    /* After a resume, the cache must hold what it would have held. */
    if (!ofly_run_replay(run, (uint64_t)first, error)) return false;
    cJSON *rows = cJSON_AddArrayToObject(answer, "rows");
    for (uint64_t i = 0; i < (uint64_t)count; i++)
        if (!film_frame(run, (uint64_t)first + i, ofly_text_at(request, "reel"), (uint64_t)slot + i,
                        rows, error))
            return false;
    return true;
}
