/*
 * imbalance THREADS: the last thread is late at each kind of barrier. For each, the program prints
 * the directive's line and the nanoseconds that all threads have waited, by its own clock.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_THREADS = 8,
    DELAY_US = 300000
};

static int threads;
static double arrived[MOST_THREADS], waited[MOST_THREADS];

static void be_late(void)
{
    usleep(DELAY_US);
}

static int work(void)
{
    if (omp_get_thread_num() == threads - 1)
        be_late();
    arrived[omp_get_thread_num()] = omp_get_wtime();
    return 1;
}

static void go_on(int thread)
{
    waited[thread] = omp_get_wtime() - arrived[thread];
}

static void report(const char *what, int line)
{
    double sum = 0;
    for (int i = 0; i < threads; i++)
        sum += waited[i];
    printf("omp %s imbalance.c:%d\t%.0f\n", what, line, sum * 1e9);
}

static void report_region(int line)
{
    for (int i = 0; i < threads; i++)
        go_on(i);
    report("barrier", line);
}

static void report_in_team(const char *what, int line)
{
#pragma omp barrier
#pragma omp single
    report(what, line);
}

int main(int argc, char **argv)
{
    int sum = 0;
    omp_set_num_threads(threads = atoi(argv[argc - 1]));
#pragma omp parallel
    work();
    report_region(__LINE__ - 2);

    usleep(DELAY_US); /* the workers are idle */
#pragma omp parallel for schedule(static, 1) reduction(+ : sum)
    for (int i = 0; i < threads; i++)
        sum += work();
    report_region(__LINE__ - 3);

#pragma omp parallel
    {
        int own = omp_get_thread_num();
#pragma omp for schedule(static, 1) reduction(+ : sum)
        for (int i = 0; i < threads; i++)
            sum += work();
        go_on(own);
        report_in_team("barrier", __LINE__ - 4);

        work();
#pragma omp barrier
        go_on(own);
        report_in_team("barrier", __LINE__ - 2);

        arrived[own] = omp_get_wtime();
#pragma omp single
        work(), be_late(), arrived[own] = omp_get_wtime();
        go_on(own);
        report_in_team("barrier", __LINE__ - 3);

        arrived[own] = omp_get_wtime();
#pragma omp critical
        go_on(own), usleep(DELAY_US / 3);
        report_in_team("critical wait", __LINE__ - 2);
    }
    return sum != 2 * threads;
}
