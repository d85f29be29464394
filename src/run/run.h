/* The frame loop: camera, select, page, draw, encode, record. Used from one thread. */
#pragma once

#include <signal.h>

#include "run/output.h"
#include "scene/world.h"

typedef struct ofly_run ofly_run;

/* Opens a scene or data, as ofly_scene_read does, and readies `folder`, from which an earlier run
 * is removed only once all else has worked. With a NULL `folder`, nothing is written. */
ofly_run *ofly_run_open(const char *input, const char *const *overrides, const char *folder,
                        GError **error);
void ofly_run_free(ofly_run *run); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_run, ofly_run_free)

/* The same with more say over the output, whose `path` must outlive the run. */
ofly_run *ofly_run_open_to(const char *input, const char *const *overrides,
                           const ofly_output_desc *output, GError **error);
ofly_output *ofly_run_output(const ofly_run *run);

/* With all that was "auto" settled. */
const ofly_scene *ofly_run_scene(const ofly_run *run);
const ofly_world *ofly_run_world(const ofly_run *run);
uint64_t ofly_run_frame_count(const ofly_run *run);

/* Draws a range of frames and adds them to the record. Loading, drawing and encoding overlap
 * inside; on return the images are saved and, but for `realtime` loads, every thread is at rest.
 * `complete` takes ranges in any order. `simulated` replays skipped frames without drawing, and
 * `realtime` cannot skip; neither goes back. */
bool ofly_run_frames(ofly_run *run, uint64_t first, uint64_t count, GError **error);

/* Draws one frame from any camera, at a time on the virtual clock. It counts as frame 0, so the
 * run should have no folder. */
bool ofly_run_look(ofly_run *run, ofly_camera camera, double time, GError **error);

/* Draws the frames that the output asks for, until `*stop` is set. */
bool ofly_run_all(ofly_run *run, const volatile sig_atomic_t *stop, GError **error);

/* Selects and loads the frames from the next up to `end`, without drawing, so that later frames
 * have the load counts of an unbroken run. */
bool ofly_run_replay(ofly_run *run, uint64_t end, GError **error);

/* The last frame drawn, until the next is. NULL before the first. */
const ofly_image *ofly_run_image(const ofly_run *run);
const ofly_image *ofly_run_depth(const ofly_run *run); /* NULL too without the setting `depth`. */

const ofly_record *ofly_run_record(const ofly_run *run);

/* Writes run.json, and ends a video. */
bool ofly_run_save(ofly_run *run, GError **error);
