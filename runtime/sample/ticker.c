#include "ticker.h"

#include "instr_sample_notes.h"
#include "sys.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <time.h>

enum {
    SHORTEST_KERNEL_TICK_NS = 1000000,
    /* The kernel's ids for two clocks of the calling thread, which count in its ticks. */
    USER_AND_KERNEL_CLOCK = -4,
    USER_CLOCK = -3,
    SECOND_NS = 1000000000,
};

static const char our_mark;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    sys(SYS_clock_gettime, clock, &time);
    return (uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec;
}

/* Whether one of the kernel's ticks has found the thread in the kernel since the last call. */
static bool has_ticked_in_kernel(struct ticker *ticker)
{
    /* In this order, so that a tick between the two is not taken for one. */
    uint64_t both_ns = read_clock(USER_AND_KERNEL_CLOCK), user_ns = read_clock(USER_CLOCK);
    if (both_ns <= user_ns + ticker->kernel_ns)
        return false;
    ticker->kernel_ns = both_ns - user_ns;
    return true;
}

static void *start_perf_event(int signal, uint64_t period_ns, int tid)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = period_ns,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    long fd = sys(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), page = -1;
    if (fd < 0)
        return NULL;
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    if (sys(SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 && sys(SYS_fcntl, fd, F_SETSIG, signal) == 0 &&
        sys(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0)
        page = sys(SYS_mmap, NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
    sys(SYS_close, fd);
    return page < 0 ? NULL : (void *)page;
}

int ticker_start(struct ticker *ticker, int signal, uint64_t period_ns)
{
    /* A little off, so as not to keep step with the kernel's ticks or the program's own rhythm. */
    *ticker = (struct ticker){.period_ns = period_ns - period_ns / 257};
    int tid = (int)sys(SYS_gettid);
    struct sigevent delivery = {.sigev_value.sival_ptr = (void *)&our_mark,
                                .sigev_signo = signal,
                                .sigev_notify = SIGEV_THREAD_ID,
                                ._sigev_un._tid = tid};
    long error = sys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &delivery, &ticker->timer);
    if (error)
        return (int)error;
    ticker->perf_page = start_perf_event(signal, ticker->period_ns, tid);
    has_ticked_in_kernel(ticker);
    ticker->sampled_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t ns = ticker->perf_page ? SHORTEST_KERNEL_TICK_NS : ticker->period_ns;
    struct timespec interval = {(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
    struct itimerspec times = {interval, interval};
    sys(SYS_timer_settime, ticker->timer, 0, &times, NULL);
    return 0;
}

void ticker_stop(struct ticker *ticker)
{
    sys(SYS_timer_delete, ticker->timer);
    if (ticker->perf_page)
        sys(SYS_munmap, ticker->perf_page, 1);
}

bool ticker_has_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN || (info->si_code == SI_TIMER && info->si_ptr == &our_mark);
}

/* The timer takes all the time that no sample stands for yet, so that the sum is exact. */
static struct tick read_timer(struct ticker *ticker)
{
    if (ticker->perf_page && !has_ticked_in_kernel(ticker))
        return (struct tick){0};
    uint64_t now_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!ticker->perf_page)
        return (struct tick){now_ns - ticker->sampled_ns, INSTR_SAMPLE_BY_TIMER};
    if (now_ns < ticker->sampled_ns + ticker->period_ns)
        return (struct tick){0};
    return (struct tick){now_ns - ticker->sampled_ns,
                         INSTR_SAMPLE_BY_TIMER | INSTR_SAMPLE_IN_KERNEL};
}

struct tick ticker_read(struct ticker *ticker, const siginfo_t *info)
{
    struct tick tick =
        info->si_code == SI_TIMER ? read_timer(ticker) : (struct tick){ticker->period_ns, 0};
    ticker->sampled_ns += tick.cpu_ns;
    return tick;
}
