#include "base/workers.h"

#include <semaphore.h>
#include <stdatomic.h>

#include "base/topology.h"

struct ofly_workers {
    GThreadPool *pool; /* NULL with one thread. */
    int count;
    bool patient;
    sem_t turns; /* If patient, a task holds one except while it waits. */
};

enum { WAITING_TASKS = 48 };

static _Thread_local ofly_workers *patient_owner;
static _Thread_local int open_waits;

typedef struct {
    void (*run)(void *context);
    void *context;
} task;

/* Reference counted, because a helper may get its turn only after the loop has ended. */
typedef struct {
    ofly_loop_body *body;
    void *context;
    uint64_t count;
    atomic_uint_fast64_t next;
    GMutex lock;
    GCond idle;
    int lanes, busy;
    uint64_t failed_index;
    GError *error;
} loop;

static void run_task(void *data, void *unused G_GNUC_UNUSED)
{
    g_autofree task *job = data;
    job->run(job->context);
}

static void take_turn(void)
{
    while (sem_wait(&patient_owner->turns) != 0) continue; /* A signal interrupts it. */
}

static void run_patient_task(void *data, void *workers)
{
    patient_owner = workers;
    take_turn();
    run_task(data, NULL);
    sem_post(&patient_owner->turns);
    patient_owner = NULL;
}

bool ofly_worker_is_patient(void)
{
    return patient_owner;
}

void ofly_worker_begin_wait(void)
{
    if (patient_owner && open_waits++ == 0) sem_post(&patient_owner->turns);
}

void ofly_worker_end_wait(void)
{
    if (patient_owner && --open_waits == 0) take_turn();
}

GThreadPool *ofly_thread_pool_new(GFunc run, void *context, int threads)
{
    GError *error = NULL;
    GThreadPool *pool = g_thread_pool_new(run, context, threads, TRUE, &error);
    if (error) g_error("creating threads: %s", error->message);
    return pool;
}

ofly_workers *ofly_workers_new_patient(int computing)
{
    ofly_workers *workers = g_new(ofly_workers, 1);
    *workers = (ofly_workers){.count = computing + WAITING_TASKS, .patient = true};
    sem_init(&workers->turns, 0, computing);
    workers->pool = ofly_thread_pool_new(run_patient_task, workers, workers->count);
    return workers;
}

ofly_workers *ofly_workers_new(int threads)
{
    ofly_workers *workers = g_new0(ofly_workers, 1);
    workers->count = MIN(threads > 0 ? threads : ofly_topology_get()->threads, OFLY_MAX_THREADS);
    if (workers->count > 1) workers->pool = ofly_thread_pool_new(run_task, NULL, workers->count);
    return workers;
}

void ofly_workers_free(ofly_workers *workers)
{
    if (workers && workers->pool) g_thread_pool_free(workers->pool, FALSE, TRUE);
    if (workers && workers->patient) sem_destroy(&workers->turns);
    g_free(workers);
}

int ofly_workers_count(const ofly_workers *workers)
{
    return workers->count;
}

static task *push(ofly_workers *workers, void (*run)(void *context), void *context)
{
    task *job = g_memdup2(&(task){run, context}, sizeof(task));
    g_thread_pool_push(workers->pool, job, NULL);
    return job;
}

void ofly_workers_submit(ofly_workers *workers, void (*run)(void *context), void *context)
{
    if (workers->pool)
        push(workers, run, context);
    else
        run(context);
}

static void clear_loop(void *data)
{
    loop *shared = data;
    g_mutex_clear(&shared->lock);
    g_cond_clear(&shared->idle);
}

static void work_on(loop *shared)
{
    g_mutex_lock(&shared->lock);
    int lane = shared->lanes++;
    shared->busy++;
    g_mutex_unlock(&shared->lock);

    g_autoptr(GError) error = NULL;
    uint64_t index;
    bool ok = true;
    while (ok && (index = atomic_fetch_add(&shared->next, 1)) < shared->count)
        ok = shared->body(shared->context, index, lane, &error);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    if (!ok && index < shared->failed_index) {
        atomic_store(&shared->next, shared->count);
        shared->failed_index = index;
        g_clear_error(&shared->error);
        shared->error = g_steal_pointer(&error);
    }
    if (--shared->busy == 0) g_cond_signal(&shared->idle);
}

static void help(void *shared)
{
    work_on(shared);
    g_atomic_rc_box_release_full(shared, clear_loop);
}

bool ofly_parallel_for(ofly_workers *workers, uint64_t count, ofly_loop_body *body, void *context,
                       GError **error)
{
    loop *shared = g_atomic_rc_box_new0(loop);
    *shared = (loop){.body = body, .context = context, .count = count, .failed_index = UINT64_MAX};
    /* Someone waits for a loop, so its helpers overtake queued tasks. */
    for (uint64_t i = 1; i < MIN(count, (uint64_t)workers->count); i++)
        g_thread_pool_move_to_front(workers->pool,
                                    push(workers, help, g_atomic_rc_box_acquire(shared)));
    work_on(shared);

    g_mutex_lock(&shared->lock);
    while (shared->busy) g_cond_wait(&shared->idle, &shared->lock);
    bool ok = shared->failed_index == UINT64_MAX;
    if (shared->error) g_propagate_error(error, g_steal_pointer(&shared->error));
    g_mutex_unlock(&shared->lock);
    g_atomic_rc_box_release_full(shared, clear_loop);
    return ok;
}
