#include "parts.h"

static bool names_whole_stack(const struct thread *thread, size_t index)
{
    const struct instr_events_head *head = &thread_block(thread, index)->head;
    return head->frames == head->depth;
}

struct part part_whole(const struct thread *thread)
{
    return (struct part){thread, .end_block = thread->blocks->len};
}

/* The first block that has an event from then on, or else the last. */
static size_t block_reaching(const struct thread *thread, uint64_t time_ns)
{
    size_t low = 0, high = thread->blocks->len ? thread->blocks->len - 1 : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (node_time_ns(thread->node, thread_block(thread, middle)->head.end_ns) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct part part_since(const struct thread *thread, uint64_t since_ns)
{
    size_t first = since_ns ? block_reaching(thread, since_ns) : 0;
    while (first && !names_whole_stack(thread, first))
        first--;
    return (struct part){thread, first, .end_block = thread->blocks->len};
}

/* A call that is open this far beyond the window is long enough. */
struct part part_in_focus(const Trace *trace, struct part part)
{
    const struct focus *focus = &trace->focus;
    uint64_t margin_ns = 2 * focus->min_duration_ns;
    size_t first =
        part_since(part.thread, focus->since_ns - MIN(margin_ns, focus->since_ns)).first_block;
    part.first_block = MIN(MAX(part.first_block, first), part.end_block);
    if (focus->until_ns < UINT64_MAX - margin_ns) {
        size_t end =
            block_reaching(part.thread, focus->until_ns + margin_ns) + 1 + part.keeps_whole_blocks;
        part.end_block = MAX(MIN(part.end_block, end), part.first_block);
    }
    return part;
}

uint64_t part_start_ns(struct part part)
{
    return node_time_ns(part.thread->node,
                        thread_block(part.thread, part.first_block)->head.start_ns);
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

static void cut(const Trace *trace, GArray *parts, struct part whole, uint64_t events)
{
    struct part part = whole = part_in_focus(trace, whole);
    part.end_block = part.first_block;
    /* How long a call lasts shows only in a part that has all of it. */
    if (trace->focus.min_duration_ns)
        events = UINT64_MAX;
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
        cut(trace, parts, part_whole(thread), events);
    return parts;
}

static void cut_unfolded(const Trace *trace, GArray *parts, const struct thread *thread,
                         uint64_t events)
{
    struct part run = part_since(thread, trace->skipped_ns);
    run.keeps_every_path = true;
    bool uses_totals = !focus_needs_events(&trace->focus);
    for (run.end_block = run.first_block; run.end_block < thread->blocks->len; run.end_block++) {
        if (uses_totals && thread_block(thread, run.end_block)->head.flags & INSTR_EVENTS_FOLDED) {
            cut(trace, parts, run, events);
            run.first_block = run.end_block + 1;
        }
    }
    cut(trace, parts, run, events);
}

GArray *trace_unfolded_parts(const Trace *trace, const struct thread *only, uint64_t events)
{
    GArray *parts = g_array_new(false, false, sizeof(struct part));
    if (only)
        cut_unfolded(trace, parts, only, events);
    else
        FOR_EACH_THREAD (thread, trace)
            cut_unfolded(trace, parts, thread, events);
    return parts;
}
