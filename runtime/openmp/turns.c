/*
 * `critical` and `ordered`: the wait, and then the block. With the class locks, a wait for a
 * `critical` that another thread has asked for first is also recorded as one for a mutex.
 */
#include "openmp.h"
#include "process.h"
#include "settings.h"
#include "watch/waits.h"

enum {
    LOCK_BITS = 10
};

/* What a Scope holds here. */
struct turn {
    unsigned guard;
    unsigned lock; /* 0 if it is not watched */
    bool is_contended;
    struct wait wait;
};
_Static_assert(sizeof(struct turn) <= sizeof(Scope), "it fits");

/* How many threads hold a lock or wait for it. */
static uint32_t *askers_of(unsigned lock)
{
    static uint32_t askers[1 << LOCK_BITS];
    return &askers[watch_hash(lock) >> (64 - LOCK_BITS)];
}

void __instr_omp_ask(Scope *scope, Place *place, unsigned lock)
{
    struct turn *turn = (struct turn *)scope;
    turn->guard = __instr_omp_enter(place);
    turn->lock = process_is_traced() && waits_are_watched() ? lock : 0;
    turn->is_contended = false;
    if (!turn->lock)
        return;
    wait_prepare(&turn->wait, INSTR_WAIT_MUTEX, lock);
    turn->is_contended = __atomic_fetch_add(askers_of(lock), 1, __ATOMIC_SEQ_CST);
    if (turn->is_contended)
        wait_begin(&turn->wait, 0);
    else
        wait_call_off(&turn->wait);
}

void __instr_omp_take(Scope *scope, Scope *of_asking, Place *place)
{
    struct turn *turn = (struct turn *)scope, *asking = (struct turn *)of_asking;
    if (asking->is_contended)
        wait_end(&asking->wait, INSTR_WAIT_SUCCEEDED);
    __instr_omp_exit(&asking->guard);
    turn->lock = asking->lock;
    turn->guard = __instr_omp_enter(place);
}

void __instr_omp_release(Scope *scope)
{
    struct turn *turn = (struct turn *)scope;
    if (turn->lock) {
        __atomic_fetch_sub(askers_of(turn->lock), 1, __ATOMIC_SEQ_CST);
        waits_wake(INSTR_WAIT_MUTEX, turn->lock);
    }
    __instr_omp_exit(&turn->guard);
}
