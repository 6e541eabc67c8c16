/*
 * Three slow functions: one computes, one sleeps, and one touches fresh memory.
 *
 *     cc-instr -O2 metrics.c -o metrics
 *     INSTR_METRICS=cpu,faults ./metrics && instr report
 */
#include <stdlib.h>
#include <unistd.h>

static void compute(void)
{
    for (volatile long i = 0; i < 100000000; i++) {
    }
}

static void doze(void)
{
    usleep(100000);
}

static void touch(size_t size)
{
    volatile char *memory = malloc(size);
    for (size_t i = 0; memory && i < size; i += 4096)
        memory[i] = 1;
    free((void *)memory);
}

int main(void)
{
    compute();
    doze();
    touch(40 << 20);
    return 0;
}
