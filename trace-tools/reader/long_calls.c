#include "long_calls.h"

#include <string.h>

/* An open call that has not yet lasted long enough. */
struct young_call {
    size_t index;
    uint64_t entered_ns; /* on a clock that stands still while the tracer works */
};

struct long_calls {
    uint64_t shortest_ns;
    uint64_t work_ns;
    struct event *queue; /* its notes are copies */
    size_t length, room;
    size_t given; /* how many of them the last call has returned */
    struct young_call *young;
    size_t oldest, young_end;
};

LongCalls *long_calls_new(uint64_t shortest_ns)
{
    return g_memdup2(&(LongCalls){.shortest_ns = shortest_ns}, sizeof(LongCalls));
}

static void forget(const struct event *event)
{
    if (event->kind == EVENT_NOTE)
        g_free((void *)event->note);
}

void long_calls_free(LongCalls *filter)
{
    for (size_t i = 0; i < filter->length; i++)
        forget(&filter->queue[i]);
    g_free(filter->queue);
    g_free(filter->young);
    g_free(filter);
}

static void make_room(LongCalls *filter, size_t count)
{
    if (filter->given) {
        for (size_t i = 0; i < filter->given; i++)
            forget(&filter->queue[i]);
        filter->length -= filter->given;
        memmove(filter->queue, filter->queue + filter->given,
                filter->length * sizeof *filter->queue);
        for (size_t i = filter->oldest; i < filter->young_end; i++) {
            filter->young[i - filter->oldest] = filter->young[i];
            filter->young[i - filter->oldest].index -= filter->given;
        }
        filter->young_end -= filter->oldest;
        filter->oldest = 0;
    }
    if (filter->length + count > filter->room) {
        filter->room = 2 * (filter->length + count);
        filter->queue = g_renew(struct event, filter->queue, filter->room);
        filter->young = g_renew(struct young_call, filter->young, filter->room);
    }
}

/* Its arguments go with it. What else happened in it stays. */
static void drop_call(LongCalls *filter, size_t entry)
{
    size_t kept = entry;
    for (size_t i = entry + 1; i < filter->length; i++) {
        if (event_is_argument(&filter->queue[i]))
            forget(&filter->queue[i]);
        else
            filter->queue[kept++] = filter->queue[i];
    }
    filter->length = kept;
}

static void take(LongCalls *filter, struct event event)
{
    uint64_t now_ns = event.time_ns - filter->work_ns;
    while (filter->oldest < filter->young_end &&
           now_ns - filter->young[filter->oldest].entered_ns >= filter->shortest_ns)
        filter->oldest++;
    if (event.kind == EVENT_NOTE)
        event.note = g_memdup2(event.note, event.note_size + (size_t)BODY_SLACK);
    else if (!event_is_call(&event))
        filter->work_ns += event.duration_ns;
    else if (event_opens(&event))
        filter->young[filter->young_end++] = (struct young_call){filter->length, now_ns};
    else if (filter->oldest < filter->young_end)
        return drop_call(filter, filter->young[--filter->young_end].index);
    filter->queue[filter->length++] = event;
}

const struct event *long_calls_pass(LongCalls *filter, const struct event *events, size_t *count)
{
    make_room(filter, *count);
    for (size_t i = 0; i < *count; i++)
        take(filter, events[i]);
    *count = filter->given =
        filter->oldest < filter->young_end ? filter->young[filter->oldest].index : filter->length;
    return filter->queue;
}
