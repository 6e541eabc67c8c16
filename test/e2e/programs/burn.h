/* Uses a known amount of CPU time, nearly all of it in the function that says BURN. */
#include <time.h>

__attribute__((no_instrument_function)) static inline long clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

#define cpu_ns() clock_ns(CLOCK_THREAD_CPUTIME_ID)

/* Reading the CPU clock can end a thread's turn. If that is always before the kernel's next tick, no
 * CPU timer ever fires. So it is read only when the wall clock says that the time may be up. */
#define BURN(ms) \
    for (long end = cpu_ns() + (ms) * 1000000L, left; (left = end - cpu_ns()) > 0;) \
        for (left += clock_ns(CLOCK_MONOTONIC); clock_ns(CLOCK_MONOTONIC) < left;) \
            for (volatile int turn = 0; turn < 300000; turn++) {}
