/* The functions that block on another thread. Each tries first, so that only a wait is recorded. */
#include "hooks.h"
#include "message.h"
#include "waits.h"

#include <semaphore.h>
/* The system's, which the runtime's header of that name hides. */
#include <../include/threads.h>

enum {
    ROBUST_MUTEX = 16, /* in glibc's kind of a mutex */
    CPU_CLOCK_TYPE_BITS = 3,
    NS_PER_SECOND = 1000000000,
};

typedef const struct timespec *Deadline;

static enum instr_wait_outcome posix_outcome(int error)
{
    if (!error || error == EOWNERDEAD || error == PTHREAD_BARRIER_SERIAL_THREAD)
        return INSTR_WAIT_SUCCEEDED;
    return error == ETIMEDOUT ? INSTR_WAIT_TIMED_OUT : INSTR_WAIT_FAILED;
}

static enum instr_wait_outcome semaphore_outcome(int result)
{
    return posix_outcome(result ? errno : 0);
}

static enum instr_wait_outcome c11_outcome(int result)
{
    return posix_outcome(result == thrd_success ? 0 : result == thrd_timedout ? ETIMEDOUT : EINVAL);
}

/* `take` is tried again once the object is posted: who released it before that has left no word. */
#define WAIT_UNLESS(take, kind, object, holder_tid, outcome, call)       \
    ({                                                                   \
        int waited = 0;                                                  \
        if (!(take)) {                                                   \
            struct wait wait;                                            \
            wait_prepare(&wait, INSTR_WAIT_##kind, (uintptr_t)(object)); \
            if (take) {                                                  \
                wait_call_off(&wait);                                    \
            } else {                                                     \
                wait_begin(&wait, holder_tid);                           \
                waited = call;                                           \
                wait_end(&wait, outcome(waited));                        \
            }                                                            \
        }                                                                \
        waited;                                                          \
    })
#define WAIT(...) WAIT_UNLESS(false, __VA_ARGS__)
_Static_assert(thrd_success == 0, "as for POSIX");

#define WAKING_HOOK(name, kind, type)                     \
    HOOK(int, name, (type * object))                      \
    {                                                     \
        waits_wake(INSTR_WAIT_##kind, (uintptr_t)object); \
        return NEXT(name)(object);                        \
    }

WAKING_HOOK(pthread_mutex_unlock, MUTEX, pthread_mutex_t)
WAKING_HOOK(mtx_unlock, MUTEX, mtx_t)
WAKING_HOOK(pthread_rwlock_unlock, RWLOCK, pthread_rwlock_t)
WAKING_HOOK(pthread_cond_signal, CONDITION, pthread_cond_t)
WAKING_HOOK(pthread_cond_broadcast, CONDITION, pthread_cond_t)
WAKING_HOOK(cnd_signal, CONDITION, cnd_t)
WAKING_HOOK(cnd_broadcast, CONDITION, cnd_t)
WAKING_HOOK(sem_post, SEMAPHORE, sem_t)

/* libc may refuse these even if the lock is free, so trying first would change the result. */
static bool is_odd(clockid_t clock, Deadline deadline)
{
    return (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) ||
           (deadline && (unsigned long)deadline->tv_nsec >= NS_PER_SECOND);
}

static int holder_of(const void *mutex)
{
    return __atomic_load_n(&((const pthread_mutex_t *)mutex)->__data.__owner, __ATOMIC_RELAXED);
}

/* glibc's trylock leaves a robust mutex that cannot be recovered locked, so those are looked at. */
#define MUTEX_HOOK(name, parameters, odd, ...)                                                 \
    HOOK(int, name, parameters)                                                                \
    {                                                                                          \
        bool is_robust = mutex->__data.__kind & ROBUST_MUTEX;                                  \
        if ((odd) || (is_robust && !__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED))) \
            return NEXT(name)(__VA_ARGS__);                                                    \
        return WAIT_UNLESS(!is_robust && !pthread_mutex_trylock(mutex), MUTEX, mutex,          \
                           holder_of(mutex), posix_outcome, NEXT(name)(__VA_ARGS__));          \
    }

MUTEX_HOOK(pthread_mutex_lock, (pthread_mutex_t * mutex), false, mutex)
MUTEX_HOOK(pthread_mutex_timedlock, (pthread_mutex_t * mutex, Deadline until), false, mutex, until)
MUTEX_HOOK(pthread_mutex_clocklock, (pthread_mutex_t * mutex, clockid_t clock, Deadline until),
           is_odd(clock, until), mutex, clock, until)

#define C11_MUTEX_HOOK(name, parameters, ...)                                                \
    HOOK(int, name, parameters)                                                              \
    {                                                                                        \
        return WAIT_UNLESS(!mtx_trylock(mutex), MUTEX, mutex, holder_of(mutex), c11_outcome, \
                           NEXT(name)(__VA_ARGS__));                                         \
    }

C11_MUTEX_HOOK(mtx_lock, (mtx_t * mutex), mutex)
C11_MUTEX_HOOK(mtx_timedlock, (mtx_t * mutex, Deadline until), mutex, until)

static int writer_of(const pthread_rwlock_t *lock)
{
    return __atomic_load_n(&lock->__data.__cur_writer, __ATOMIC_RELAXED);
}

#define RWLOCK_HOOK(name, try, parameters, odd, ...)                                 \
    HOOK(int, name, parameters)                                                      \
    {                                                                                \
        if (odd)                                                                     \
            return NEXT(name)(__VA_ARGS__);                                          \
        return WAIT_UNLESS(!try(lock), RWLOCK, lock, writer_of(lock), posix_outcome, \
                           NEXT(name)(__VA_ARGS__));                                 \
    }
#define RWLOCK_HOOKS(verb)                                                                         \
    RWLOCK_HOOK(pthread_rwlock_##verb, pthread_rwlock_try##verb, (pthread_rwlock_t * lock), false, \
                lock)                                                                              \
    RWLOCK_HOOK(pthread_rwlock_timed##verb, pthread_rwlock_try##verb,                              \
                (pthread_rwlock_t * lock, Deadline until), is_odd(CLOCK_REALTIME, until), lock,    \
                until)                                                                             \
    RWLOCK_HOOK(pthread_rwlock_clock##verb, pthread_rwlock_try##verb,                              \
                (pthread_rwlock_t * lock, clockid_t clock, Deadline until), is_odd(clock, until),  \
                lock, clock, until)

RWLOCK_HOOKS(rdlock)
RWLOCK_HOOKS(wrlock)

#define CONDITION_HOOK(name, outcome, parameters, ...)                                     \
    HOOK(int, name, parameters)                                                            \
    {                                                                                      \
        waits_wake(INSTR_WAIT_MUTEX, (uintptr_t)mutex);                                    \
        return WAIT(CONDITION, condition, 0, outcome, NEXT(name)(condition, __VA_ARGS__)); \
    }

CONDITION_HOOK(pthread_cond_wait, posix_outcome,
               (pthread_cond_t * condition, pthread_mutex_t *mutex), mutex)
CONDITION_HOOK(pthread_cond_timedwait, posix_outcome,
               (pthread_cond_t * condition, pthread_mutex_t *mutex, Deadline until), mutex, until)
CONDITION_HOOK(pthread_cond_clockwait, posix_outcome,
               (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock,
                Deadline until),
               mutex, clock, until)
CONDITION_HOOK(cnd_wait, c11_outcome, (cnd_t * condition, mtx_t *mutex), mutex)
CONDITION_HOOK(cnd_timedwait, c11_outcome, (cnd_t * condition, mtx_t *mutex, Deadline until), mutex,
               until)

HOOK(int, pthread_barrier_wait, (pthread_barrier_t * barrier))
{
    return WAIT(BARRIER, barrier, 0, posix_outcome, NEXT(pthread_barrier_wait)(barrier));
}

static bool take_semaphore(sem_t *semaphore)
{
    int saved_errno = errno;
    bool taken = sem_trywait(semaphore) == 0;
    errno = saved_errno;
    return taken;
}

/* `cancels`: glibc acts on a cancellation even if the semaphore is free. */
#define SEMAPHORE_HOOK(name, cancels, parameters, odd, ...)                                       \
    HOOK(int, name, parameters)                                                                   \
    {                                                                                             \
        if (odd)                                                                                  \
            return NEXT(name)(__VA_ARGS__);                                                       \
        if (cancels)                                                                              \
            pthread_testcancel();                                                                 \
        return WAIT_UNLESS(take_semaphore(semaphore), SEMAPHORE, semaphore, 0, semaphore_outcome, \
                           NEXT(name)(__VA_ARGS__));                                              \
    }

SEMAPHORE_HOOK(sem_wait, true, (sem_t * semaphore), false, semaphore)
SEMAPHORE_HOOK(sem_timedwait, true, (sem_t * semaphore, Deadline until),
               is_odd(CLOCK_REALTIME, until), semaphore, until)
SEMAPHORE_HOOK(sem_clockwait, false, (sem_t * semaphore, clockid_t clock, Deadline until),
               is_odd(clock, until), semaphore, clock, until)

/* 0 if it has ended. The kernel makes a thread's CPU clock from its id. */
static int tid_of(pthread_t thread)
{
    clockid_t clock;
    return thread && !pthread_getcpuclockid(thread, &clock) ? ~clock >> CPU_CLOCK_TYPE_BITS : 0;
}

#define JOIN_HOOK(name, outcome, parameters, ...)                              \
    HOOK(int, name, parameters)                                                \
    {                                                                          \
        int tid = tid_of(thread);                                              \
        if (!tid)                                                              \
            return NEXT(name)(thread, __VA_ARGS__);                            \
        return WAIT(JOIN, tid, tid, outcome, NEXT(name)(thread, __VA_ARGS__)); \
    }

JOIN_HOOK(pthread_join, posix_outcome, (pthread_t thread, void **result), result)
JOIN_HOOK(pthread_timedjoin_np, posix_outcome, (pthread_t thread, void **result, Deadline until),
          result, until)
JOIN_HOOK(pthread_clockjoin_np, posix_outcome,
          (pthread_t thread, void **result, clockid_t clock, Deadline until), result, clock, until)
JOIN_HOOK(thrd_join, c11_outcome, (thrd_t thread, int *result), result)

void locks_start(void)
{
    static struct hook *const hooks[] = {INSTR_WATCHED_LOCKS(HOOK_ADDRESS)};
    static struct hook_set set = {"locks", hooks, COUNT_OF(hooks), NULL};
    if (!waits_start())
        return message("ignoring INSTR_EVENTS=locks: out of memory");
    hooks_find(&set);
    hooks_install(&set);
}
