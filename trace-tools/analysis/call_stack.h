/* What calls.c and fibers.c share: a thread's open calls, each with its time so far. */
#ifndef ANALYSIS_CALL_STACK_H
#define ANALYSIS_CALL_STACK_H

#include "calls.h"

/* Which calls are asked for, and who gets them. */
struct call_sink {
    struct focus focus;
    const bool *wanted;
    call_consumer *consume;
    void *context;
};

struct open_call {
    struct call call; /* while it runs, the clock at its opening is taken off its duration */
    uint32_t level;   /* see focus_level */
    enum event_kind opened_by;
};

struct call_stack {
    struct open_call *calls; /* the first stands for being outside every call */
    size_t depth, room;
    uint64_t paused_ns; /* the tracer's work so far */
    uint32_t node, thread;
};

static inline void call_stack_reserve(struct call_stack *stack, size_t more)
{
    if (stack->depth + more < stack->room)
        return;
    stack->room = 2 * (stack->depth + more) + 1;
    stack->calls = g_renew(struct open_call, stack->calls, stack->room);
    stack->calls[0] = (struct open_call){0};
}

static inline void call_stack_open(struct call_stack *stack, const struct focus *focus,
                                   const struct event *event)
{
    struct open_call *open = &stack->calls[++stack->depth];
    *open =
        (struct open_call){{event->time_ns, stack->paused_ns - event->time_ns,
                            event->kind == EVENT_STAND_IN ? event->stand_in : 0, event->function,
                            (uint32_t)stack->depth, .node = stack->node, .thread = stack->thread},
                           focus_level(focus, open[-1].level, event->function),
                           event->kind};
}

static inline struct open_call *call_stack_close(struct call_stack *stack,
                                                 const struct event *event)
{
    struct open_call *open = &stack->calls[stack->depth--];
    open->call.duration_ns += event->time_ns - stack->paused_ns;
    open->call.is_cut = event->kind != EVENT_EXIT && event->kind != EVENT_UNWIND;
    return open;
}

static inline bool call_was_entered(const struct open_call *open)
{
    return open->opened_by == EVENT_ENTER || open->opened_by == EVENT_STAND_IN;
}

static inline void call_give(const struct call_sink *sink, const struct open_call *open)
{
    const struct call *call = &open->call;
    if (call_was_entered(open) && (!sink->wanted || sink->wanted[call->function]) &&
        focus_has_level(&sink->focus, open->level) &&
        focus_has_function(&sink->focus, call->function) &&
        call->duration_ns >= sink->focus.min_duration_ns)
        sink->consume(sink->context, call);
}

#endif
