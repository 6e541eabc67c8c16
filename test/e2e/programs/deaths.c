#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

static void die_of(int number) { raise(number); }
SCENARIO(by_signal) { repeat_work(50000); die_of(atoi(arguments[2])); }
SCENARIO(by_abort) { repeat_work(50000); abort(); }
SCENARIO(by_exit) { repeat_work(50000); exit(7); }
SCENARIO(by_underscore_exit) { repeat_work(50000); _exit(7); }
SCENARIO(by_quick_exit) { repeat_work(50000); quick_exit(7); }
SCENARIO(by_exec) { repeat_work(50000); execlp("true", "true", (char *)0); }
SCENARIO(after_failed_exec) { execl("/nonexistent", "x", (char *)0); repeat_work(50000); die_of(SIGKILL); }

static int dive(int n) { volatile char pad[512]; pad[n % 512] = 1; return dive(n + 1) + pad[0]; }
static void *overflowing(void *unused) { return (char *)unused + dive(0); }
SCENARIO(overflow) { dive(0); }
SCENARIO(overflow_in_thread) { pthread_t t; pthread_create(&t, NULL, overflowing, NULL); pthread_join(t, NULL); }

static void on_overflow(int number) { (void)number; _exit(42); }
SCENARIO(overflow_with_own_handler)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_overflow, .sa_flags = SA_ONSTACK}, NULL);
    dive(0);
}

static void raise_again(int number) { puts("handled"); raise(number); }
SCENARIO(one_shot_handler)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = raise_again, .sa_flags = SA_RESETHAND}, NULL);
    raise(SIGTERM);
}

static void reset_and_raise(int number) { puts("handled"); signal(number, SIG_DFL); raise(number); }
SCENARIO(handler_that_resets) { signal(SIGTERM, reset_and_raise); raise(SIGTERM); }

static void carry_on(int number) { (void)number; puts("handled"); }
SCENARIO(abort_with_handler) { signal(SIGABRT, carry_on); abort(); }

SCENARIO(survives_abort_signal) { signal(SIGABRT, carry_on); raise(SIGABRT); die_of(SIGKILL); }

SCENARIO(in_sigsuspend)
{
    sigset_t term, none;
    sigemptyset(&none); sigemptyset(&term); sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    raise(SIGTERM);
    sigsuspend(&none);
    puts("survived");
}

/* What a core dump would show: the cause and the address of the signal that ends the child. */
SCENARIO(last_signal_seen_by_debugger)
{
    int status;
    siginfo_t info = {0};
    pid_t child = fork();
    if (!child) {
        if (ptrace(PTRACE_TRACEME, 0, 0, 0)) _exit(0);
        work();
        *(volatile int *)0x1230 = 1;
    }
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        ptrace(PTRACE_GETSIGINFO, child, 0, &info);
        ptrace(PTRACE_CONT, child, 0, WSTOPSIG(status));
    }
    printf("%d %d %p %d\n", info.si_signo, info.si_code, info.si_addr, WTERMSIG(status));
}

static pthread_barrier_t ready;
static void stuck(void) { pthread_barrier_wait(&ready); for (;;) pause(); }
static void *hanging(void *unused) { prctl(PR_SET_NAME, "sleeper"); repeat_work(50000); stuck(); return unused; }
static void wait_for_input(void) { puts("ready"); getchar(); }
SCENARIO(hang)
{
    pthread_t t;
    pthread_barrier_init(&ready, NULL, 2);
    pthread_create(&t, NULL, hanging, NULL);
    pthread_barrier_wait(&ready);
    wait_for_input();
}

static void *forever(void *unused) { for (;;) { repeat_work(1000); usleep(200); } return unused; }
SCENARIO(busy) { pthread_t t; pthread_create(&t, NULL, forever, NULL); puts("ready"); forever(NULL); }
