// flags: -fopenmp-simd
// rows: omp * 0
#include <stdio.h>

int main(void)
{
    int sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < 64; i++)
        sum += i;
#pragma omp barrier
    printf("%d\n", sum);
}
