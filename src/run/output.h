/* Where a run's frames and record go: a folder, or a video with the record beside it. */
#pragma once

#include "draw/choices.h"
#include "image/image.h"
#include "run/record.h"

typedef struct {
    const char *path;          /* NULL: nothing is written. */
    ofly_gl_lookup *gl_lookup; /* For the caller's current context. NULL: the run makes its own. */
    /* It owes a range of frames, and is partial without them; else the caller picks frames as it
     * goes. A video, and all below, need this. */
    bool owes_range;
    ofly_frame_range range; /* Zero: the whole path. */
    ofly_shard shard;
    bool resume;
} ofly_output_desc;

typedef struct ofly_output ofly_output;

/* Checks what can be before the data is open, and claims the folder. Changes nothing in it. */
ofly_output *ofly_output_claim(const ofly_output_desc *desc, const ofly_scene *scene,
                               GError **error);
void ofly_output_free(ofly_output *output); /* Accepts NULL. */

/* Removes what an earlier run left, but for the frames that are resumed. `record` must
 * outlive the output. */
bool ofly_output_begin(ofly_output *output, const ofly_record *record, uint64_t path_frames,
                       GError **error);

typedef struct {
    GArray *tracks;          /* Of ofly_track. */
    bool in_order;           /* Images must be stored frame by frame, from one thread at a time. */
    ofly_frame_range frames; /* Those that this run answers for. */
    uint64_t kept;           /* How many of them an earlier run drew. */
    char *difference;        /* What an earlier run that was not resumed differed in; or NULL. */
    bool partial;            /* As it was saved. */
} ofly_output_state;

const ofly_output_state *ofly_output_state_of(const ofly_output *output);

/* Whether an earlier run's frame stands. One does not if it is older than its data. */
bool ofly_output_keeps(ofly_output *output, uint64_t index, int64_t data_changed_us);

/* From any thread: each of a frame's images, whose hash it has, and then the frame. */
bool ofly_output_add_image(ofly_output *output, const ofly_frame *frame, unsigned track,
                           const ofly_image *image, GError **error);
bool ofly_output_add_frame(ofly_output *output, const ofly_frame *frame, GError **error);

/* How many of its frames it has. */
uint64_t ofly_output_count(ofly_output *output);

/* Ends any video and writes the record, marked as partial if it lacks frames that it owes. */
bool ofly_output_save(ofly_output *output, GError **error);
