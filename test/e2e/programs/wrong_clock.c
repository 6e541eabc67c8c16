/* Preloaded, it sets every clock 3 seconds ahead, and lets it gain 100 ppm. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    struct timespec up;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &up);
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    long long ns = time->tv_nsec + up.tv_sec * 100000LL + up.tv_nsec / 10000;
    time->tv_sec += 3 + ns / 1000000000;
    time->tv_nsec = ns % 1000000000;
    return result;
}
