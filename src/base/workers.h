/* The threads that all computation runs on. */
#pragma once

#include "base/error.h"

enum { OFLY_MAX_THREADS = 1024 };

typedef struct ofly_workers ofly_workers;

/* `threads` 0: as many as the machine offers. 1: every task runs at once, on the caller. */
ofly_workers *ofly_workers_new(int threads);
void ofly_workers_free(ofly_workers *workers); /* Finishes queued tasks. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ofly_workers, ofly_workers_free)

/* For tasks that wait on the network: many run at once, but only `computing` of them are ever
 * outside a wait. */
ofly_workers *ofly_workers_new_patient(int computing);
bool ofly_worker_is_patient(void); /* Whether this thread is running such a task. */

/* These enclose a wait, and may nest. They do nothing on other threads. */
void ofly_worker_begin_wait(void);
void ofly_worker_end_wait(void);

int ofly_workers_count(const ofly_workers *workers);

/* Queues a task and returns. Tasks start in the order given. */
void ofly_workers_submit(ofly_workers *workers, void (*task)(void *context), void *context);

/* `lane` is below ofly_workers_count() and is never shared by two calls at once, so it can pick
 * scratch memory. */
typedef bool ofly_loop_body(void *context, uint64_t index, int lane, GError **error);

/* Calls `body` for each index below `count`, in rising order of start, and waits. The caller works
 * too, so loops may nest. After a failure no more calls start, and the error of the lowest failed
 * index is the one returned. */
bool ofly_parallel_for(ofly_workers *workers, uint64_t count, ofly_loop_body *body, void *context,
                       GError **error);

/* With threads of its own. Like g_thread_new, it ends the program if they cannot start: GLib's pool
 * would leave its tasks waiting for ever. */
GThreadPool *ofly_thread_pool_new(GFunc run, void *context, int threads);
