/* Hashes and stores finished frames on other threads while later ones are drawn. */
#pragma once

#include "base/workers.h"
#include "run/output.h"

typedef struct ofly_encoder ofly_encoder;

ofly_encoder *ofly_encoder_new(ofly_output *output, ofly_workers *workers);
void ofly_encoder_free(ofly_encoder *encoder); /* Waits for frames in progress. Accepts NULL. */

/* An image for each track to draw into, once a set is free; the same until it is submitted. NULL
 * if an earlier frame could not be stored. */
ofly_image *const *ofly_encoder_images(ofly_encoder *encoder, GError **error);

/* Hands that set and a reference to `frame` over. By the next drain, `frame` has its hashes, its
 * encoding time, and its time in the loop since `began_ms`. The pixels stay readable until another
 * set is asked for. */
void ofly_encoder_submit(ofly_encoder *encoder, ofly_frame *frame, double began_ms);

bool ofly_encoder_drain(ofly_encoder *encoder, GError **error);
