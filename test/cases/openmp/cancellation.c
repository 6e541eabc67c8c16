// flags: -fopenmp -Wall
// calls: omp parallel cancellation.c:26 3
// calls: omp barrier cancellation.c:26 0
// calls: omp for cancellation.c:51 3
// calls: omp barrier cancellation.c:51 0
// calls: omp parallel cancellation.c:66 1
// path: main;after 4
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void after(int passed)
{
    printf("%d\n", passed);
}

int main(int argc, char **argv)
{
    if (!omp_get_cancellation()) {
        setenv("OMP_CANCELLATION", "true", 1);
        execv(argv[0], argv);
    }
    int passed = 0;
    omp_set_num_threads(3);
#pragma omp parallel
    {
        if (omp_get_thread_num() == 1) {
#pragma omp cancel parallel
        }
#pragma omp barrier
#pragma omp atomic
        passed++;
    }
    after(passed);
#pragma omp parallel
    {
        if (omp_get_thread_num() == 0) {
            usleep(20000);
#pragma omp cancel parallel
        }
#ifndef __clang__ /* under which it hangs, traced or not */
#pragma omp taskgroup
#endif
#pragma omp for
        for (int i = 0; i < 3; i++) {
        }
    }
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < 3; i++) {
#pragma omp cancel for
            passed = -1;
        }
#pragma omp sections
        {
#pragma omp section
            {
#pragma omp cancel sections
                passed = -2;
            }
        }
    }
    after(passed);
#pragma omp parallel for
    for (int i = 0; i < 3; i++) {
#pragma omp cancel for
        passed = -3;
    }
    after(passed);
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
#pragma omp task
    {
#pragma omp cancel taskgroup
        passed = -4;
    }
    after(passed);
}
