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

GArray *trace_parts(const Trace *trace, uint64_t events)
{
    GArray *parts = g_array_new(false, false, sizeof(struct part));
    FOR_EACH_THREAD (thread, trace) {
        struct part part = {thread, 0, 0};
        for (uint64_t held = 0; part.end_block < thread->blocks->len;) {
            const struct instr_events_head *last = &thread_block(thread, part.end_block++)->head;
            held += last->events;
            /* Not at a gap, where open calls are unfinished rather than handed on. */
            if (part.end_block == thread->blocks->len ||
                (held >= events && names_whole_stack(thread, part.end_block) &&
                 thread_block(thread, part.end_block)->head.first_position == last->end_position)) {
                g_array_append_val(parts, part);
                part.first_block = part.end_block;
                held = 0;
            }
        }
    }
    return parts;
}
