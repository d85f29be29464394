/* GLib locks with futexes and counts with atomics, neither of which ThreadSanitizer sees in a
 * library. So GLib is linked statically, and each such call, its own included, comes through here.
 * Queues and thread pools are made of these. No report is suppressed. */
#include <glib.h>

void __tsan_acquire(void *address); /* NOLINT(bugprone-reserved-identifier) */
void __tsan_release(void *address); /* NOLINT(bugprone-reserved-identifier) */

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_cond_wait_until, GCond *condition, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    gboolean woken = __real_g_cond_wait_until(condition, mutex, end);
    __tsan_acquire(mutex);
    return woken;
}

WRAP(gboolean, g_atomic_ref_count_dec, gatomicrefcount *count)
{
    return __atomic_sub_fetch(count, 1, __ATOMIC_ACQ_REL) == 0;
}

typedef struct {
    GOnce *once;
    GThreadFunc run;
    void *argument;
} first_call;

/* Later callers only load the status. */
static void *run_and_publish(void *data)
{
    const first_call *call = data;
    void *result = call->run(call->argument);
    __tsan_release((void *)&call->once->status);
    return result;
}

WRAP(void *, g_once_impl, GOnce *once, GThreadFunc run, void *argument)
{
    void *result = __real_g_once_impl(once, run_and_publish, &(first_call){once, run, argument});
    __tsan_acquire((void *)&once->status);
    return result;
}
