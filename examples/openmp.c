/*
 * Later rows of a triangle take longer, so under the static schedule the first threads wait.
 *
 *     cc-instr -O2 -fopenmp openmp.c -o openmp
 *     OMP_SCHEDULE=static ./openmp && instr report
 */
#include <stdio.h>

enum {
    ROWS = 20000
};

static double sum_row(int row)
{
    double sum = 0;
    for (int column = 0; column <= row; column++)
        sum += 1.0 / (row + column + 1);
    return sum;
}

int main(void)
{
    double sum = 0;
#pragma omp parallel for schedule(runtime) reduction(+ : sum)
    for (int row = 0; row < ROWS; row++)
        sum += sum_row(row);
    printf("%.3f\n", sum);
    return 0;
}
