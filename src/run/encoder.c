#include "run/encoder.h"

#include "base/clock.h"

/* Images in progress may take this much together, or more if there are only two sets. */
enum { IMAGE_MEMORY = 256 << 20 };

typedef struct {
    ofly_encoder *encoder;
    ofly_image **images;
    ofly_frame *frame;
    int writers; /* Of the frame: the loop and the task. The last to finish passes it on. */
    GError *error;
} slot;

struct ofly_encoder {
    ofly_output *output;
    const GArray *tracks;
    ofly_workers *workers;
    GThreadPool *in_order; /* Stands in for the workers where the output needs that. */
    GAsyncQueue *idle;
    slot *slots, *current;
    int slot_count;
    int failed; /* Some slot has an error. */
};

static void finish_writing(slot *job)
{
    ofly_encoder *encoder = job->encoder;
    if (!g_atomic_int_dec_and_test(&job->writers)) return;
    if (!job->error) ofly_output_add_frame(encoder->output, job->frame, &job->error);
    if (job->error) g_atomic_int_set(&encoder->failed, true);
    ofly_frame_unref(job->frame);
    /* At the front, the same few images go round and stay in cache. */
    g_async_queue_push_front(encoder->idle, job);
}

static void encode(void *context)
{
    slot *job = context;
    ofly_frame *frame = job->frame;
    double clock = ofly_now_ms();
    for (unsigned i = 0; i < frame->tracks->len && !job->error; i++) {
        frame->hashes[i] = ofly_image_hash(job->images[i]);
        ofly_output_add_image(job->encoder->output, frame, i, job->images[i], &job->error);
    }
    frame->value[OFLY_MS_ENCODE] = ofly_lap_ms(&clock);
    finish_writing(job);
}

static void encode_in_pool(void *job, void *unused G_GNUC_UNUSED)
{
    encode(job);
}

ofly_encoder *ofly_encoder_new(ofly_output *output, ofly_workers *workers)
{
    const ofly_output_state *state = ofly_output_state_of(output);
    size_t bytes = 0;
    for (unsigned i = 0; i < state->tracks->len; i++) {
        const ofly_track *track = ofly_track_at(state->tracks, i);
        bytes += (size_t)track->width * track->height * track->channels;
    }
    int count =
        (int)CLAMP(IMAGE_MEMORY / MAX(bytes, 1), 2, (size_t)ofly_workers_count(workers) + 1);
    ofly_encoder *encoder = g_new(ofly_encoder, 1);
    *encoder = (ofly_encoder){
        .output = output,
        .tracks = state->tracks,
        .workers = workers,
        .in_order = state->in_order ? ofly_thread_pool_new(encode_in_pool, NULL, 1) : NULL,
        .idle = g_async_queue_new(),
        .slots = g_new0(slot, count),
        .slot_count = count};
    for (slot *at = encoder->slots; at < encoder->slots + count; at++) {
        *at = (slot){encoder, .images = g_new0(ofly_image *, state->tracks->len)};
        g_async_queue_push(encoder->idle, at);
    }
    return encoder;
}

void ofly_encoder_free(ofly_encoder *encoder)
{
    if (!encoder) return;
    ofly_encoder_drain(encoder, NULL);
    if (encoder->in_order) g_thread_pool_free(encoder->in_order, FALSE, TRUE);
    for (slot *at = encoder->slots; at < encoder->slots + encoder->slot_count; at++) {
        for (unsigned i = 0; i < encoder->tracks->len; i++) g_free(at->images[i]);
        g_free(at->images);
    }
    g_async_queue_unref(encoder->idle);
    g_free(encoder->slots);
    g_free(encoder);
}

ofly_image *const *ofly_encoder_images(ofly_encoder *encoder, GError **error)
{
    if (!encoder->current) encoder->current = g_async_queue_pop(encoder->idle);
    slot *current = encoder->current;
    /* A failed set may lie under good ones, which would then go round without it. */
    if (g_atomic_int_get(&encoder->failed)) {
        ofly_encoder_drain(encoder, error);
        return NULL;
    }
    for (unsigned i = 0; i < encoder->tracks->len; i++) {
        const ofly_track *track = ofly_track_at(encoder->tracks, i);
        if (!current->images[i])
            current->images[i] = ofly_image_new(track->width, track->height, track->channels);
    }
    return current->images;
}

void ofly_encoder_submit(ofly_encoder *encoder, ofly_frame *frame, double began_ms)
{
    slot *job = g_steal_pointer(&encoder->current);
    frame->tracks = encoder->tracks;
    frame->hashes = g_new0(uint64_t, encoder->tracks->len);
    job->frame = frame;
    job->writers = 2;
    if (encoder->in_order)
        g_thread_pool_push(encoder->in_order, job, NULL);
    else
        ofly_workers_submit(encoder->workers, encode, job);
    frame->value[OFLY_MS_FRAME] = ofly_now_ms() - began_ms;
    finish_writing(job);
}

bool ofly_encoder_drain(ofly_encoder *encoder, GError **error)
{
    for (int held = encoder->current != NULL; held < encoder->slot_count; held++)
        g_async_queue_pop(encoder->idle);
    encoder->current = NULL;
    encoder->failed = false;
    bool ok = true;
    for (slot *at = encoder->slots; at < encoder->slots + encoder->slot_count; at++) {
        if (at->error) {
            g_propagate_error(ok ? error : NULL, g_steal_pointer(&at->error));
            ok = false;
        }
        g_async_queue_push(encoder->idle, at);
    }
    return ok;
}
