/* Prints the seconds for fixed work under twenty calls, or with `chain N` for N idle threads. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long result;

__attribute__((noinline)) static void descend(int depth)
{
    unsigned long state = 1;
    if (depth)
        descend(depth - 1);
    for (long turn = 0; !depth && turn < 80000000; turn++)
        state = state * 6364136223846793005 + (state >> 7);
    result += state;
}

static void *idle(void *unused) { return unused; }

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    long threads = argc > 1 ? atol(argv[1]) : 0;
    descend(0); /* the first sample makes the trace file */
    double start = now();
    if (!threads)
        descend(20);
    for (pthread_t thread; threads--; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, idle, NULL);
    printf("%f\n", now() - start);
    return 0;
}
