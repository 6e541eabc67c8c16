#include "scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

static void after(void) {}
static void in_thread(void *(*body)(void *)) { pthread_t t; pthread_create(&t, NULL, body, NULL); pthread_join(t, NULL); }

static sigjmp_buf escape;
static volatile int jumps;
static void jump_out(int number) { (void)number; if (jumps < 2000) { jumps++; siglongjmp(escape, 1); } }
static void spin(void) { while (jumps < 2000) work(); }
SCENARIO(jump_out_of_probes)
{
    signal(SIGALRM, jump_out);
    if (!sigsetjmp(escape, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    spin();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    after();
}

/* A handler that records more than a buffer holds, so it drains under the interrupted probe. */
static volatile int storms;
static void in_storm(void) {}
static void storm(int number) { (void)number; for (int i = 0; i < 20000; i++) in_storm(); if (++storms < 100) ualarm(50, 0); }
SCENARIO(drain_under_probes)
{
    long calls = 0;
    signal(SIGALRM, storm);
    ualarm(50, 0);
    for (; storms < 100; calls++) work();
    after();
    fprintf(stderr, "%ld\n", calls);
}

static void on_other_stack(int number) { (void)number; repeat_work(40000); }
SCENARIO(alternate_stack)
{
    static char stack[1 << 15];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_other_stack, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    after();
}

static pthread_key_t key;
static void clean_up(void *unused) { (void)unused; }
static void drop(void *rounds) { if ((long)rounds > 1) pthread_setspecific(key, (char *)rounds - 1); }
static void blocked(void) { pthread_cancel(pthread_self()); pause(); }
static void *cancelled(void *unused)
{
    pthread_setspecific(key, (void *)4);
    pthread_cleanup_push(clean_up, NULL);
    blocked();
    pthread_cleanup_pop(0);
    return unused;
}
SCENARIO(cancellation) { pthread_key_create(&key, drop); in_thread(cancelled); in_thread(cancelled); }

static void *outlive(void *first) { pthread_join((pthread_t)first, NULL); work(); return NULL; }
SCENARIO(main_leaves_first) { pthread_t t; pthread_create(&t, NULL, outlive, (void *)pthread_self()); pthread_exit(NULL); }

static int late;
static void at_exit(void) { work(); }
__attribute__((destructor(101))) static void destructor(void) { if (late) repeat_work(40000); }
SCENARIO(destructors) { late = 1; atexit(at_exit); }

static ucontext_t home, away;
static void start_fiber(void (*body)(void))
{
    static char stack[1 << 16];
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, body, 0);
}
static void resume(void) { swapcontext(&home, &away); after(); }
static void yield(void) { swapcontext(&away, &home); work(); }
static void twice(void) { yield(); yield(); }
static void *resuming(void *unused) { resume(); return unused; }
SCENARIO(fiber_changes_thread) { start_fiber(twice); resume(); in_thread(resuming); resume(); }

static void endless(void) { for (;;) yield(); }
SCENARIO(many_switches) { start_fiber(endless); for (int i = 0; i < 20000; i++) resume(); }

static void give_up(void) { siglongjmp(escape, 1); }
SCENARIO(jump_out_of_fiber) { start_fiber(give_up); if (!sigsetjmp(escape, 0)) resume(); after(); }

static long descend(long depth) { if (!depth) { repeat_work(100000); return 0; } return descend(depth - 1) + sink; }
SCENARIO(deep) { descend(20000); after(); }

/* The library is not instrumented, and neither is its setjmp. */
extern void protect(void (*body)(void)) __attribute__((weak));
extern void fail(void) __attribute__((weak));
static void inner(void) { fail(); }
static void failing(void) { inner(); }
SCENARIO(jump_in_library) { for (int i = 0; i < 1000; i++) protect(failing); after(); }
