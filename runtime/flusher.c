#include "flusher.h"

#include "message.h"
#include "node.h"
#include "settings.h"
#include "text.h"
#include "threads.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>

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
    LONGEST_IDLE_NS = 32000000,
    COMPANY_CHECK_NS = 200000000,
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

/*
 * A child of clone, or a raw SYS_exit, ends its thread alone, and we would keep the process alive.
 * This opens nothing, which could take a descriptor that the program counts on.
 */
static bool is_left_alone(void)
{
    enum {
        LINKS_WITH_TWO_THREADS = 4 /* the first thread stays as a zombie, which has no executable */
    };
    struct stat threads = {0};
    char letter;
    sys(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &threads, 0);
    return threads.st_nlink == LINKS_WITH_TWO_THREADS &&
           sys(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &letter, 1) == -ENOENT;
}

/* The last thread's status is the process's, so we repeat the first one's. */
static int first_threads_status(void)
{
    enum {
        EXIT_CODE_FIELD = 52
    };
    char fields[1024];
    sys_read_text("/proc/self/stat", fields, sizeof fields);
    const char *found = "";
    unsigned field = 0;
    for (const char *at = fields; *at; at++) {
        field = *at == ')' ? 2 : field + (*at == ' ');
        if (*at == ' ' && field == EXIT_CODE_FIELD)
            found = at + 1;
    }
    uint64_t code = 0;
    text_read_number(&found, &code);
    return (int)(code >> 8);
}

static uint64_t earlier(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns < b_ns ? a_ns : b_ns;
}

/* Or until flusher_stop. */
static void sleep_until(uint64_t ns)
{
    struct timespec until = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    sys(SYS_futex, &flusher.stopping, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
        FUTEX_BITSET_MATCH_ANY);
}

/* It has no thread-local storage of its own, and must touch none. */
static int work_regularly(void *unused)
{
    (void)unused;
    sys(SYS_prctl, PR_SET_NAME, "instr-flush");
    uint64_t flush_ns = settings.flush_interval_ns, watch_ns = 0;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), next_check_ns = now_ns + COMPANY_CHECK_NS;
    uint64_t next_flush_ns = flush_ns ? now_ns + flush_ns : UINT64_MAX;
    uint64_t next_watch_ns = settings.budget_ppm ? now_ns : UINT64_MAX;
    while (!__atomic_load_n(&flusher.stopping, __ATOMIC_ACQUIRE) && node_is_recording()) {
        now_ns = clock_ns(CLOCK_MONOTONIC);
        if (now_ns >= next_watch_ns) {
            watch_ns = watch_gates(watch_ns);
            next_watch_ns = clock_ns(CLOCK_MONOTONIC) + watch_ns;
        }
        if (now_ns >= next_flush_ns) {
            threads_flush_all(false);
            node_sync();
            next_flush_ns = clock_ns(CLOCK_MONOTONIC) + flush_ns;
        }
        if (now_ns >= next_check_ns) {
            if (is_left_alone())
                return first_threads_status();
            next_check_ns = now_ns + COMPANY_CHECK_NS;
        }
        sleep_until(earlier(next_check_ns, earlier(next_watch_ns, next_flush_ns)));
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
