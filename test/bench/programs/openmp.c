/* openmp WHAT COUNT: runs one construct COUNT times, and prints the seconds that it took. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = atol(argv[2]);
    double start = omp_get_wtime();
    if (strcmp(argv[1], "region") == 0) {
        for (long i = 0; i < count; i++)
#pragma omp parallel
            (void)sink;
    } else if (strcmp(argv[1], "barrier") == 0) {
#pragma omp parallel
        for (long i = 0; i < count; i++) {
#pragma omp barrier
        }
    } else {
#pragma omp parallel
        for (long i = 0; i < count; i++)
#pragma omp for
            for (int j = 0; j < 2; j++)
                (void)sink;
    }
    printf("%.9f\n", omp_get_wtime() - start);
    return 0;
}
