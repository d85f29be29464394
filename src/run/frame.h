/* What is recorded of one frame. */
#pragma once

#include "base/json.h"
#include "base/numbers.h"
#include "lod/view.h"
#include "run/tracks.h"

/* Each number of a frame: its name here, its group and key in run.json, and how the summary
 * reports it. A new metric is a row here and an assignment in run.c or stage.c. */
/* clang-format off */
#define OFLY_METRICS(X) \
    X(NODES_VISITED, "nodes", "visited", TOTAL) \
    X(NODES_CULLED, "nodes", "culled", TOTAL) \
    X(NODES_WANTED, "nodes", "wanted", TOTAL) \
    X(NODES_DRAWN, "nodes", "drawn", TOTAL) \
    X(ERROR_PX, NULL, "error_px", LEVEL) \
    X(POINTS_BUDGET, "points", "budget", NONE) \
    X(POINTS_WANTED, "points", "wanted", TOTAL) \
    X(POINTS_DRAWN, "points", "drawn", TOTAL) \
    X(BUDGET_HIT, "points", "budget_hit", FLAG) \
    X(TRIANGLES, NULL, "triangles", TOTAL) \
    X(DRAW_CALLS, NULL, "draw_calls", TOTAL) \
    X(FULL_DETAIL, NULL, "full_detail", FLAG) \
    X(LOADS_REQUESTED, "loads", "requested", TOTAL) \
    X(LOADS_COMPLETED, "loads", "completed", TOTAL) \
    X(LOADS_CANCELLED, "loads", "cancelled", TOTAL) \
    X(LOADS_EVICTED, "loads", "evicted", TOTAL) \
    X(LOADS_FAILED, "loads", "failed", TOTAL) \
    X(LOADS_PENDING, "loads", "pending", LEVEL) \
    X(LOADS_RESIDENT, "loads", "resident", LEVEL) \
    X(RESIDENT_BYTES, "loads", "resident_bytes", LEVEL) \
    X(LOADS_BYTES, "loads", "bytes", TOTAL) \
    X(MS_SELECT, "ms", "select", TOTAL) \
    X(MS_LOAD, "ms", "load", TOTAL) \
    X(MS_WAIT, "ms", "wait", TOTAL) \
    X(MS_UPLOAD, "ms", "upload", TOTAL) \
    X(MS_DRAW, "ms", "draw", TOTAL) \
    X(MS_SHADE, "ms", "shade", TOTAL) \
    X(MS_READ, "ms", "read", TOTAL) \
    X(MS_ENCODE, "ms", "encode", TOTAL) \
    X(MS_FRAME, "ms", "frame", TOTAL)
/* clang-format on */

#define OFLY_METRIC_NAME(name, group, key, summary) OFLY_##name,
typedef enum { OFLY_METRICS(OFLY_METRIC_NAME) OFLY_METRIC_COUNT } ofly_metric;

typedef struct {
    const char *group, *key; /* `group` is NULL at the top level. */
    enum {
        OFLY_SUMMARY_TOTAL, /* Its sum and percentiles. */
        OFLY_SUMMARY_LEVEL, /* Percentiles alone. */
        OFLY_SUMMARY_FLAG,  /* True or false: how many frames had it. */
        OFLY_SUMMARY_NONE,
    } summary;
} ofly_metric_info;

extern const ofly_metric_info ofly_metrics[OFLY_METRIC_COUNT];

/* What one of several views has of its own. */
typedef struct {
    const char *name;
    ofly_camera camera;
    double value[OFLY_METRIC_COUNT];
} ofly_frame_view;

/* In a GLib atomic rc box. Each pointer is owned, and may be NULL, but for `tracks`. */
typedef struct {
    uint64_t index;
    double time;
    double clock_s; /* Since the first frame, on the loading mode's clock. */
    ofly_camera camera;
    double value[OFLY_METRIC_COUNT];
    GArray *latencies_ms, *real_load_ms; /* Of double, for each load. */
    GStrv failures, credits;
    ofly_frame_view *views;
    unsigned view_count;
    const GArray *tracks; /* Of ofly_track. */
    uint64_t *hashes;     /* One for each of those. */
} ofly_frame;

void ofly_frame_unref(ofly_frame *frame); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_frame, ofly_frame_unref)

cJSON *ofly_frame_to_json(const ofly_frame *frame);

/* For the summary, which has the frames' shape: the object that a metric belongs in. */
cJSON *ofly_metric_group(cJSON *object, const char *group);
void ofly_json_add_percentiles(cJSON *object, ofly_percentiles all);
cJSON *ofly_load_times_to_json(ofly_percentiles times);
