#include "threads.h"

#include "file.h"
#include "node.h"
#include "text.h"

#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

/* Some may be slow to die. Looking at a few keeps a thread's start from costing more each time. */
enum {
    EXITING_THREADS_TO_TRY = 4
};

struct cursor no_cursor;
THREAD_LOCAL struct cursor *volatile this_cursor = &no_cursor;

static pthread_key_t exit_key;
static struct pool thread_pool = {.map = memory_map};
static struct pool cursor_pool = {.map = memory_map_wiped_on_fork};
static struct registry {
    struct lock lock;
    struct thread *all; /* only grows, so it can be walked without the lock */
    struct thread *first_exiting, *last_exiting;
    uint32_t numbered;
} registry;

bool threads_start(void (*on_exit)(void *thread))
{
    /* Made early, it is among the first keys, for which libc needs no malloc. */
    return pthread_key_create(&exit_key, on_exit) == 0;
}

void threads_after_fork(void)
{
    /* Not every emulator wipes memory when asked to. */
    for (struct thread *thread = registry.all; thread; thread = thread->next) {
        if (thread->cursor->thread)
            *thread->cursor = (struct cursor){0};
        gates_forget(&thread->selective.gates, NULL);
    }
    registry = (struct registry){0};
    thread_pool = (struct pool){.map = memory_map};
    cursor_pool = (struct pool){.map = memory_map_wiped_on_fork};
}

static void queue_exiting(struct thread *thread)
{
    thread->next_exiting = NULL;
    *(registry.first_exiting ? &registry.last_exiting->next_exiting : &registry.first_exiting) =
        thread;
    registry.last_exiting = thread;
}

void threads_note_exiting(struct thread *thread)
{
    lock_take(&registry.lock);
    if (!thread->exiting)
        queue_exiting(thread);
    thread->exiting = true;
    lock_release(&registry.lock);
}

static struct thread *take_dead_thread(void)
{
    for (int try = 0; try < EXITING_THREADS_TO_TRY && registry.first_exiting; try++) {
        struct thread *thread = registry.first_exiting;
        registry.first_exiting = thread->next_exiting;
        if (sys(SYS_tgkill, sys(SYS_getpid), thread->buffer.head.tid, 0) == -ESRCH) {
            thread->exiting = false;
            return thread;
        }
        queue_exiting(thread);
    }
    return NULL;
}

static struct thread *make_thread(void)
{
    struct thread *thread = pool_take(&thread_pool, sizeof *thread);
    struct cursor *cursor = pool_take(&cursor_pool, sizeof *cursor);
    if (!thread || !cursor)
        return NULL;
    thread->cursor = cursor;
    cursor->thread = thread;
    thread->next = registry.all;
    __atomic_store_n(&registry.all, thread, __ATOMIC_RELEASE);
    return thread;
}

struct thread *threads_attach(uint64_t began_ticks)
{
    lock_take(&registry.lock);
    uint32_t number = registry.numbered++;
    struct thread *thread = take_dead_thread();
    if (!thread)
        thread = make_thread();
    lock_release(&registry.lock);
    if (!thread) {
        node_stop(-ENOMEM);
        return NULL;
    }

    lock_take(&thread->lock);
    cursor_disable(thread->cursor);
    buffer_begin_work(&thread->buffer, began_ticks);
    if (!buffer_assign(&thread->buffer, number, (uint32_t)sys(SYS_gettid))) {
        lock_release(&thread->lock);
        return NULL;
    }
    thread->home_depth = thread->selective.stand_in_depth = 0;
    this_cursor = thread->cursor;
    pthread_setspecific(exit_key, thread);
    signals_offer_stack(thread->signal_stack);
    return thread;
}

/* A thread that another has named, or that sleeps, has had no chance to note its name itself. */
static void refresh_name(const struct thread *thread)
{
    struct instr_ring *ring = thread->buffer.ring;
    if (ring->tid == sys(SYS_gettid)) {
        sys(SYS_prctl, PR_GET_NAME, ring->thread_name);
        return;
    }
    char path[48], name[INSTR_THREAD_NAME_SIZE + 1] = {0};
    struct text text = TEXT_IN(path);
    text_add(&text, "/proc/self/task/");
    text_add_number(&text, ring->tid, 1);
    text_add(&text, "/comm");
    sys_read_text(path, name, sizeof name);
    if (*name) {
        name[strlen(name) - 1] = '\0'; /* the newline */
        memcpy(ring->thread_name, name, sizeof ring->thread_name);
    }
}

void threads_flush_all(bool ending)
{
    struct thread *thread = __atomic_load_n(&registry.all, __ATOMIC_ACQUIRE);
    for (; thread && node_is_recording(); thread = thread->next) {
        lock_take(&thread->lock);
        if (node_writes_through())
            cursor_disable(thread->cursor);
        if (thread->buffer.ring) {
            if (ending && !thread->exiting && !thread->has_own_name)
                refresh_name(thread);
            buffer_flush(&thread->buffer);
        }
        lock_release(&thread->lock);
    }
}

struct gate_survey threads_open_quiet_gates(void)
{
    struct gate_survey all = {0};
    struct thread *thread = __atomic_load_n(&registry.all, __ATOMIC_ACQUIRE);
    for (; thread; thread = thread->next) {
        struct gate_survey own = gates_open_quiet(&thread->selective.gates);
        all.pages += own.pages + 1;
        all.closed += own.closed;
    }
    return all;
}

bool threads_replace_ring_at(const void *address)
{
    struct thread *thread = __atomic_load_n(&registry.all, __ATOMIC_ACQUIRE);
    for (; thread; thread = thread->next) {
        const struct buffer *buffer = &thread->buffer;
        if (gates_forget(&thread->selective.gates, address))
            return true;
        if (buffer->ring &&
            (uintptr_t)address - (uintptr_t)buffer->ring < buffer_ring_bytes(buffer)) {
            file_replace_mapping(buffer->ring, buffer_ring_bytes(buffer), true);
            return true;
        }
    }
    return false;
}
