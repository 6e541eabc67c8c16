/* Uses a known amount of CPU time, nearly all of it in the function that says BURN. */
#include <time.h>

__attribute__((no_instrument_function)) static inline long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

#define BURN(ms) \
    for (long end = cpu_ns() + (ms) * 1000000L; cpu_ns() < end;) \
        for (volatile int turn = 0; turn < 300000; turn++) {}
