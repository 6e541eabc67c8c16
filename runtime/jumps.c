/*
 * Keeps the call stack right across longjmp and swapcontext.
 *
 * A switch of stacks is recorded as suspending the calls on one and resuming those on the other,
 * by name. So a thread's events can be read alone, even if its fibers move between threads.
 */
#include "jumps.h"

#include "interpose.h"
#include "names.h"
#include "probe.h"
#include "process.h"
#include "section.h"

#include <string.h>

/* A place is a stack's number in the high half and a depth in the low. */
enum {
    THIS_STACK = 0,
    HOME_STACK = 1, /* each thread's own */
};

THREAD_LOCAL uint32_t current_stack = HOME_STACK;

static uint32_t current_depth(void)
{
    uint32_t depth = 0;
    struct section section;
    if (thread_has_recorded() && !probe_known_depth(&depth) && section_open_briefly(&section)) {
        depth = section.buffer->packer.depth;
        section_close(&section);
    }
    return depth;
}

static void suspend_all(struct section *section)
{
    if (section->buffer->packer.depth)
        buffer_record(section->buffer, instr_slot_code(INSTR_RECORD_SUSPEND, 0));
}

/* Not inlined: after a switch this may be another thread, with other thread-local addresses.
 * Without `calls`, they are those kept for the home stack, or else unknown. */
__attribute__((noinline)) static void arrive(uint32_t stack, const uint32_t *calls, uint32_t depth)
{
    struct section section;
    current_stack = stack;
    if ((!depth && !thread_has_recorded()) || !section_open_briefly(&section))
        return;
    if (!calls && stack == HOME_STACK && depth <= section.thread->home_depth)
        calls = section.thread->home_calls.ids;
    suspend_all(&section);
    for (uint32_t i = 0; i < depth; i++)
        section_resume(section.buffer, calls ? calls[i] : 0);
    section_close(&section);
}

/* Copies the open calls' keys out, at most `room` of them, and returns how many. */
__attribute__((noinline)) static uint32_t depart(uint32_t *stack, uint32_t *calls, uint32_t room)
{
    static uint32_t last_stack = HOME_STACK;

    *stack = current_stack;
    /* Taken for a new fiber until it says otherwise. */
    do
        current_stack = __atomic_add_fetch(&last_stack, 1, __ATOMIC_RELAXED);
    while (current_stack <= HOME_STACK);

    struct section section;
    if (!room || !section_open_briefly(&section))
        return 0;
    struct thread *thread = section.thread;
    uint32_t depth = section.buffer->packer.depth < room ? section.buffer->packer.depth : room;
    for (uint32_t i = 0; i < depth; i++)
        calls[i] = names_key(section.buffer->stack.ids[i], names_first_key);
    if (*stack == HOME_STACK && id_array_reserve(&thread->home_calls, depth)) {
        memcpy(thread->home_calls.ids, calls, depth * sizeof *calls);
        thread->home_depth = depth;
    }
    suspend_all(&section);
    section_close(&section);
    return depth;
}

/* The suspended calls wait on their own stack, so they need no freeing and follow their fiber. */
INTERPOSE(FIRST_GLIBC, int, swapcontext, (ucontext_t *restrict from, const ucontext_t *restrict to))
{
    uint32_t stack, depth = current_depth();
    uint32_t calls[depth + 1];
    if (probe_observer)
        probe_observer();
    depth = depart(&stack, calls, depth);
    int result = REAL(swapcontext)(from, to);
    arrive(stack, calls, depth);
    return result;
}

EXPORTED unsigned long __instr_here(void)
{
    return process_is_traced() ? (unsigned long)current_stack << 32 | current_depth() : 0;
}

/* A catch block knows its function's depth, but not of the regions that stand around the try. */
static uint32_t depth_with_regions(uint32_t depth)
{
    struct section section;
    if (current_depth() <= depth || !section_open_briefly(&section))
        return depth;
    while (depth < section.buffer->packer.depth &&
           names_kind_of_id(section.buffer->stack.ids[depth]) == INSTR_NAME_REGION)
        depth++;
    section_close(&section);
    return depth;
}

EXPORTED void __instr_back_at(unsigned long place)
{
    uint32_t stack = (uint32_t)(place >> 32), depth = guard_depth((uint32_t)place);
    if (!place)
        return;
    if (stack != THIS_STACK && stack != current_stack)
        arrive(stack, NULL, depth);
    else if (this_cursor->thread || (thread_has_recorded() && depth))
        probe_unwind(stack == THIS_STACK ? depth_with_regions(depth) : depth);
}
