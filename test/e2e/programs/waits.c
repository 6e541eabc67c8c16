/* Waits of a known length. A waker sleeps only once its waiter is asleep, however slow the machine. */
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <threads.h>
#include <time.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t meeting;
static sem_t tokens;
static mtx_t c11_mutex;
static cnd_t c11_changed;
static _Atomic int waiter_tid, step;

UNTRACED static void await_sleep(int tid)
{
    char path[64], state = 0;
    while (state != 'S') {
        usleep(1000);
        sprintf(path, "/proc/self/task/%d/stat", tid);
        FILE *file = fopen(path, "r");
        if (fscanf(file, "%*d %*s %c", &state) != 1)
            abort();
        fclose(file);
    }
}

UNTRACED static void delay(void)
{
    while (!waiter_tid)
        usleep(1000);
    await_sleep(waiter_tid);
    usleep(110000);
    waiter_tid = 0;
}

UNTRACED static struct timespec *in_ms(long ms)
{
    static _Thread_local struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += ms * 1000000;
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return &time;
}

#define WAITER(name, code) static void *name(void *unused) { waiter_tid = gettid(); code; return unused; }
WAITER(on_mutex, pthread_mutex_lock(&first); pthread_mutex_unlock(&first))
WAITER(on_timed_mutex, pthread_mutex_timedlock(&first, in_ms(60000)); pthread_mutex_unlock(&first))
WAITER(on_rwlock, pthread_rwlock_rdlock(&shared); pthread_rwlock_unlock(&shared))
WAITER(on_condition, pthread_mutex_lock(&first); pthread_cond_wait(&changed, &first); pthread_mutex_unlock(&first))
WAITER(on_barrier, pthread_barrier_wait(&meeting))
WAITER(on_semaphore, sem_wait(&tokens))
WAITER(on_c11_mutex, mtx_lock(&c11_mutex); mtx_unlock(&c11_mutex))
WAITER(on_c11_condition, mtx_lock(&c11_mutex); cnd_wait(&c11_changed, &c11_mutex); mtx_unlock(&c11_mutex))

static void *slow_thread(void *unused) { delay(); return unused; }
static void on_join(pthread_t thread) { waiter_tid = gettid(); pthread_join(thread, NULL); }

#define ROUND(waiter, before, after) \
    before; pthread_create(&thread, NULL, waiter, NULL); delay(); after; pthread_join(thread, NULL)

SCENARIO(every_kind)
{
    pthread_t thread;
    ROUND(on_mutex, pthread_mutex_lock(&first), pthread_mutex_unlock(&first));
    ROUND(on_timed_mutex, pthread_mutex_lock(&first), pthread_mutex_unlock(&first));
    ROUND(on_rwlock, pthread_rwlock_wrlock(&shared), pthread_rwlock_unlock(&shared));
    ROUND(on_condition, , pthread_cond_signal(&changed));
    ROUND(on_barrier, pthread_barrier_init(&meeting, NULL, 2), pthread_barrier_wait(&meeting));
    ROUND(on_semaphore, sem_init(&tokens, 0, 0), sem_post(&tokens));
    mtx_init(&c11_mutex, mtx_plain);
    ROUND(on_c11_mutex, mtx_lock(&c11_mutex), mtx_unlock(&c11_mutex));
    ROUND(on_c11_condition, cnd_init(&c11_changed), cnd_broadcast(&c11_changed));
    pthread_create(&thread, NULL, slow_thread, NULL);
    on_join(thread);
    printf("%p\n", (void *)&first);
}

SCENARIO(uncontended)
{
    sem_init(&tokens, 0, 0);
    for (int i = 0; i < 1000; i++) {
        pthread_mutex_lock(&first);
        pthread_cond_signal(&changed);
        pthread_mutex_unlock(&first);
        pthread_rwlock_wrlock(&shared);
        pthread_rwlock_unlock(&shared);
        sem_post(&tokens);
        sem_wait(&tokens);
    }
}

static void *backwards(void *unused)
{
    pthread_mutex_lock(&second);
    waiter_tid = gettid();
    pthread_mutex_lock(&first);
    return unused;
}

static void *killer(void *unused)
{
    while (!step)
        usleep(1000);
    await_sleep(getpid());
    usleep(100000);
    work();
    raise(SIGKILL);
    return unused;
}

SCENARIO(deadlock)
{
    pthread_t thread;
    pthread_mutex_lock(&first);
    pthread_create(&thread, NULL, backwards, NULL);
    delay();
    pthread_create(&thread, NULL, killer, NULL);
    step = 1;
    pthread_mutex_lock(&second);
}

static void unlock(void *mutex) { printf("cleanup %d\n", pthread_mutex_unlock(mutex)); }

static void *cancelled(void *unused)
{
    pthread_mutex_lock(&first);
    pthread_cleanup_push(unlock, &first);
    waiter_tid = gettid();
    for (;;)
        pthread_cond_wait(&changed, &first);
    pthread_cleanup_pop(0);
    return unused;
}

static sigjmp_buf out;
static void interrupt(int number) { if (number == SIGUSR2) siglongjmp(out, 1); }

static void *interrupted(void *unused)
{
    waiter_tid = gettid();
    int result = sem_wait(&tokens);
    printf("%d %d\n", result, errno);
    waiter_tid = gettid();
    if (!sigsetjmp(out, 1))
        sem_wait(&tokens);
    return unused;
}

static void *dies_holding(void *mutex) { pthread_mutex_lock(mutex); return NULL; }

SCENARIO(rough_ends)
{
    pthread_t thread;
    sem_init(&tokens, 0, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = interrupt}, NULL);
    ROUND(cancelled, , pthread_cancel(thread));
    ROUND(interrupted, , pthread_kill(thread, SIGUSR1); delay(); pthread_kill(thread, SIGUSR2));
    pthread_mutex_lock(&second);
    printf("%d\n", pthread_mutex_timedlock(&second, in_ms(20)));
    printf("%d\n", pthread_rwlock_timedrdlock(&shared, &(struct timespec){0, -1}));

    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&first, &robust);
    pthread_create(&thread, NULL, dies_holding, &first);
    pthread_join(thread, NULL);
    for (int i = 0; i < 3; i++) {
        printf("%d\n", pthread_mutex_lock(&first));
        pthread_mutex_unlock(&first);
    }
}

static void *prompt(void *unused)
{
    for (int round = 0; round < 200; round++) {
        pthread_barrier_wait(&meeting);
        pthread_mutex_lock(&first);
        sink++;
        pthread_mutex_unlock(&first);
    }
    return unused;
}

SCENARIO(rounds)
{
    pthread_t threads[4];
    pthread_barrier_init(&meeting, NULL, 4);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, prompt, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", sink);
}
