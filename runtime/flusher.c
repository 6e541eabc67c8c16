#include "flusher.h"

#include "message.h"
#include "node.h"
#include "settings.h"
#include "threads.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>

/* clone, under the name that sanitizers leave alone. */
extern __typeof__(clone) __clone;

static struct flusher {
    struct lock lock;
    int tid; /* the kernel clears it when the thread is gone */
    int stopping;
    bool failed;
    bool watches_gates;
} flusher;

enum {
    LONGEST_IDLE_NS = 32000000
};

/* Returns how long to wait before the next time. */
static uint64_t watch_gates(uint64_t last_wait_ns)
{
    if (node_give_up_if_truncated())
        return last_wait_ns;
    struct gate_survey survey = threads_open_quiet_gates();
    uint64_t wait_ns = budget_watch_interval_ns(survey.closed, survey.pages);
    uint64_t idle_ns = 2 * last_wait_ns < LONGEST_IDLE_NS ? 2 * last_wait_ns : LONGEST_IDLE_NS;
    return survey.closed || wait_ns > idle_ns ? wait_ns : idle_ns;
}

/* It has no thread-local storage of its own, and must touch none. */
static int work_regularly(void *unused)
{
    (void)unused;
    sys(SYS_prctl, PR_SET_NAME, "instr-flush");
    uint64_t flush_ns = settings.flush_interval_ns, watch_ns = 0;
    uint64_t next_flush_ns = clock_ns(CLOCK_MONOTONIC) + flush_ns;
    while (!__atomic_load_n(&flusher.stopping, __ATOMIC_ACQUIRE) && node_is_recording()) {
        if (settings.budget_ppm)
            watch_ns = watch_gates(watch_ns);
        uint64_t wait_ns = !flush_ns || (watch_ns && watch_ns < flush_ns) ? watch_ns : flush_ns;
        struct timespec wait = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
        sys(SYS_futex, &flusher.stopping, FUTEX_WAIT_PRIVATE, 0, &wait);
        if (flush_ns && clock_ns(CLOCK_MONOTONIC) >= next_flush_ns) {
            threads_flush_all(false);
            node_sync();
            next_flush_ns = clock_ns(CLOCK_MONOTONIC) + flush_ns;
        }
    }
    return 0;
}

void flusher_watch_gates(void)
{
    flusher.watches_gates = settings.budget_ppm;
    flusher_start();
}

void flusher_start(void)
{
    static _Alignas(64) char stack[64 << 10];
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                      CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

    if (!settings.flush_interval_ns && !flusher.watches_gates)
        return;
    lock_take(&flusher.lock);
    if (!flusher.tid && !flusher.failed) {
        flusher.stopping = false;
        flusher.failed = __clone(work_regularly, stack + sizeof stack, flags, NULL, &flusher.tid,
                                 NULL, &flusher.tid) < 0;
        if (flusher.failed && settings.flush_interval_ns)
            message("ignoring INSTR_FLUSH_INTERVAL: cannot start a thread");
    }
    lock_release(&flusher.lock);
}

void flusher_stop(void)
{
    lock_take(&flusher.lock);
    __atomic_store_n(&flusher.stopping, true, __ATOMIC_RELEASE);
    for (int tid; (tid = __atomic_load_n(&flusher.tid, __ATOMIC_ACQUIRE));) {
        sys(SYS_futex, &flusher.stopping, FUTEX_WAKE_PRIVATE, 1);
        sys(SYS_futex, &flusher.tid, FUTEX_WAIT, tid, NULL);
    }
    lock_release(&flusher.lock);
}

void flusher_after_fork(void)
{
    flusher = (struct flusher){0};
}
