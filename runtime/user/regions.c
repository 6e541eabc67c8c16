/*
 * A region is recorded as a call. One that is begun and ended by name is also kept in a list, so
 * that its end can be checked: an exit at the wrong depth would close the program's own calls.
 */
#include "regions.h"

#include "cursor.h"
#include "interpose.h"
#include "jumps.h"
#include "own_thread.h"
#include "probe.h"

#include <string.h>

enum {
    MOST_SEARCHED = 64 /* so that endless wrong ends do not each search an ever longer list */
};

/* In C, a jump into the block skips the entry but not the exit, which then finds no such mark. */
#define ENTERED (UINT64_C(0xE9C3A51D) << 32)

static inline struct user_name *region_name(void **cache, const char *text, const char *file,
                                            unsigned line)
{
    struct user_name *name = cache ? __atomic_load_n(cache, __ATOMIC_ACQUIRE) : NULL;
    if (likely(name))
        return name;
    name = user_name_at(INSTR_NAME_REGION, text, file, line);
    if (cache)
        __atomic_store_n(cache, name, __ATOMIC_RELEASE);
    return name;
}

EXPORTED unsigned long __instr_scope_enter(void **cache, const char *text, const char *file,
                                           unsigned line)
{
    if (!user_is_recorded)
        return 0;
    struct user_name *name = region_name(cache, text, file, line);
    return ENTERED | __instr_enter(&name->site, name->where);
}

EXPORTED void __instr_scope_leave(unsigned long *scope)
{
    uint64_t guard = *scope ^ ENTERED;
    *scope = 0;
    if (likely(guard && guard <= UINT32_MAX))
        __instr_exit((unsigned)guard);
}

/* The next region on this stack that lies before `item` in the list, or NULL. */
static inline struct opened *enclosing(const struct open_list *list, struct opened *item,
                                       uint32_t stack)
{
    while (item-- > list->items)
        if (item->region.stack == stack)
            return item;
    return NULL;
}

static inline struct opened *innermost(const struct open_list *list, uint32_t stack)
{
    return enclosing(list, list->items + list->count, stack);
}

/* Whether no call or scope has been opened in it that is still open. */
static inline bool can_close(const struct opened *item, uint32_t depth)
{
    return !item->region.guard || item->region.depth >= depth;
}

/* Returns the thread's depth after it. */
static inline uint32_t close_region(struct open_list *list, struct opened *item, uint32_t depth)
{
    uint32_t guard = item->region.depth == depth ? item->region.guard : 0;
    open_list_remove(list, item);
    if (guard)
        __instr_exit(guard);
    return depth - (guard != 0);
}

/* Closes the regions whose end came when they could not be closed. */
static inline uint32_t close_overdue(struct open_list *list, uint32_t stack, uint32_t depth)
{
    for (struct opened *item; (item = innermost(list, stack)) && unlikely(item->region.has_ended) &&
                              can_close(item, depth);)
        depth = close_region(list, item, depth);
    return depth;
}

__attribute__((noinline)) static void begin_any(void **cache, const char *text, const char *file,
                                                unsigned line)
{
    struct own_thread *own = user_is_recorded ? own_thread_get() : NULL;
    if (!own)
        return;
    struct user_name *name = region_name(cache, text, file, line);
    if (!open_list_has_room(&own->regions, name))
        return;
    uint64_t place = __instr_here();
    uint32_t stack = (uint32_t)(place >> 32);
    uint32_t depth = close_overdue(&own->regions, stack, (uint32_t)place);
    uint32_t guard = __instr_enter(&name->site, name->where);
    OPEN_LIST_ADD(
        &own->regions, name,
        .region = {cache ? text : NULL, stack, guard ? guard_depth(guard) : depth, guard, false});
}

/* The usual case needs no depth but the guard's: a known name, and no end that is overdue. */
EXPORTED void __instr_region_begin(void **cache, const char *text, const char *file, unsigned line)
{
    struct user_name *name = cache ? __atomic_load_n(cache, __ATOMIC_ACQUIRE) : NULL;
    if (unlikely(!name || !own_thread))
        return begin_any(cache, text, file, line);
    struct open_list *list = &own_thread->regions;
    const struct opened *last = list->items + list->count - 1;
    if (unlikely(list->count == MOST_OPEN_REGIONS ||
                 (list->count && (last->region.has_ended || last->region.stack != current_stack))))
        return begin_any(cache, text, file, line);
    uint32_t guard = __instr_enter(&name->site, name->where);
    uint32_t depth = likely(guard) ? guard_depth(guard) : (uint32_t)__instr_here();
    OPEN_LIST_ADD(list, name, .region = {text, current_stack, depth, guard, false});
}

static struct opened *find_region(struct open_list *list, const struct user_name *name,
                                  uint32_t stack)
{
    struct opened *item = innermost(list, stack);
    for (int left = MOST_SEARCHED; item && left--; item = enclosing(list, item, stack))
        if (item->name == name && !item->region.has_ended)
            return item;
    return NULL;
}

__attribute__((noinline)) static void end_irregularly(struct open_list *list, const char *text,
                                                      uint32_t stack, uint32_t depth)
{
    struct user_name *name = user_name_at(INSTR_NAME_REGION, text, "", 0);
    struct opened *wanted = find_region(list, name, stack), *item;
    if (!wanted) {
        user_misuse(INSTR_MISUSE_END_WITHOUT_BEGIN, name);
        return;
    }
    /* The regions inside it go with it, if nothing but regions lies in between. */
    uint32_t reach = depth;
    for (item = innermost(list, stack); item != wanted && can_close(item, reach);
         item = enclosing(list, item, stack))
        reach -= item->region.guard != 0;
    wanted->region.has_ended = true;
    if (item != wanted || !can_close(wanted, reach)) {
        if (wanted->region.guard)
            user_misuse(INSTR_MISUSE_ENDED_DEEPER, name);
        else
            open_list_remove(list, wanted);
        return;
    }
    do {
        item = innermost(list, stack);
        if (!item->region.has_ended)
            user_misuse(INSTR_MISUSE_LEFT_OPEN, item->name);
        depth = close_region(list, item, depth);
    } while (item != wanted);
}

__attribute__((noinline)) static void end_any(const char *text)
{
    struct own_thread *own = user_is_recorded ? own_thread_get() : NULL;
    if (!own)
        return;
    struct open_list *list = &own->regions;
    if (unlikely(list->ignored)) {
        list->ignored--;
        return;
    }
    uint64_t place = __instr_here();
    uint32_t stack = (uint32_t)(place >> 32), depth = (uint32_t)place;
    depth = close_overdue(list, stack, depth);
    struct opened *item = innermost(list, stack);
    if (likely(item && text && can_close(item, depth) &&
               (text == item->region.literal || strcmp(item->name->text, text) == 0)))
        close_region(list, item, depth);
    else
        end_irregularly(list, text, stack, depth);
}

EXPORTED void __instr_region_end(const char *text)
{
    if (unlikely(!user_is_recorded || !own_thread || !own_thread->regions.count))
        return end_any(text);
    struct open_list *list = &own_thread->regions;
    const struct opened *last = list->items + list->count - 1;
    const struct cursor *cursor = this_cursor;
    uint32_t guard = last->region.guard;
    if (unlikely(list->ignored || !text || text != last->region.literal || !guard ||
                 last->region.has_ended || last->region.stack != current_stack ||
                 cursor->paused_room || guard != state_depth(cursor->state)))
        return end_any(text);
    list->count--;
    __instr_exit(guard);
}

void regions_unwind(uint32_t depth)
{
    if (!user_is_recorded || !own_thread || !own_thread->regions.count)
        return;
    struct open_list *list = &own_thread->regions;
    uint32_t stack = (uint32_t)(__instr_here() >> 32);
    for (struct opened *item; (item = innermost(list, stack)) && item->region.depth > depth;) {
        struct opened left = *item;
        open_list_remove(list, item);
        list->ignored = 0;
        if (!left.region.has_ended)
            user_misuse(INSTR_MISUSE_LEFT_OPEN, left.name);
    }
}
