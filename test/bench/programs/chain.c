/* Fixed work at the end of a chain of twenty calls. `chain N` starts N threads that do none. */
#include <pthread.h>
#include <stdlib.h>

static long turns = 3000000000;
static volatile unsigned long result;

__attribute__((noinline)) static void descend(int depth)
{
    unsigned long state = 1;
    if (depth)
        descend(depth - 1);
    for (long turn = 0; !depth && turn < turns; turn++)
        state = state * 6364136223846793005 + (state >> 7);
    result += state;
}

static void *work(void *unused)
{
    descend(20);
    return unused;
}

int main(int argc, char **argv)
{
    long threads = argc > 1 ? atol(argv[1]) : 1;
    turns = threads > 1 ? 1 : turns;
    for (pthread_t thread; threads--; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, work, NULL);
    return 0;
}
