/*
 * usage: calls THREADS CALLS -- each thread calls a short function CALLS times.
 * With -DFLOOR that function reads the clock twice, which is the least that exact times can cost.
 */
#include <pthread.h>
#include <stdlib.h>

#if !defined(FLOOR)
#define READ_CLOCK() (void)0
#elif defined(__x86_64__)
#define READ_CLOCK() __asm__ volatile("rdtsc" ::: "rax", "rdx")
#else
#define READ_CLOCK() __asm__ volatile("mrs x9, cntvct_el0" ::: "x9")
#endif

__attribute__((noinline)) long step(long x)
{
    READ_CLOCK();
    __asm__ volatile("" : "+r"(x));
    READ_CLOCK();
    return x + 1;
}

static void *work(void *calls)
{
    for (long i = 0; i < (long)calls;)
        i = step(i);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[64];
    if (argc != 3)
        return 2;
    int others = atoi(argv[1]) - 1;
    void *calls = (void *)atol(argv[2]);
    for (int i = 0; i < others; i++)
        pthread_create(&threads[i], NULL, work, calls);
    work(calls);
    for (int i = 0; i < others; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
