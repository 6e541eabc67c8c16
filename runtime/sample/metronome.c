#include "metronome.h"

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
static bool has_ticked_in_kernel(struct metronome *metronome)
{
    /* In this order, so that a tick between the two is not taken for one. */
    uint64_t both_ns = read_clock(USER_AND_KERNEL_CLOCK), user_ns = read_clock(USER_CLOCK);
    if (both_ns <= user_ns + metronome->kernel_ns)
        return false;
    metronome->kernel_ns = both_ns - user_ns;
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

int metronome_start(struct metronome *metronome, int signal, uint64_t period_ns)
{
    /* A little off, so as not to keep step with the kernel's ticks or the program's own rhythm. */
    *metronome = (struct metronome){.period_ns = period_ns - period_ns / 257};
    int tid = (int)sys(SYS_gettid);
    struct sigevent delivery = {.sigev_value.sival_ptr = (void *)&our_mark,
                                .sigev_signo = signal,
                                .sigev_notify = SIGEV_THREAD_ID,
                                ._sigev_un._tid = tid};
    long error = sys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &delivery, &metronome->timer);
    if (error)
        return (int)error;
    metronome->perf_page = start_perf_event(signal, metronome->period_ns, tid);
    has_ticked_in_kernel(metronome);
    metronome->sampled_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t ns = metronome->perf_page ? SHORTEST_KERNEL_TICK_NS : metronome->period_ns;
    struct timespec interval = {(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
    struct itimerspec times = {interval, interval};
    sys(SYS_timer_settime, metronome->timer, 0, &times, NULL);
    return 0;
}

void metronome_stop(struct metronome *metronome)
{
    sys(SYS_timer_delete, metronome->timer);
    if (metronome->perf_page)
        sys(SYS_munmap, metronome->perf_page, 1);
}

bool metronome_has_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN || (info->si_code == SI_TIMER && info->si_ptr == &our_mark);
}

/* The timer takes all the time that no sample stands for yet, so that the sum is exact. */
static struct tick read_timer(struct metronome *metronome)
{
    if (metronome->perf_page && !has_ticked_in_kernel(metronome))
        return (struct tick){0};
    uint64_t now_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!metronome->perf_page)
        return (struct tick){now_ns - metronome->sampled_ns, INSTR_SAMPLE_BY_TIMER};
    if (now_ns < metronome->sampled_ns + metronome->period_ns)
        return (struct tick){0};
    return (struct tick){now_ns - metronome->sampled_ns,
                         INSTR_SAMPLE_BY_TIMER | INSTR_SAMPLE_IN_KERNEL};
}

struct tick metronome_read(struct metronome *metronome, const siginfo_t *info)
{
    struct tick tick =
        info->si_code == SI_TIMER ? read_timer(metronome) : (struct tick){metronome->period_ns, 0};
    metronome->sampled_ns += tick.cpu_ns;
    return tick;
}
