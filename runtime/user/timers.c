/* Timers are no part of the call tree. The note of a stop says all, and needs no other. */
#include "timers.h"

#include "clock.h"
#include "interpose.h"
#include "note.h"
#include "own_thread.h"

/* The CPU clock is read inside the other, so that it never shows more. */
static void restart(struct opened *item)
{
    item->timer.wall_ns = clock_ns(CLOCK_MONOTONIC);
    item->timer.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

EXPORTED void __instr_timer_start(const char *text)
{
    struct own_thread *own = user_is_recorded ? own_thread_get() : NULL;
    if (!own)
        return;
    struct opened item = {.name = user_label(text)};
    if (!open_list_has_room(&own->timers, item.name))
        return;
    uint8_t note[INSTR_MAX_VARINT];
    note_record(INSTR_NOTE_TIMER_START, note, (size_t)(user_put_name(note, item.name) - note));
    restart(&item);
    OPEN_LIST_ADD(&own->timers, item.name, .timer = item.timer);
}

static struct opened *find_before(const struct open_list *list, struct opened *item,
                                  const struct user_name *name)
{
    while (item-- > list->items)
        if (item->name == name)
            return item;
    return NULL;
}

/* A child of clone may have started its timers by its parent's CPU clock. */
static uint64_t since(uint64_t then_ns, clockid_t clock)
{
    uint64_t now_ns = clock_ns(clock);
    return now_ns >= then_ns ? now_ns - then_ns : now_ns;
}

EXPORTED void __instr_timer_stop(const char *text)
{
    struct own_thread *own = user_is_recorded ? own_thread_get() : NULL;
    if (!own)
        return;
    struct open_list *list = &own->timers;
    if (list->ignored) {
        list->ignored--;
        return;
    }
    struct user_name *name = user_label(text);
    struct opened *item = find_before(list, list->items + list->count, name);
    if (!item) {
        user_misuse(INSTR_MISUSE_STOP_WITHOUT_START, name);
        return;
    }
    uint64_t cpu_ns = since(item->timer.cpu_ns, CLOCK_THREAD_CPUTIME_ID);
    uint64_t wall_ns = since(item->timer.wall_ns, CLOCK_MONOTONIC);
    uint8_t note[4 * INSTR_MAX_VARINT];
    uint8_t *end = instr_put_varint(instr_put_varint(user_put_name(note, name), wall_ns), cpu_ns);
    *end++ = find_before(list, item, name) != NULL;
    open_list_remove(list, item);
    note_record(INSTR_NOTE_TIMER_STOP, note, (size_t)(end - note));
}

void timers_after_fork(void)
{
    for (size_t i = 0; own_thread && i < own_thread->timers.count; i++)
        restart(&own_thread->timers.items[i]);
}
