#include "burn.h"
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>

void split(void), burn(long ms);

SCENARIO(three_to_one) { split(); sink++; }

UNTRACED static int compare(const void *a, const void *b) { burn(20); return *(char *)a - *(char *)b; }
UNTRACED static void handle(int number) { burn(100); sink += number; }

SCENARIO(through_libc)
{
    char letters[] = "sampling";
    qsort(letters, 8, 1, compare);
    signal(SIGUSR1, handle);
    raise(SIGUSR1);
    sink++;
}

SCENARIO(in_kernel)
{
    static char bytes[1 << 20];
    int fd = open("/dev/urandom", O_RDONLY);
    for (long end = cpu_ns() + 400000000; cpu_ns() < end;)
        sink += read(fd, bytes, sizeof bytes);
}

UNTRACED static void *masked_thread(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    burn(200);
    sigpending(&all);
    printf("pending: %d\n", !sigisemptyset(&all));
    return unused;
}

UNTRACED static int c11_thread(void *unused) { burn(200); return 7 + !!unused; }

/* It leaves less room than the kernel needs for a signal. */
UNTRACED static void *cramped_thread(void *unused)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    burn(1);
    volatile char filler[(char *)&size - (char *)bottom - 700];
    filler[0] = 0;
    burn(200);
    sink += filler[0];
    return unused;
}

SCENARIO(everywhere)
{
    pthread_t masked, cramped;
    pthread_attr_t small;
    thrd_t c11;
    int result;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    pthread_create(&masked, NULL, masked_thread, NULL);
    pthread_create(&cramped, &small, cramped_thread, NULL);
    thrd_create(&c11, c11_thread, NULL);
    pthread_join(masked, NULL);
    pthread_join(cramped, NULL);
    thrd_join(c11, &result);
    if (!fork()) {
        burn(200);
        _exit(0);
    }
    wait(NULL);
    printf("%d\n", result);
}

static volatile int own_ticks;
UNTRACED static void count_tick(int number) { own_ticks += number == SIGPROF; }

SCENARIO(undisturbed)
{
    int interrupted = 0;
    for (int i = 0; i < 3000; i++) {
        for (volatile int turn = 0; turn < 20000; turn++) {}
        interrupted += nanosleep(&(struct timespec){0, 1000}, NULL) || poll(NULL, 0, 0);
    }
    printf("interrupted: %d, next descriptor: %d\n", interrupted, dup(0));
    sigset_t mask;
    stack_t stack;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaltstack(NULL, &stack);
    printf("signal stack: %d\n", stack.ss_flags);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d%d ", action.sa_handler == SIG_DFL, sigismember(&mask, number));
        signal(number, SIG_DFL);
    }
    signal(SIGPROF, count_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{100, 0}, {0, 20000}}, NULL);
    closefrom(3);
    while (!own_ticks)
        burn(10);
    burn(200);
    printf("own ticks: %d\n", own_ticks);
}

static _Atomic int is_running;
UNTRACED static void say(void *text) { puts(text); }

UNTRACED static void *doomed_thread(void *spins)
{
    pthread_cleanup_push(say, "cleaned up");
    pthread_setcanceltype(spins ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED, NULL);
    for (is_running = 1;;)
        if (!spins)
            pause();
    pthread_cleanup_pop(0);
    return NULL;
}

SCENARIO(cancels)
{
    for (long i = 0; i < 6; i++) {
        pthread_t thread;
        void *result;
        is_running = 0;
        pthread_create(&thread, NULL, doomed_thread, (void *)(i % 2));
        while (!is_running) {}
        usleep(10000);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        printf("%d\n", result == PTHREAD_CANCELED);
    }
    burn(200);
}

SCENARIO(execs)
{
    size_t left = strlen(arguments[2]);
    execl("/nonexistent", "", NULL);
    burn(left ? 5 : 200);
    if (left)
        execl(arguments[0], arguments[0], "execs", arguments[2] + 1, NULL);
}

SCENARIO(tiny_signal_stack)
{
    static char room[3][2048];
    stack_t own = {.ss_sp = room[1], .ss_size = sizeof room[1]}, seen;
    sigaltstack(&own, NULL);
    burn(100);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen);
    printf("%d %zu %d\n", seen.ss_sp == own.ss_sp, seen.ss_size, memcmp(room[0], room[2], 2048));
    burn(100);
    sigaltstack(NULL, &seen);
    printf("%d\n", seen.ss_flags);
}

SCENARIO(full_queue)
{
    long all = -1, before;
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){50, 50});
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    burn(100);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
}

SCENARIO(killed) { burn(200); raise(SIGKILL); }

SCENARIO(plugins)
{
    for (char **next = arguments + 2; *next; next += 2) {
        void *plugin = dlopen(next[0], RTLD_NOW);
        void (*function)(long) = (void (*)(long))dlsym(plugin, next[1]);
        printf("%p\n", function);
        function(200);
        dlclose(plugin);
    }
}

UNTRACED static void *churn(void *path)
{
    for (long end = cpu_ns() + 300000000; cpu_ns() < end;) {
        dlclose(dlopen(path, RTLD_NOW));
        free(malloc(sink++ % 300000));
    }
    return NULL;
}

SCENARIO(busy_loader)
{
    pthread_t thread;
    pthread_create(&thread, NULL, churn, arguments[2]);
    churn(arguments[2]);
    pthread_join(thread, NULL);
}

SCENARIO(busy_probes) { repeat_work(5000000); }

UNTRACED static long recurse(long depth) { return depth ? sink += recurse(depth - 1) : (burn(100), 0); }
SCENARIO(deep) { recurse(5000); }

/* Generated code, which counts down with a wild frame pointer and a wild stack pointer. */
SCENARIO(bad_frames)
{
#ifdef __x86_64__
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe0, 0x48, 0x89, 0xf5, 0x48, 0x89, 0xf4, 0x48,
                                         0xff, 0xcf, 0x75, 0xfb, 0x48, 0x89, 0xc4, 0x5d, 0xc3};
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + 4096, 4096, PROT_NONE);
    memcpy(page, code, sizeof code);
    void *circle[2] = {circle, page + 1};
    void *wild[] = {NULL, (void *)-8, (void *)0x123456789abc, page + 4092, circle, stdout};
    for (size_t i = 0; i < sizeof wild / sizeof *wild; i++)
        ((void (*)(long, void *))page)(100000000, wild[i]);
#endif
}
