/* Entry and exit. The fast path is in cursor.h; all that is rare goes through a section. */
#include "probe.h"

#include "control.h"
#include "interpose.h"
#include "names.h"
#include "process.h"
#include "section.h"
#include "selective.h"
#include "settings.h"
#include "tick_clock.h"
#include "user/regions.h"

#define SLOW_PATH __attribute__((noinline))
#define FAST_PATH __attribute__((always_inline)) inline

void (*probe_observer)(void);

/* The span is tested first, to spare the other clocks a reading of the counter. */
static FAST_PATH bool commit_by_counter(struct cursor *cursor, uint64_t state, uint64_t *slot,
                                        uint32_t code, int64_t depth_change)
{
    uint64_t span = cursor->counter_span, elapsed;
    return likely(span && (elapsed = cursor_elapsed(cursor, clock_counter())) < span) &&
           cursor_commit(cursor, state, slot, cursor_time(cursor, elapsed) | code, depth_change);
}

/* The ticker comes first: its few instructions are all of its cost, and the counter hides them. */
static FAST_PATH bool commit_quickly(struct cursor *cursor, uint64_t state, uint32_t code,
                                     int64_t depth_change)
{
    uint64_t *slot = cursor_slot(cursor, state);
    if (likely(*tick_now + node_requests() == cursor->tick_seen))
        return likely(!tick_is_due_for_check(state)) &&
               cursor_commit(cursor, state, slot, cursor->tick_time | code, depth_change);
    return commit_by_counter(cursor, state, slot, code, depth_change);
}

/* The same for any clock, still without a section. */
static bool commit(struct cursor *cursor, uint64_t state, uint32_t code, int64_t depth_change)
{
    uint64_t *slot = cursor_slot(cursor, state);
    if (cursor->counter_span)
        return commit_by_counter(cursor, state, slot, code, depth_change);
    uint64_t time;
    if (cursor->tick_span) {
        if (!tick_follow(cursor, state, &time))
            return false;
    } else if (cursor_read_clock(cursor, &time)) {
        time = cursor_time(cursor, time);
    } else {
        return false;
    }
    return cursor_commit(cursor, state, slot, time | code, depth_change);
}

/* If a handler ends the pause meanwhile, the call may not be open, and its exit then does nothing.
 */
static inline unsigned enter_paused(struct cursor *cursor, uint32_t id)
{
    uint32_t depth = cursor->paused_depth;
    volatile uint32_t *stack = cursor->paused_stack;
    if (depth >= cursor->paused_room || !cursor_is_paused(cursor))
        return 0;
    stack[depth] = id;
    cursor->paused_depth = depth + 1;
    stack[depth] = id; /* a handler's call may have had this place */
    return depth + 1;
}

/* Ends the calls that are deeper than `depth`. False if this thread is not paused. */
static inline bool leave_paused(struct cursor *cursor, uint32_t depth)
{
    if (!cursor_is_paused(cursor))
        return false;
    if (cursor->paused_depth > depth)
        cursor->paused_depth = depth;
    return cursor->paused_room;
}

static void observe(void)
{
    if (probe_observer && !this_cursor->paused_room)
        probe_observer();
}

static unsigned commit_stand_in(struct cursor *cursor, uint32_t id, uint64_t stand_in)
{
    uint64_t state = cursor->state;
    uint64_t *slot = cursor_slot(cursor, state);
    uint32_t code = instr_slot_code(INSTR_RECORD_STAND_IN, id);
    if (cursor_is_armed(cursor) &&
        exchange_slot(slot, state | INSTR_SLOT_EMPTY, instr_bytes_slot(stand_in)) &&
        commit(cursor, state + ONE_STAMP, code, 1))
        return state_depth(state) + 1;
    return 0;
}

static unsigned enter_without_section(unsigned *site, uint64_t stand_in)
{
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    uint32_t id = names_known_id(__atomic_load_n(site, __ATOMIC_ACQUIRE));
    if (!id)
        return 0;
    if (cursor->paused_room)
        return enter_paused(cursor, id);
    if (stand_in)
        return commit_stand_in(cursor, id, stand_in);
    return commit(cursor, state, id, 1) ? state_depth(state) + 1 : 0;
}

unsigned probe_enter(unsigned *site, const char *where, const char *signature, uint64_t stand_in)
{
    unsigned guard = enter_without_section(site, stand_in);
    struct section section;
    if (!guard && section_open(&section)) {
        uint32_t id = names_id_of_site(site, where, signature ? signature : "");
        if (id) {
            buffer_enter(section.buffer, id, stand_in);
            guard = section.buffer->packer.depth;
        }
        section_close(&section);
    }
    if (guard)
        observe();
    return guard;
}

static bool is_of_unwanted_class(const char *where)
{
    if (settings.classes & CLASS_CALLS)
        return false;
    enum instr_name_kind kind = names_kind(where);
    return kind == INSTR_NAME_FUNCTION || kind == INSTR_NAME_LEAF || kind == INSTR_NAME_LOOP;
}

SLOW_PATH static unsigned enter_slowly(unsigned *site, const char *where, const char *signature)
{
    uint32_t key = __atomic_load_n(site, __ATOMIC_RELAXED);
    if ((int32_t)key >= lowest_plain_key && this_cursor->paused_room && names_known_id(key)) {
        unsigned guard = enter_paused(this_cursor, names_known_id(key));
        if (guard)
            return guard;
    }
    if (!process_is_traced() || is_of_unwanted_class(where)) {
        if (process_is_traced() || process_is_never_traced())
            __atomic_store_n(site, __instr_site_off, __ATOMIC_RELAXED);
        return 0;
    }
    control_poll();
    return lowest_plain_key < INT32_MAX ? probe_enter(site, where, signature, 0)
                                        : selective_enter(site, where, signature);
}

/* No thread-local storage is touched before the site has a key: a resolver may have none yet. */
static FAST_PATH unsigned enter(unsigned *site, const char *where, const char *signature)
{
    uint32_t key = __atomic_load_n(site, __ATOMIC_RELAXED);
    if (likely((int32_t)key >= __atomic_load_n(&lowest_plain_key, __ATOMIC_RELAXED))) {
        struct cursor *cursor = this_cursor;
        uint64_t state = cursor->state;
        /* After the cursor, so that an id is never used in a node other than its own. */
        uint32_t first = __atomic_load_n(&names_first_key, __ATOMIC_RELAXED);
        if (likely(key >= first && commit_quickly(cursor, state, key - first + INSTR_FIRST_ID, 1)))
            return state_depth(state) + 1;
    }
    return enter_slowly(site, where, signature);
}

EXPORTED unsigned __instr_enter(unsigned *site, const char *where)
{
    return enter(site, where, NULL);
}

EXPORTED unsigned __instr_enter_instance(unsigned *site, const char *where, const char *signature)
{
    return enter(site, where, signature);
}

void probe_unwind_in(struct section *section, uint32_t depth)
{
    if (section->buffer->packer.depth > depth)
        buffer_record(section->buffer, instr_slot_code(INSTR_RECORD_UNWIND, depth));
}

bool probe_known_depth(uint32_t *depth)
{
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    volatile uint64_t *slot = cursor_slot(cursor, state);
    if (cursor_is_paused(cursor)) {
        *depth = cursor->paused_depth;
        return true;
    }
    *depth = state_depth(state);
    return cursor_span(cursor) && *slot == (state | INSTR_SLOT_EMPTY);
}

void probe_unwind(uint32_t depth)
{
    uint32_t known;
    regions_unwind(depth);
    struct cursor *cursor = this_cursor;
    if ((probe_known_depth(&known) && known <= depth) || leave_paused(cursor, depth))
        return;
    observe();
    uint64_t state = cursor->state;
    int64_t change = (int64_t)depth - state_depth(state);
    if (change < 0 && commit(cursor, state, instr_slot_code(INSTR_RECORD_UNWIND, depth), change))
        return;
    struct section section;
    if (section_open(&section)) {
        probe_unwind_in(&section, depth);
        section_close(&section);
    }
}

static void exit_at(uint32_t depth)
{
    struct cursor *cursor = this_cursor;
    if (cursor->paused_room && cursor->paused_depth > depth)
        regions_unwind(depth);
    if (leave_paused(cursor, depth - 1))
        return;
    if (state_depth(cursor->state) > depth)
        probe_unwind(depth);
    observe();
    uint64_t state = cursor->state;
    if (state_depth(state) == depth && commit(cursor, state, INSTR_SLOT_EXIT, -1))
        return;

    regions_unwind(depth);
    struct section section;
    if (!section_open(&section))
        return;
    probe_unwind_in(&section, depth);
    /* If it is less, this call was never open here, as in a child that clone has made. */
    if (section.buffer->packer.depth == depth)
        buffer_record(section.buffer, INSTR_SLOT_EXIT);
    section_close(&section);
}

SLOW_PATH static void exit_slowly(unsigned guard)
{
    struct cursor *cursor = this_cursor;
    if (cursor->paused_depth == guard && leave_paused(cursor, guard - 1))
        return;
    exit_at(guard_depth(guard));
    if (guard & GUARD_OF_STAND_IN)
        selective_end_stand_in(guard_depth(guard));
}

EXPORTED void __instr_exit(unsigned guard)
{
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    if (unlikely(state_depth(state) != guard ||
                 !commit_quickly(cursor, state, INSTR_SLOT_EXIT, -1)))
        exit_slowly(guard);
}

SLOW_PATH unsigned probe_rehearse_entry(void)
{
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    if (commit_quickly(cursor, state, INSTR_FIRST_ID, 1))
        return state_depth(state) + 1;
    bool committed = commit(cursor, state, INSTR_FIRST_ID, 1);
    observe();
    return committed ? state_depth(state) + 1 : 0;
}
