#include "run/run.h"

#include "base/clock.h"
#include "base/progress.h"
#include "io/input.h"
#include "io/remote.h"
#include "run/encoder.h"
#include "run/environment.h"
#include "run/lookahead.h"
#include "run/scout.h"
#include "run/stage.h"
#include "scene/depth_scale.h"

struct ofly_run {
    ofly_scene *scene;
    ofly_output *output;
    ofly_workers *workers;
    ofly_workers *remote_loaders; /* NULL if all layers are local. */
    ofly_stage *stage;
    ofly_world *world;
    ofly_planner *planner;
    ofly_encoder *encoder;
    ofly_record record;
    const ofly_image *image, *depth;
    uint64_t next_frame; /* The first that the planner has not seen. */
    double opened_ms, first_frame_ms;
    const volatile sig_atomic_t *stop;
    int64_t data_changed_us; /* The last change to a file that a frame has loaded from. */
};

static bool open_data(ofly_run *run, GError **error)
{
    ofly_settings *settings = &run->scene->settings;
    run->world = ofly_world_open(run->scene, run->workers, error);
    if (!run->world) return false;
    if (settings->depth && isnan(settings->depth_scale))
        settings->depth_scale = ofly_depth_scale_for(run->world);
    ofly_stage_set_world(run->stage, run->world, run->record.failures);
    if (ofly_has_remote_layer(run->world))
        run->remote_loaders = ofly_workers_new_patient(ofly_workers_count(run->workers));
    ofly_planner_desc desc = {
        .layers = run->world->layers,
        .layer_count = run->world->layer_count,
        .point_budget = (uint64_t)settings->point_budget,
        .triangle_budget = (uint64_t)settings->triangle_budget,
        .fades = settings->fade > 0,
        .paging = {.loading = settings->loading,
                   .link = {.latency_ms = settings->link_latency,
                            .rate = isnan(settings->link_rate) ? 0 : settings->link_rate,
                            .lanes = (int)settings->link_lanes},
                   .cache_bytes = settings->cache,
                   .copies = ofly_stage_copies(run->stage),
                   .workers = run->remote_loaders ? run->remote_loaders : run->workers},
    };
    run->planner = ofly_planner_new(&desc, error);
    return run->planner != NULL;
}

static bool open_output(ofly_run *run, GError **error)
{
    ofly_record *record = &run->record;
    record->settings = ofly_settings_to_json(&run->scene->settings, false);
    record->environment = ofly_environment_to_json(ofly_stage_gl(run->stage), record->settings);
    record->scene = ofly_world_to_json(run->world);
    run->encoder = ofly_encoder_new(run->output, run->workers);
    bool ok = ofly_output_begin(run->output, record, run->world->frames, error);
    ofly_input_take_newest_change(); /* Fingerprints cover what has been opened so far. */
    return ok;
}

ofly_run *ofly_run_open_to(const char *input, const char *const *overrides,
                           const ofly_output_desc *output, GError **error)
{
    g_autoptr(ofly_run) run = g_new(ofly_run, 1);
    *run = (ofly_run){.opened_ms = ofly_now_ms(), .record = ofly_record_empty()};
    run->scene = ofly_scene_read(input, overrides, error);
    if (!run->scene || !(run->output = ofly_output_claim(output, run->scene, error))) return NULL;
    double *threads = &run->scene->settings.threads;
    run->workers = ofly_workers_new(isnan(*threads) ? 0 : (int)*threads);
    *threads = ofly_workers_count(run->workers);
    /* The quick checks come before indexing, which can take minutes. */
    run->stage = ofly_stage_new(run->scene, run->workers, output->gl_lookup, error);
    bool ok = run->stage && open_data(run, error) && open_output(run, error);
    return ok ? g_steal_pointer(&run) : NULL;
}

ofly_run *ofly_run_open(const char *input, const char *const *overrides, const char *folder,
                        GError **error)
{
    return ofly_run_open_to(input, overrides, &(ofly_output_desc){.path = folder}, error);
}

void ofly_run_free(ofly_run *run)
{
    if (!run) return;
    if (run->stage) ofly_stage_enter(run->stage, NULL);
    ofly_encoder_free(run->encoder);
    ofly_planner_free(run->planner);
    ofly_workers_free(run->remote_loaders);
    ofly_world_free(run->world);
    ofly_remote_forget_all();
    ofly_stage_free(run->stage);
    ofly_workers_free(run->workers);
    ofly_output_free(run->output);
    ofly_scene_free(run->scene);
    ofly_record_clear(&run->record);
    g_free(run);
}

const ofly_scene *ofly_run_scene(const ofly_run *run)
{
    return run->scene;
}

const ofly_world *ofly_run_world(const ofly_run *run)
{
    return run->world;
}

uint64_t ofly_run_frame_count(const ofly_run *run)
{
    return run->world->frames;
}

const ofly_image *ofly_run_image(const ofly_run *run)
{
    return run->image;
}

const ofly_image *ofly_run_depth(const ofly_run *run)
{
    return run->depth;
}

const ofly_record *ofly_run_record(const ofly_run *run)
{
    return &run->record;
}

ofly_output *ofly_run_output(const ofly_run *run)
{
    return run->output;
}

static void note_selection(double *value, const ofly_plan *plan)
{
    value[OFLY_NODES_VISITED] = (double)plan->visited;
    value[OFLY_NODES_CULLED] = (double)plan->culled;
    value[OFLY_NODES_WANTED] = (double)plan->nodes_wanted;
    value[OFLY_ERROR_PX] = plan->error_px;
    value[OFLY_POINTS_WANTED] = (double)plan->points_wanted;
    value[OFLY_BUDGET_HIT] = plan->budget_hit;
    value[OFLY_FULL_DETAIL] = plan->full_detail;
    value[OFLY_MS_SELECT] = plan->select_ms;
}

static bool draw_frame(ofly_run *run, ofly_lookahead *plans, bool ahead, uint64_t index,
                       GError **error)
{
    const ofly_settings *settings = &run->scene->settings;
    double began = ofly_now_ms();
    if (!run->image) run->first_frame_ms = began;
    const ofly_plan *plan = ofly_lookahead_next(plans);
    double waited = ofly_now_ms() - began - (ahead ? 0 : plan->select_ms);
    ofly_record_add_failures(&run->record, &plan->loads);
    int64_t changed_us = ofly_input_take_newest_change();
    run->data_changed_us = MAX(run->data_changed_us, changed_us);
    /* It has been planned all the same, so that later frames find the cache as it would be. */
    if (ofly_output_keeps(run->output, index, run->data_changed_us)) return true;

    ofly_shot shot = ofly_world_shot(run->world, index);
    g_autoptr(ofly_frame) frame = ofly_record_new_frame(&run->record, &plan->loads);
    frame->index = index;
    frame->time = shot.time;
    frame->clock_s = settings->loading == OFLY_LOADING_REALTIME
                         ? (began - run->first_frame_ms) / 1000
                         : shot.elapsed;
    note_selection(frame->value, plan);
    frame->value[OFLY_POINTS_BUDGET] = settings->point_budget;
    frame->value[OFLY_MS_WAIT] = MAX(waited, 0);

    ofly_image *const *images = ofly_encoder_images(run->encoder, error);
    if (!images || !ofly_stage_draw(run->stage, plan, images, frame, error)) return false;
    run->image = images[0];
    run->depth = settings->depth ? images[ofly_scene_view_count(run->scene)] : NULL;
    ofly_frame_unref(run->record.last_frame);
    run->record.last_frame = g_atomic_rc_box_acquire(frame);
    ofly_encoder_submit(run->encoder, g_steal_pointer(&frame), began);
    return true;
}

static bool is_stopped(const ofly_run *run)
{
    return run->stop && *run->stop;
}

bool ofly_run_replay(ofly_run *run, uint64_t end, GError **error)
{
    if (end == run->next_frame) return true;
    if (run->scene->settings.loading == OFLY_LOADING_REALTIME || end < run->next_frame)
        return ofly_fail(error, "with this loading mode, frames must be drawn in order");
    g_autoptr(ofly_lookahead) plans =
        ofly_lookahead_new(run->planner, run->world, run->next_frame, end - run->next_frame, false);
    for (; run->next_frame < end && !is_stopped(run); run->next_frame++)
        ofly_record_add_failures(&run->record, &ofly_lookahead_next(plans)->loads);
    return true;
}

bool ofly_run_frames(ofly_run *run, uint64_t first, uint64_t count, GError **error)
{
    const ofly_settings *settings = &run->scene->settings;
    if (first > run->world->frames || count > run->world->frames - first)
        return ofly_fail(error, "the path has only %" G_GUINT64_FORMAT " frames",
                         run->world->frames);
    bool has_past = settings->loading != OFLY_LOADING_COMPLETE;
    if (!ofly_stage_enter(run->stage, error) || (has_past && !ofly_run_replay(run, first, error)))
        return false;

    bool knows_future = settings->loading != OFLY_LOADING_REALTIME && !is_stopped(run);
    bool ahead = knows_future && count > 1 && ofly_workers_count(run->workers) > 1;
    g_autoptr(ofly_lookahead) plans =
        ofly_lookahead_new(run->planner, run->world, first, count, ahead);
    /* A scout starts from the roots, which pays for one frame only while nothing is loaded. */
    bool scouts = knows_future && run->remote_loaders && (count > 1 || !run->image);
    g_autoptr(ofly_scout) scout = scouts ? ofly_scout_new(run->world, first, count) : NULL;
    bool ok = true;
    for (uint64_t index = first; ok && index < first + count && !is_stopped(run); index++) {
        if (scout) ofly_scout_follow(scout, index);
        ok = draw_frame(run, plans, ahead, index, error);
        ofly_progress_add(1);
    }
    run->next_frame = first + count;
    ok &= ofly_encoder_drain(run->encoder, ok ? error : NULL);
    run->record.wall_s = (ofly_now_ms() - run->opened_ms) / 1000;
    return ok;
}

bool ofly_run_look(ofly_run *run, ofly_camera camera, double time, GError **error)
{
    if (run->scene->views) return ofly_fail(error, "a scene with views draws only its own path");
    if (!ofly_stage_enter(run->stage, error)) return false;
    run->world->steering = (ofly_steering){true, camera, time};
    g_autoptr(ofly_lookahead) plans = ofly_lookahead_new(run->planner, run->world, 0, 1, false);
    bool ok = draw_frame(run, plans, false, 0, error);
    run->world->steering.active = false;
    return ofly_encoder_drain(run->encoder, ok ? error : NULL) && ok;
}

bool ofly_run_all(ofly_run *run, const volatile sig_atomic_t *stop, GError **error)
{
    ofly_frame_range frames = ofly_output_state_of(run->output)->frames;
    run->stop = stop;
    if (frames.first == frames.end) return true;
    /* The overlay shows loads, which must be those of the whole path for the image to be. */
    return (!run->scene->settings.overlay || ofly_run_replay(run, frames.first, error)) &&
           ofly_run_frames(run, frames.first, frames.end - frames.first, error);
}

bool ofly_run_save(ofly_run *run, GError **error)
{
    return ofly_output_save(run->output, error);
}
