/* Programs whose calls and times are known, for the budget, the modes and the filters. */
#include "scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#define APART __attribute__((noinline))

UNTRACED static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

UNTRACED static void spin(long ns) { for (long end = now_ns() + ns; now_ns() < end;) continue; }

APART static void inner(void) { sink++; }
APART static void rare(void) { sink++; }
APART static void outer(long i) { inner(); inner(); if (i % 500000 == 499999) rare(); }
APART static void nested(long n) { for (long i = 0; i < n; i++) outer(i); }
APART static void flat(long n) { while (n--) inner(); }
APART static void nap(void) { usleep(3000); }
APART static void beside(long n) { while (n--) { inner(); if (n % 400000 == 0) nap(); } }

SCENARIO(shapes) { nested(1000000); flat(6000000); beside(2000000); }
SCENARIO(crash) { shapes(); nested(3); rare(); abort(); }

static int is_slow;
APART static void turning(void) { if (is_slow) spin(1000000); }
SCENARIO(turns_slow)
{
    for (long i = 0; i < 5000000; i++) turning();
    is_slow = 1;
    long began = now_ns();
    for (long i = 0; i < 300; i++) turning();
    printf("%ld\n", now_ns() - began);
}

static void *thread_of_calls(void *n) { flat((long)n); return NULL; }
SCENARIO(threads)
{
    for (int round = 0; round < 10; round++) {
        pthread_t ids[4];
        for (int i = 0; i < 4; i++) pthread_create(&ids[i], NULL, thread_of_calls, (void *)100000);
        for (int i = 0; i < 4; i++) pthread_join(ids[i], NULL);
    }
}

SCENARIO(forks)
{
    flat(500000);
    for (int i = 0; i < 3; i++)
        if (!fork()) { flat(200000); _exit(0); }
    flat(500000);
    while (wait(NULL) > 0) continue;
}

static volatile long handled;
static void on_alarm(int number) { (void)number; inner(); handled++; }
SCENARIO(signals)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    flat(atol(arguments[2]));
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", handled);
}

static jmp_buf out;
APART static void thrower(void) { longjmp(out, 1); }
APART static void passer(void) { inner(); thrower(); }
SCENARIO(jumps) { for (volatile long i = 0; i < 300000; i++) if (!setjmp(out)) passer(); nap(); }

APART static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) + sink * 0; }
SCENARIO(recursion) { sink = fib(27); }

APART static void descend(int depth) { if (depth) descend(depth - 1); else flat(400000); sink++; }
SCENARIO(deep) { descend(3000); }

/* Every call has a path of its own. */
APART static void right(int depth);
APART static void left(int depth) { if (depth) { left(depth - 1); right(depth - 1); } sink++; }
APART static void right(int depth) { if (depth) { left(depth - 1); right(depth - 1); } sink++; }
SCENARIO(many_paths) { left(17); }

APART static void straddling(void) { flat(40000); }
SCENARIO(straddles) { for (int i = 0; i < 30; i++) straddling(); usleep(1100000); if (arguments[2]) { nested(5); raise(SIGKILL); } }

SCENARIO(ends_its_thread) { flat(2000000); syscall(SYS_exit, 3); }
SCENARIO(forks_an_idle_child)
{
    if (!fork()) { puts("ready"); getchar(); for (int i = 0; i < 1000; i++) inner(); _exit(0); }
    wait(NULL);
}

SCENARIO(joins)
{
    pthread_t id;
    pthread_create(&id, NULL, thread_of_calls, (void *)5000000);
    pthread_join(id, NULL);
}

static void *sleeper(void *unused) { for (;;) pause(); return unused; }
SCENARIO(idle_thread)
{
    pthread_t id;
    pthread_create(&id, NULL, sleeper, NULL);
    usleep(50000);
    flat(2000000);
    raise(SIGKILL);
}

/* Does what each line of its input says, and answers it. */
UNTRACED static int next_command(void)
{
    char line[16];
    puts("ready");
    return fgets(line, sizeof line, stdin) ? *line : 'q';
}

static void obey(void);
APART static void deeper(void) { obey(); }
static void obey(void)
{
    for (int command; (command = next_command()) != 'q';) {
        if (command == 'w') for (int i = 0; i < 1000; i++) work();
        if (command == 'i') for (int i = 0; i < 1000; i++) inner();
        if (command == 'h') flat(3000000);
        if (command == 'c') *(volatile int *)0 = 0;
        if (command == 'e') execl(arguments[0], arguments[0], "recursion", NULL);
        if (command == 'd') deeper();
        if (command == 'f' && !fork()) { close(1); for (;;) { work(); usleep(1000); if (getppid() == 1) _exit(0); } }
    }
}
SCENARIO(obeys) { obey(); }
SCENARIO(busy) { puts("ready"); for (;;) { flat(20000); nap(); } }
SCENARIO(dense) { puts("ready"); for (long end = now_ns() + atol(arguments[2]) * 1000000; now_ns() < end; handled++) flat(10000); printf("%ld\n", handled); }
