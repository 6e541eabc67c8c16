#include "retrace.h"

#include "reader/decoder.h"

enum {
    BATCH = 256
};

struct retrace {
    Trace *trace;
    const struct thread *thread;
    CallPaths *paths;
    Decoder *decoder;
    size_t block; /* that it has reached at least */
    CallStack stack;
    size_t next, count;
    struct event events[BATCH];
};

Retrace *retrace_new(Trace *trace, const struct thread *thread, CallPaths *paths)
{
    Retrace *retrace = g_new(Retrace, 1);
    *retrace = (Retrace){.trace = trace, .thread = thread, .paths = paths};
    return retrace;
}

void retrace_free(Retrace *retrace)
{
    g_clear_pointer(&retrace->decoder, decoder_free);
    call_stack_clear(&retrace->stack);
    g_free(retrace);
}

static void skip_blocks(Retrace *retrace, uint64_t time_ns)
{
    struct part part = part_since(retrace->thread, time_ns);
    if (!retrace->decoder || part.first_block > retrace->block + 1) {
        g_clear_pointer(&retrace->decoder, decoder_free);
        retrace->decoder = decoder_new(retrace->trace, part);
        retrace->next = retrace->count = retrace->stack.depth = 0;
        call_stack_reserve(&retrace->stack, BATCH);
    }
    retrace->block = part.first_block;
}

uint64_t retrace_path(Retrace *retrace, uint64_t time_ns, bool before_exits, uint64_t *until_ns)
{
    if (!retrace->count || retrace->events[retrace->count - 1].time_ns < time_ns)
        skip_blocks(retrace, time_ns);
    for (*until_ns = UINT64_MAX;; retrace->next++) {
        if (retrace->next == retrace->count) {
            retrace->next = 0;
            retrace->count = decoder_read(retrace->decoder, retrace->events, BATCH);
            call_stack_reserve(&retrace->stack, BATCH);
            if (!retrace->count)
                break;
        }
        const struct event *event = &retrace->events[retrace->next];
        if (!event_is_call(event))
            continue;
        if (event->time_ns > time_ns ||
            (before_exits && event->time_ns == time_ns && !event_opens(event))) {
            *until_ns = event->time_ns;
            break;
        }
        call_stack_follow(&retrace->stack, event);
    }
    return call_stack_key(&retrace->stack, retrace->paths);
}
