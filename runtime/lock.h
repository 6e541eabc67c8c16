/* A mutex that is unlocked when zero. Take one only with signals blocked. */
#ifndef RUNTIME_LOCK_H
#define RUNTIME_LOCK_H

struct lock {
    int state;
};

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

#endif
