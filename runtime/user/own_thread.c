#include "own_thread.h"

#include "memory.h"

#include <pthread.h>

THREAD_LOCAL struct own_thread *own_thread;

/* A key of its own, since a later destructor may make the state anew, and this then runs again. */
static pthread_key_t exit_key;
static bool has_key;

static void release(void *state)
{
    own_thread = NULL;
    sys(SYS_munmap, state, sizeof *own_thread);
}

void own_thread_start(void)
{
    has_key = pthread_key_create(&exit_key, release) == 0;
}

struct own_thread *own_thread_make(void)
{
    uint64_t mask = signals_block();
    struct own_thread *made = own_thread ? NULL : memory_map(sizeof *made);
    if (made) {
        made->timers = (struct open_list){.capacity = MOST_RUNNING_TIMERS, .items = made->room};
        made->regions = (struct open_list){.capacity = MOST_OPEN_REGIONS,
                                           .items = made->room + MOST_RUNNING_TIMERS};
        own_thread = made;
        if (has_key)
            pthread_setspecific(exit_key, made);
    }
    signals_restore(mask);
    return own_thread;
}
