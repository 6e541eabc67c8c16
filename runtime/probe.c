/* Entry and exit. The fast path is in cursor.h; all that is rare goes through a section. */
#include "probe.h"

#include "interpose.h"
#include "names.h"
#include "process.h"
#include "section.h"

#define SLOW_PATH __attribute__((noinline))

void (*probe_observer)(void);

static inline bool commit_by_counter(struct cursor *cursor, uint64_t state, uint32_t code,
                                     int64_t depth_change)
{
    uint64_t *slot = cursor_slot(cursor, state);
    /* Tested first, to spare the other clock a reading of the counter. */
    uint64_t span = cursor->counter_span;
    if (unlikely(!span))
        return false;
    uint64_t elapsed = clock_counter() - cursor->epoch_ticks;
    return likely(elapsed < span) &&
           cursor_commit(cursor, state, slot, cursor_time(cursor, elapsed) | code, depth_change);
}

/* The same without a section, for either clock. */
static bool commit(struct cursor *cursor, uint64_t state, uint32_t code, int64_t depth_change)
{
    if (!cursor->system_span)
        return commit_by_counter(cursor, state, code, depth_change);
    uint64_t *slot = cursor_slot(cursor, state);
    uint64_t elapsed = clock_ticks() - cursor->epoch_ticks;
    return elapsed < cursor->system_span &&
           cursor_commit(cursor, state, slot, cursor_time(cursor, elapsed) | code, depth_change);
}

SLOW_PATH static unsigned enter_slowly(unsigned *site, const char *where, const char *signature)
{
    if (!process_is_traced()) {
        if (process_is_never_traced())
            __atomic_store_n(site, __instr_site_off, __ATOMIC_RELAXED);
        return 0;
    }
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    uint32_t id = names_known_id(__atomic_load_n(site, __ATOMIC_ACQUIRE));
    if (id && commit(cursor, state, id, 1))
        return state_depth(state) + 1;

    struct section section;
    if (!section_open(&section))
        return 0;
    id = names_id_of_site(site, where, signature ? signature : "");
    if (id)
        buffer_record(section.buffer, id);
    unsigned guard = id ? section.buffer->packer.depth : 0;
    section_close(&section);
    return guard;
}

/* No thread-local storage is touched before the site has a key: a resolver may have none yet. */
static inline unsigned enter(unsigned *site, const char *where, const char *signature)
{
    uint32_t key = __atomic_load_n(site, __ATOMIC_RELAXED);
    if (likely(key >= INSTR_FIRST_ID)) {
        struct cursor *cursor = this_cursor;
        uint64_t state = cursor->state;
        /* After the cursor, so that an id is never used in a node other than its own. */
        uint32_t id = names_known_id(key);
        if (likely(id && commit_by_counter(cursor, state, id, 1)))
            return state_depth(state) + 1;
    }
    unsigned guard = enter_slowly(site, where, signature);
    if (guard && probe_observer)
        probe_observer();
    return guard;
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
    *depth = state_depth(state);
    return cursor_is_armed(cursor) && *slot == (state | INSTR_SLOT_EMPTY);
}

void probe_unwind(uint32_t depth)
{
    uint32_t known;
    if (probe_known_depth(&known) && known <= depth)
        return;
    struct cursor *cursor = this_cursor;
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

SLOW_PATH static void exit_slowly(unsigned guard)
{
    struct cursor *cursor = this_cursor;
    if (state_depth(cursor->state) > guard)
        probe_unwind(guard);
    if (probe_observer)
        probe_observer();
    uint64_t state = cursor->state;
    if (state_depth(state) == guard && commit(cursor, state, INSTR_SLOT_EXIT, -1))
        return;

    struct section section;
    if (!section_open(&section))
        return;
    probe_unwind_in(&section, guard);
    /* If it is less, this call was never open here, as in a child that clone has made. */
    if (section.buffer->packer.depth == guard)
        buffer_record(section.buffer, INSTR_SLOT_EXIT);
    section_close(&section);
}

EXPORTED void __instr_exit(unsigned guard)
{
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    if (unlikely(state_depth(state) != guard ||
                 !commit_by_counter(cursor, state, INSTR_SLOT_EXIT, -1)))
        exit_slowly(guard);
}
