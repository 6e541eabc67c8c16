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
} flusher;

/* It has no thread-local storage of its own, and must touch none. */
static int flush_regularly(void *unused)
{
    (void)unused;
    sys(SYS_prctl, PR_SET_NAME, "instr-flush");
    struct timespec interval = {(time_t)(settings.flush_interval_ns / 1000000000),
                                (long)(settings.flush_interval_ns % 1000000000)};
    while (!__atomic_load_n(&flusher.stopping, __ATOMIC_ACQUIRE) && node_is_recording()) {
        sys(SYS_futex, &flusher.stopping, FUTEX_WAIT_PRIVATE, 0, &interval);
        threads_flush_all(false);
        node_sync();
    }
    return 0;
}

void flusher_start(void)
{
    static _Alignas(64) char stack[64 << 10];
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                      CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

    if (!settings.flush_interval_ns)
        return;
    lock_take(&flusher.lock);
    if (!flusher.tid && !flusher.failed) {
        flusher.stopping = false;
        flusher.failed = __clone(flush_regularly, stack + sizeof stack, flags, NULL, &flusher.tid,
                                 NULL, &flusher.tid) < 0;
        if (flusher.failed)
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
