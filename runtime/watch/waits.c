#include "waits.h"

#include "memory.h"
#include "modules.h"
#include "threads.h"

/* pthread_cleanup_push without the unwinder's library. Its routine also runs on a longjmp. */
extern void _pthread_cleanup_push(struct _pthread_cleanup_buffer *, void (*)(void *), void *);
extern void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *, int);

enum {
    ROW_BITS = 14,
    WAYS = 4,
    WAITER_BITS = 16,
    MOST_WAITERS = (1 << WAITER_BITS) - 1,
    TRIES_TO_READ = 100,
};

struct wake {
    uint32_t version; /* odd while it is written */
    uint32_t thread;  /* 1 + its number, or 0 */
    uint64_t time_ns;
};

/* A barrier's next round can begin before all have left this one, so rounds take turns. */
struct post {
    uint32_t round;
    struct wake wakes[2];
};

static struct {
    /* An object above the count of its waiters. Apart from the posts, since every unlock reads. */
    uint64_t keys[WAYS << ROW_BITS];
    struct post posts[WAYS << ROW_BITS];
    uintptr_t located_pages[1 << ROW_BITS];
} * table;

bool waits_start(void)
{
    table = memory_map_wiped_on_fork(sizeof *table);
    return table;
}

bool waits_are_watched(void)
{
    return table;
}

static size_t row_of(uintptr_t object)
{
    return (watch_hash(object) >> (64 - ROW_BITS)) * WAYS;
}

static bool is_awaited(uint64_t key, uintptr_t object)
{
    return key - (object << WAITER_BITS) - 1 < MOST_WAITERS;
}

static struct post *post_object(uintptr_t object)
{
    for (;;) {
        uint64_t *row = table->keys + row_of(object), *chosen = NULL, seen = 0;
        for (uint64_t *way = row; way < row + WAYS; way++) {
            uint64_t key = __atomic_load_n(way, __ATOMIC_RELAXED);
            if (is_awaited(key, object) || (!key && !chosen))
                chosen = way, seen = key;
        }
        if (!chosen || (seen & MOST_WAITERS) == MOST_WAITERS)
            return NULL;
        if (__atomic_compare_exchange_n(chosen, &seen, (seen ? seen : object << WAITER_BITS) + 1,
                                        false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            return &table->posts[chosen - table->keys];
    }
}

void wait_call_off(const struct wait *wait)
{
    if (!wait->post)
        return;
    uint64_t *key = &table->keys[wait->post - table->posts];
    uint64_t seen = __atomic_load_n(key, __ATOMIC_RELAXED);
    /* It is not awaited if a signal handler has forked meanwhile. */
    while (is_awaited(seen, wait->object) &&
           !__atomic_compare_exchange_n(key, &seen, (seen & MOST_WAITERS) == 1 ? 0 : seen - 1, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
}

static uint32_t own_number(void)
{
    const struct thread *thread = this_cursor->thread;
    return thread ? thread->buffer.head.thread + 1 : 0;
}

/* Of two that write at the same moment, either will do. */
static void write_wake(struct wake *wake)
{
    uint32_t thread = own_number();
    uint64_t time_ns = watch_now_ns();
    uint32_t version = __atomic_load_n(&wake->version, __ATOMIC_RELAXED) & ~1U;
    if (!__atomic_compare_exchange_n(&wake->version, &version, version + 1, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_RELAXED))
        return;
    __atomic_store_n(&wake->thread, thread, __ATOMIC_RELEASE);
    __atomic_store_n(&wake->time_ns, time_ns, __ATOMIC_RELEASE);
    __atomic_store_n(&wake->version, version + 2, __ATOMIC_RELEASE);
}

/* The latest by another thread since the wait began, or zeros. */
static struct wake read_wake(const struct wait *wait)
{
    const struct wake *wake = &wait->post->wakes[wait->round & 1];
    for (int try = 0; try < TRIES_TO_READ; try++) {
        struct wake seen = {.version = __atomic_load_n(&wake->version, __ATOMIC_ACQUIRE)};
        seen.thread = __atomic_load_n(&wake->thread, __ATOMIC_ACQUIRE);
        seen.time_ns = __atomic_load_n(&wake->time_ns, __ATOMIC_ACQUIRE);
        if (seen.version & 1 || seen.version != __atomic_load_n(&wake->version, __ATOMIC_RELAXED))
            continue;
        if (seen.version != wait->earlier_version && seen.thread != own_number())
            return seen;
        break;
    }
    return (struct wake){0};
}

static void finish(struct wait *wait, enum instr_wait_outcome outcome)
{
    struct wake wake = {0};
    if (wait->post) {
        if (wait->kind == INSTR_WAIT_BARRIER)
            __atomic_compare_exchange_n(&wait->post->round, &(uint32_t){wait->round},
                                        wait->round + 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        if (outcome == INSTR_WAIT_SUCCEEDED)
            wake = read_wake(wait);
        wait_call_off(wait);
    }
    uint64_t now_ns = watch_now_ns();
    uint64_t waited_ns = now_ns > wait->began_ns ? now_ns - wait->began_ns : 0;
    uint64_t ago_ns = wake.thread && now_ns > wake.time_ns ? now_ns - wake.time_ns : 0;
    WATCH_RECORD(INSTR_NOTE_WAITED, wait->kind, wait->object, waited_ns, outcome, wake.thread,
                 ago_ns);
}

static void abandon(void *wait)
{
    finish(wait, INSTR_WAIT_ABANDONED);
}

void wait_prepare(struct wait *wait, enum instr_wait_kind kind, uintptr_t object)
{
    struct post *post = post_object(object);
    wait->kind = kind;
    wait->object = object;
    wait->post = post;
    if (post) {
        wait->round = __atomic_load_n(&post->round, __ATOMIC_RELAXED);
        wait->earlier_version =
            __atomic_load_n(&post->wakes[wait->round & 1].version, __ATOMIC_RELAXED);
    }
}

/* Names the module that holds the object, if any, so that the tools can find its symbol. */
static void locate(uintptr_t object)
{
    uintptr_t page = object / PEEKED_PAGE, *located = &table->located_pages[row_of(page) / WAYS];
    if (__atomic_exchange_n(located, page, __ATOMIC_RELAXED) == page)
        return;
    uint64_t mask = signals_block();
    struct module *module = module_at(object, &(struct peeker){0});
    if (module)
        note_name(&module->site, module->label);
    signals_restore(mask);
}

void wait_begin(struct wait *wait, int holder_tid)
{
    if (wait->kind != INSTR_WAIT_JOIN)
        locate(wait->object);
    WATCH_RECORD(INSTR_NOTE_WAIT, wait->kind, wait->object,
                 holder_tid > 0 ? (uint64_t)holder_tid : 0);
    /* Whoever comes to a barrier last ends the others' waits. */
    if (wait->post && wait->kind == INSTR_WAIT_BARRIER)
        write_wake(&wait->post->wakes[wait->round & 1]);
    wait->began_ns = watch_now_ns();
    _pthread_cleanup_push(&wait->cleanup, abandon, wait);
}

void wait_end(struct wait *wait, enum instr_wait_outcome outcome)
{
    _pthread_cleanup_pop(&wait->cleanup, false);
    finish(wait, outcome);
}

/* Two waiters that came at the same moment may have posted it twice. */
__attribute__((noinline)) static void wake_row(enum instr_wait_kind kind, uintptr_t object)
{
    WATCH_RECORD(INSTR_NOTE_WAKE, kind, object);
    for (size_t row = row_of(object), i = row; i < row + WAYS; i++) {
        struct post *post = &table->posts[i];
        if (is_awaited(__atomic_load_n(&table->keys[i], __ATOMIC_RELAXED), object))
            write_wake(&post->wakes[__atomic_load_n(&post->round, __ATOMIC_RELAXED) & 1]);
    }
}

void waits_wake(enum instr_wait_kind kind, uintptr_t object)
{
    const uint64_t *row = table->keys + row_of(object);
#pragma GCC unroll 4
    for (size_t way = 0; way < WAYS; way++)
        if (unlikely(is_awaited(__atomic_load_n(&row[way], __ATOMIC_RELAXED), object)))
            return wake_row(kind, object);
}

void waits_thread_ends(void)
{
    if (table)
        waits_wake(INSTR_WAIT_JOIN, (uintptr_t)sys(SYS_gettid));
}
