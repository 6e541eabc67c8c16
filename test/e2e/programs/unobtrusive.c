#include "scenario.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

static void in_thread(void *(*body)(void *)) { pthread_t t; pthread_create(&t, NULL, body, NULL); pthread_join(t, NULL); }

SCENARIO(heap) { repeat_work(200000); struct mallinfo2 heap = mallinfo2(); printf("%zu\n", heap.arena + heap.hblkhd); }

UNTRACED static void *keeps_errno(void *unused) { errno = EDOM; repeat_work(200000); printf("%d\n", errno); return unused; }
SCENARIO(keep_errno) { in_thread(keeps_errno); }

static volatile int finished;
UNTRACED static void *cancel_pending(void *unused) { pthread_cancel(pthread_self()); repeat_work(200000); finished = 1; return unused; }
SCENARIO(no_cancellation_point) { in_thread(cancel_pending); printf("%d\n", finished); }

/* Prints how much stack the first event of a child, new names and flushes take. */
static char stack[1 << 16];
static void never_called_before(void) {}
UNTRACED static void hungry(void) { never_called_before(); repeat_work(200000); }
SCENARIO(stack_use)
{
    ucontext_t home, away;
    memset(stack, 0x5A, sizeof stack);
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, hungry, 0);
    swapcontext(&home, &away);
    size_t untouched = 0;
    while (stack[untouched] == 0x5A) untouched++;
    printf("%zu\n", sizeof stack - untouched);
}

static void handler(int number) { (void)number; }
static void show(int number)
{
    struct sigaction action = {0};
    int result = sigaction(number, NULL, &action);
    printf("%d: %d %d %x\n", number, result, action.sa_handler == SIG_DFL ? 0 : action.sa_handler == SIG_IGN ? 1 : action.sa_handler == handler ? 2 : 3,
           action.sa_handler == SIG_DFL ? 0 : action.sa_flags);
}
SCENARIO(dispositions)
{
    sigset_t mask;
    stack_t alternate;
    for (int number = 0; number <= NSIG; number++) show(number);
    printf("%d\n", signal(SIGSEGV, handler) == SIG_DFL);
    printf("%d\n", signal(SIGSEGV, SIG_DFL) == handler);
    printf("%d\n", __sysv_signal(SIGUSR1, handler) == SIG_DFL);
    printf("%d %d\n", sigset(SIGHUP, handler) == SIG_DFL, ssignal(SIGINT, handler) == SIG_DFL);
    show(SIGSEGV); show(SIGUSR1);
    raise(SIGUSR1);
    show(SIGUSR1);
    sigaltstack(NULL, &alternate);
    repeat_work(100000);
    sigprocmask(SIG_SETMASK, NULL, &mask);
    printf("%d %d\n", alternate.ss_flags, sigisemptyset(&mask));
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}
static pthread_barrier_t barrier;
static void *waiting(void *unused) { repeat_work(1500); pthread_barrier_wait(&barrier); pthread_barrier_wait(&barrier); return unused; }
SCENARIO(live_threads)
{
    int count = atoi(arguments[2]), before = count_descriptors();
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (int i = 0; i < count; i++) if (pthread_create(&threads[i], &small, waiting, NULL)) exit(1);
    pthread_barrier_wait(&barrier);
    int gained = count_descriptors() - before;
    printf("%d %d\n", gained, open("/dev/null", O_RDONLY));
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static long mapped_pages(void) { long pages = 0; FILE *f = fopen("/proc/self/statm", "r"); sink = fscanf(f, "%ld", &pages); fclose(f); return pages; }
static void *brief(void *unused) { work(); return unused; }
SCENARIO(short_threads)
{
    for (int i = 0; i < 100; i++) in_thread(brief);
    long before = mapped_pages();
    for (int i = atoi(arguments[2]) - 100; i--;) in_thread(brief);
    printf("%ld\n", mapped_pages() - before);
}

/* Behind libc's back, and then with files of its own under every number. */
SCENARIO(takes_every_descriptor)
{
    repeat_work(100000);
    for (int fd = 3; fd < 1024; fd++) syscall(SYS_close, fd);
    int own = open("own", O_RDWR | O_CREAT, 0600);
    for (int fd = 1000; fd < 1020; fd++) syscall(SYS_dup3, own, fd, 0);
    repeat_work(100000);
    for (int fd = 1000; fd < 1024; fd++) dup2(own, fd);
    repeat_work(100000);
    printf("%ld\n", (long)lseek(own, 0, SEEK_END));
}

SCENARIO(auxiliary_vector)
{
    char **entry = environ;
    while (*entry++) {}
    for (; entry[0]; entry += 2) if ((long)entry[0] == 6) printf("page size %ld\n", (long)entry[1]);
}

/* The area for the title is taken to end with the environment's last string. */
SCENARIO(process_title)
{
    char **last = environ;
    while (last[1]) last++;
    memset(arguments[0], 0, *last + strlen(*last) - arguments[0]);
    work();
    puts("renamed");
}

SCENARIO(closes_behind_libc) { syscall(SYS_close_range, 3, ~0U, 0); puts("ready"); getchar(); }

SCENARIO(many_calls) { repeat_work(atol(arguments[2])); puts("done"); }
SCENARIO(waits_for_input) { repeat_work(1000); puts("ready"); getchar(); repeat_work(200000); puts("done"); }
SCENARIO(reuses_stderr)
{
    close(2);
    int own = open("own", O_RDWR | O_CREAT, 0600);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
    repeat_work(200000);
    printf("%d %ld\n", own, (long)lseek(own, 0, SEEK_END));
}

UNTRACED static long now_ns(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000L + t.tv_nsec; }
static void nap(long ms, long *inside) { *inside = -now_ns(); usleep(ms * 1000); *inside += now_ns(); }
/* Prints bounds for each nap: the time seen inside it, and the time seen around it. */
SCENARIO(naps)
{
    for (char **ms = arguments + 2; *ms; ms++) {
        long inside, around = -now_ns();
        nap(atol(*ms), &inside);
        printf("%ld %ld\n", inside, around + now_ns());
    }
}
