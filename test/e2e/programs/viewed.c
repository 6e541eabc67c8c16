/* usage: viewed SCENARIO [COUNT] -- runs whose shape the viewer's tests know. */
#include <instr.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile long sink;
static long count;

KEPT static void tick(void)
{
    sink++;
}

KEPT static void nap(int milliseconds)
{
    usleep(1000 * milliseconds);
}

KEPT static void burst(long ticks)
{
    for (long i = 0; i < ticks; i++)
        tick();
}

KEPT static void needle(void)
{
    nap(2);
}

/* Five rounds; the fourth has the longest nap by far, and the second and fourth a needle. */
KEPT static void round_of(int number)
{
    instr_counter("rounds", number);
    instr_mark("<b>round</b></script>");
    burst(count);
    nap(number == 4 ? 400 : 10);
    if (number % 2 == 0)
        needle();
}

KEPT static void descend(long depth, void (*at_bottom)(void))
{
    if (depth)
        descend(depth - 1, at_bottom);
    else
        at_bottom();
    sink++;
}

KEPT static void work_deep(void)
{
    burst(300000);
}

KEPT static void fault(void)
{
    nap(5);
    raise(SIGSEGV);
}

static void *worker(void *unused)
{
    burst(1000);
    nap(20);
    return unused;
}

static void rounds(void)
{
    for (int number = 1; number <= 5; number++)
        round_of(number);
    instr_region_begin("</script><img src=x onerror=document.title='markup'>");
    nap(30);
    instr_region_end("</script><img src=x onerror=document.title='markup'>");
}

static void threads(void)
{
    pthread_t all[count];
    for (long i = 0; i < count; i++)
        pthread_create(&all[i], NULL, worker, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(all[i], NULL);
}

static void nodes(void)
{
    for (long i = 1; i < count; i++)
        if (fork() == 0)
            exit(worker(NULL) != NULL);
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    count = argc > 2 ? atol(argv[2]) : 100;
    if (strcmp(argv[1], "rounds") == 0)
        rounds();
    else if (strcmp(argv[1], "threads") == 0)
        threads();
    else if (strcmp(argv[1], "nodes") == 0)
        nodes();
    else if (strcmp(argv[1], "deep") == 0)
        descend(count, work_deep), needle();
    else if (strcmp(argv[1], "crash") == 0)
        burst(10000), descend(count, fault);
    return 0;
}
