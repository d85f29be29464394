/* What is known of a run while it lasts. */
#pragma once

#include "lod/pager.h"
#include "run/files.h"
#include "run/frame.h"
#include "run/summary.h"

#define OFLY_RUN_FORMAT "octofly-run"
enum { OFLY_RUN_VERSION = 1 };

typedef struct {
    cJSON *environment, *settings, *scene;
    ofly_frame *last_frame; /* Or NULL. The others are in the output's journal. */
    GPtrArray *failures;    /* Messages. */
    unsigned failures_in_frames;
    double wall_s;
} ofly_record;

ofly_record ofly_record_empty(void);
void ofly_record_clear(ofly_record *record);

/* For every frame that is planned, drawn or not. */
void ofly_record_add_failures(ofly_record *record, const ofly_loads *loads);

/* A frame with these loads, to be filled in; the caller owns it. A failure is reported once and may
 * leave its mark on later frames, so it gets those of the frames that were not drawn too. */
ofly_frame *ofly_record_new_frame(ofly_record *record, const ofly_loads *loads);

/* All that comes before the frames in run.json. */
cJSON *ofly_record_head(const ofly_record *record);

ofly_ending ofly_record_ending(const ofly_record *record);
