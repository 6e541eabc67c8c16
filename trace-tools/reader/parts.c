#include "parts.h"

static bool names_whole_stack(const struct thread *thread, size_t index)
{
    const struct instr_events_head *head = &thread_block(thread, index)->head;
    return head->frames == head->depth;
}

struct part part_whole(const struct thread *thread)
{
    return (struct part){thread, 0, thread->blocks->len};
}

struct part part_since(const struct thread *thread, uint64_t since_ns)
{
    size_t low = 0, high = thread->blocks->len ? thread->blocks->len - 1 : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (thread_block(thread, middle)->head.end_ns + thread->node->shift_ns < since_ns)
            low = middle + 1;
        else
            high = middle;
    }
    while (low && !names_whole_stack(thread, low))
        low--;
    return (struct part){thread, low, thread->blocks->len};
}

bool part_has_notes(struct part part, uint32_t groups)
{
    for (size_t i = part.first_block; i < part.end_block; i++)
        if (thread_block(part.thread, i)->head.note_groups & groups)
            return true;
    return false;
}

/* Not at a gap, where open calls are unfinished rather than handed on, nor in a stand-in. */
static bool may_cut_before(const struct thread *thread, size_t index)
{
    return names_whole_stack(thread, index) && !thread->node->head.budget_ppm &&
           thread_block(thread, index)->head.first_position ==
               thread_block(thread, index - 1)->head.end_position;
}

static void cut(GArray *parts, struct part whole, uint64_t events)
{
    struct part part = {whole.thread, whole.first_block, whole.first_block};
    for (uint64_t held = 0; part.end_block < whole.end_block;) {
        held += thread_block(part.thread, part.end_block++)->head.events;
        if (part.end_block == whole.end_block ||
            (held >= events && may_cut_before(part.thread, part.end_block))) {
            g_array_append_val(parts, part);
            part.first_block = part.end_block;
            held = 0;
        }
    }
}

GArray *trace_parts(const Trace *trace, uint64_t events)
{
    GArray *parts = g_array_new(false, false, sizeof(struct part));
    FOR_EACH_THREAD (thread, trace)
        cut(parts, part_whole(thread), events);
    return parts;
}

static void cut_unfolded(GArray *parts, struct part whole, uint64_t events)
{
    struct part run = {whole.thread, whole.first_block, whole.first_block};
    for (; run.end_block < whole.end_block; run.end_block++) {
        if (thread_block(run.thread, run.end_block)->head.flags & INSTR_EVENTS_FOLDED) {
            cut(parts, run, events);
            run.first_block = run.end_block + 1;
        }
    }
    cut(parts, run, events);
}

GArray *trace_unfolded_parts(const Trace *trace, const struct thread *only, uint64_t events)
{
    GArray *parts = g_array_new(false, false, sizeof(struct part));
    if (only)
        cut_unfolded(parts, part_since(only, trace->since_ns), events);
    else
        FOR_EACH_THREAD (thread, trace)
            cut_unfolded(parts, part_since(thread, trace->since_ns), events);
    return parts;
}
