#include "lock.h"

#include "instr_control.h"
#include "sys.h"

#include <linux/futex.h>

enum {
    FREE,
    TAKEN,
    CONTENDED,
};

/* About as long as writing a buffer takes, which is less than going to sleep and waking up. */
enum {
    SPINS = 2000
};

void lock_take(struct lock *lock)
{
    for (int spin = 0; spin < SPINS; spin++, instr_relax()) {
        int seen = __atomic_load_n(&lock->state, __ATOMIC_RELAXED);
        if (seen == CONTENDED)
            break;
        if (seen == FREE && __atomic_compare_exchange_n(&lock->state, &seen, TAKEN, false,
                                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return;
    }
    while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
        sys(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void lock_release(struct lock *lock)
{
    if (__atomic_exchange_n(&lock->state, FREE, __ATOMIC_RELEASE) == CONTENDED)
        sys(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}
