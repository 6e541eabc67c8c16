/*
 * Says what it is doing through <instr.h>.
 *
 *   cc-instr -O2 annotated.c -o annotated && ./annotated && instr report
 *
 * The report has a row for each region, and tables of the timers, counters, events and marks.
 * `cc -I build/include annotated.c` builds the same program without them.
 */
#include <instr.h>
#include <stdio.h>
#include <time.h>

static void wait_for_input(void)
{
    instr_timer_start("input"); /* much wall-clock time, and hardly any CPU time */
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    instr_timer_stop("input");
}

static double improve(double root, double square)
{
    INSTR_REGION("newton");
    return (root + square / root) / 2;
}

int main(void)
{
    instr_thread_name("solver");
    for (int square = 2; square <= 4; square++) {
        char name[32];
        snprintf(name, sizeof name, "root of %d", square);
        instr_region_begin(name);
        wait_for_input();

        double root = square;
        int steps = 0;
        for (; root * root - square > 1e-12; steps++) {
            root = improve(root, square);
            instr_counter("error", root * root - square);
        }
        instr_event("steps", steps);
        instr_region_end(name);
        printf("%s: %.9f\n", name, root);
    }
    instr_mark("done");
    return 0;
}
