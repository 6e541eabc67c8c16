/* What each thread has begun and not yet ended. It is made on first use, and ends with the thread.
 */
#ifndef RUNTIME_OWN_THREAD_H
#define RUNTIME_OWN_THREAD_H

#include "sys.h"
#include "user.h"

enum {
    MOST_OPEN_REGIONS = 1 << 15,
    MOST_RUNNING_TIMERS = 1 << 10,
};

struct opened {
    struct user_name *name;
    union {
        struct {
            const char *literal; /* the name as it was given, if that cannot change */
            uint32_t stack;      /* which fiber's */
            uint32_t depth;      /* the thread's, once it had begun */
            unsigned guard;      /* 0 if it is not recorded as a call */
            bool has_ended;
        } region;
        struct {
            uint64_t wall_ns, cpu_ns;
        } timer;
    };
};

struct open_list {
    size_t count, capacity;
    size_t ignored; /* begun while the list was full, and not yet ended */
    struct opened *items;
};

struct own_thread {
    char name[INSTR_THREAD_NAME_SIZE];
    struct open_list regions, timers;
    struct opened room[MOST_RUNNING_TIMERS + MOST_OPEN_REGIONS];
};

extern THREAD_LOCAL struct own_thread *own_thread;

void own_thread_start(void);
struct own_thread *own_thread_make(void);

/* NULL if there is no memory. */
static inline struct own_thread *own_thread_get(void)
{
    return likely(own_thread) ? own_thread : own_thread_make();
}

/* If not, that is reported. */
static inline bool open_list_has_room(struct open_list *list, struct user_name *name)
{
    if (likely(list->count < list->capacity))
        return true;
    list->ignored++;
    user_misuse(INSTR_MISUSE_TOO_DEEP, name);
    return false;
}

/*
 * Stored twice: a handler may use the free place before the count grows, and read it after. A
 * macro, since copying a struct that has just been filled in stalls the processor.
 */
#define OPEN_LIST_ADD(list, ...)                              \
    do {                                                      \
        struct opened *added = &(list)->items[(list)->count]; \
        *added = (struct opened){__VA_ARGS__};                \
        __atomic_signal_fence(__ATOMIC_SEQ_CST);              \
        (list)->count = (size_t)(added - (list)->items) + 1;  \
        __atomic_signal_fence(__ATOMIC_SEQ_CST);              \
        *added = (struct opened){__VA_ARGS__};                \
    } while (0)

static inline void open_list_remove(struct open_list *list, struct opened *item)
{
    for (; item + 1 < list->items + list->count; item++)
        item[0] = item[1];
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    list->count--;
}

#endif
