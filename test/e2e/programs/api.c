/* Uses and misuses <instr.h>. The argument names the scenario. */
#include <instr.h>

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

void work(void) { __asm__ volatile(""); }
static inline void named_by_caller(const char *name) { INSTR_REGION(name); work(); }

void regions(void)
{
    char name[16];
    for (int i = 0; i < 6; i++) {
        INSTR_REGION("step");
        sprintf(name, "part %d", i % 2);
        instr_region_begin(name);
        strcpy(name, "overwritten");
        work();
        instr_region_end(i % 2 ? "part 1" : "part 0");
        if (i % 3 == 0)
            continue;
        INSTR_REGION("rest"); INSTR_REGION("tab\there");
    }
    named_by_caller("one");
    named_by_caller("two");
}

void values(void)
{
    static char bytes[5000];
    for (int i = 0; i < 5000; i++)
        bytes[i] = (char)(i * 7);
    errno = EDOM;
    instr_counter("queue", 3);
    instr_counter("queue", -5L);
    instr_counter("queue", (short)8);
    instr_counter("queue", 2u);
    instr_counter("ratio", 0.25f);
    instr_counter("ratio", 0.1);
    instr_counter("odd", INFINITY);
    instr_event("huge", ULLONG_MAX);
    instr_event("low", LLONG_MIN);
    instr_event("=hit", 4);
    instr_event("=hit", 6);
    instr_event_bytes("packet", bytes, sizeof bytes);
    instr_event_bytes("empty", NULL, 0);
    instr_mark("a \"mark\"\033[2J");
    instr_mark("twice");
    instr_mark("twice");
    printf("%d\n", errno == EDOM);
}

void killed(void)
{
    values();
    instr_timer_start("never stopped");
    instr_region_begin("last");
    raise(SIGKILL);
}

static void spin(long ms)
{
    struct timespec from, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - from.tv_sec) * 1000000000 + now.tv_nsec - from.tv_nsec < ms * 1000000);
}

void stop_elsewhere(void) { instr_timer_stop("all"); }

void timers(void)
{
    instr_timer_start("all");
    instr_timer_start("sleep");
    usleep(60000);
    instr_timer_stop("sleep");
    instr_timer_start("spin");
    instr_timer_start("spin");
    spin(60);
    instr_timer_stop("spin");
    stop_elsewhere();
    instr_timer_stop("spin");
}

static jmp_buf landing;
void opens(void) { instr_region_begin("leaked"); work(); }
void closes_deep(const char *name) { instr_region_end(name); work(); }
void closes(const char *name) { closes_deep(name); work(); }
void jumps(void) { instr_region_begin("jumped"); longjmp(landing, 1); }

void misuse(void)
{
    static char big[3 << 20];
    memset(big, 'x', sizeof big - 1);
    instr_region_end("never");
    instr_region_end("never");
    opens();
    closes("leaked"); /* its end comes at the very depth that the region had */
    instr_region_begin("right");
    instr_region_end("wrong");
    instr_region_begin("inner");
    instr_region_end("right");
    instr_region_begin("handed");
    closes_deep("handed");
    instr_region_begin(NULL);
    instr_region_end(NULL);
    if (!setjmp(landing))
        jumps();
    instr_timer_stop("idle");
    instr_mark(NULL);
    instr_mark(big);
    instr_event_bytes("nothing", NULL, 5);
    instr_event_bytes("big", big, sizeof big);
    work();
}

void endless(void)
{
    char name[16];
    for (int i = 0; i < 70000; i++) {
        sprintf(name, "n%d", i);
        instr_region_begin(name);
        instr_region_end(name);
    }
    for (int i = 0; i < 1030; i++)
        instr_timer_start("deep");
    for (int i = 0; i < 1030; i++)
        instr_timer_stop("deep");
}

static void *count(void *name)
{
    instr_thread_name(name);
    for (int i = 0; i < 20000; i++) {
        char text[16];
        sprintf(text, "r%d", i % 100);
        instr_region_begin(text);
        instr_event("tick", 1);
        instr_region_end(text);
    }
    return NULL;
}

static volatile int signals;
void on_alarm(int number)
{
    instr_region_begin("handler");
    instr_event("signal", number);
    __atomic_fetch_add(&signals, 1, __ATOMIC_RELAXED);
    instr_region_end("handler");
}

void crowd(void)
{
    pthread_t threads[2];
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    pthread_create(&threads[0], NULL, count, "first");
    pthread_create(&threads[1], NULL, count, "a very long thread name");
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", signals);
}

void family(void)
{
    instr_thread_name("named");
    instr_event("both", 1);
    instr_region_begin("forking");
    int child = fork();
    wait(NULL);
    instr_event("both", 2);
    instr_region_end("forking");
    printf("%d\n", instr_node());
    if (!child)
        exit(0);
}

static ucontext_t home, away;
void fiber(void)
{
    instr_region_begin("away");
    swapcontext(&away, &home);
    instr_region_end("away");
    swapcontext(&away, &home);
}

void fibers(void)
{
    static char stack[1 << 16];
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&away, fiber, 0);
    instr_region_begin("home");
    swapcontext(&home, &away);
    instr_region_end("home");
    swapcontext(&home, &away);
    work();
}

void pauses(void)
{
    instr_region_begin("across");
    instr_event("seen", 1);
    instr_pause();
    instr_event("unseen", 1);
    named_by_caller("hidden");
    instr_region_end("across");
    instr_region_begin("begun in the pause");
    instr_resume();
    work();
    instr_region_end("begun in the pause");
    instr_event("seen", 1);
    work();
}

void hot(void)
{
    instr_region_begin("outer");
    setjmp(landing);
    for (int i = 0; i < 1000000; i++) {
        INSTR_REGION("scoped");
        instr_region_begin("paired");
        work();
        instr_region_end("paired");
    }
    instr_region_end("outer");
}

void flushed(void)
{
    instr_mark("on disk");
    instr_flush();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
#define RUN(name) if (argc > 1 && !strcmp(argv[1], #name)) name()
    RUN(regions); RUN(values); RUN(killed); RUN(timers); RUN(misuse); RUN(endless);
    RUN(crowd); RUN(family); RUN(fibers); RUN(flushed); RUN(pauses); RUN(hot);
    return 0;
}
