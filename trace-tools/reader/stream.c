/* A decoder, seen through the trace's focus. */
#include "stream.h"

#include "decoder.h"
#include "long_calls.h"

enum {
    BATCH = 512
};

struct frame {
    uint32_t function;
    uint32_t level;
    bool is_shown;
    bool is_in_shown; /* it or one of its callers is */
};

struct stream {
    Decoder *decoder;
    struct focus focus;
    bool is_whole;
    LongCalls *long_calls; /* or NULL */

    struct frame *frames; /* the first stands for being outside every call */
    size_t depth, frame_room;
    bool has_begun, has_ended; /* the window */
    struct event *ready;
    size_t next, count;
};

Stream *stream_new(Trace *trace, struct part part)
{
    struct focus focus = trace->focus;
    focus.has_names &= !part.keeps_every_name;
    if (part.keeps_whole_blocks) {
        focus.since_ns = 0;
        focus.until_ns = UINT64_MAX;
    }
    if (part.keeps_every_path) {
        focus.has_names = focus.has_roots = false;
        focus.depth = UINT32_MAX;
    }
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){
        .decoder = decoder_new(trace, part_in_focus(trace, part)),
        .focus = focus,
        .is_whole = focus_has_all_events(&focus),
        .long_calls = focus.min_duration_ns ? long_calls_new(focus.min_duration_ns) : NULL,
    };
    return stream;
}

void stream_free(Stream *stream)
{
    decoder_free(stream->decoder);
    g_clear_pointer(&stream->long_calls, long_calls_free);
    g_free(stream->frames);
    g_free(stream->ready);
    g_free(stream);
}

static void give(Stream *stream, struct event event)
{
    stream->ready[stream->count++] = event;
}

static void cross_edge(Stream *stream, enum event_kind kind, uint64_t time_ns)
{
    for (size_t i = 0; i < stream->depth; i++) {
        const struct frame *frame =
            &stream->frames[kind == EVENT_ALREADY_OPEN ? i + 1 : stream->depth - i];
        if (frame->is_shown)
            give(stream,
                 (struct event){.time_ns = time_ns, .kind = kind, .function = frame->function});
    }
}

/* What happens in a call that is too deep to show happens in the one that shows. */
static bool shows_happenings(const Stream *stream)
{
    const struct frame *top = &stream->frames[stream->depth];
    return (top->level || !stream->focus.has_roots) &&
           (stream->depth ? focus_has_function(&stream->focus, top->function)
                          : !stream->focus.has_names);
}

static bool follow(Stream *stream, const struct event *event)
{
    const struct frame *top = &stream->frames[stream->depth];
    /* Whoever times a call needs all the tracer's work in it, to leave it out. */
    if (event_is_tracer_work(event) && top->is_in_shown)
        return true;
    if (!event_is_call(event))
        return event_is_argument(event) ? top->is_shown : shows_happenings(stream);
    if (!event_opens(event))
        return stream->frames[stream->depth--].is_shown;
    uint32_t level = focus_level(&stream->focus, top->level, event->function);
    bool is_shown = focus_has_level(&stream->focus, level) &&
                    focus_has_function(&stream->focus, event->function);
    stream->frames[++stream->depth] =
        (struct frame){event->function, level, is_shown, is_shown || top->is_in_shown};
    return is_shown;
}

static void take(Stream *stream, struct event event)
{
    const struct focus *focus = &stream->focus;
    if (event_is_tracer_work(&event) && event.time_ns + event.duration_ns > focus->since_ns) {
        uint64_t end_ns = MIN(event.time_ns + event.duration_ns, focus->until_ns);
        event.time_ns = MAX(event.time_ns, focus->since_ns);
        event.duration_ns = end_ns - MIN(event.time_ns, end_ns);
    }
    if (!stream->has_begun && event.time_ns >= focus->since_ns) {
        stream->has_begun = true;
        cross_edge(stream, EVENT_ALREADY_OPEN, focus->since_ns);
    }
    if (event.time_ns >= focus->until_ns) {
        stream->has_ended = true;
        cross_edge(stream, EVENT_STILL_OPEN, focus->until_ns);
    } else if (follow(stream, &event) && stream->has_begun) {
        give(stream, event);
    }
}

static void refill(Stream *stream)
{
    struct event batch[BATCH];
    size_t count = decoder_read(stream->decoder, batch, BATCH);
    stream->has_ended = !count;
    stream->next = stream->count = 0;
    const struct event *events =
        stream->long_calls ? long_calls_pass(stream->long_calls, batch, &count) : batch;
    if (stream->depth + count >= stream->frame_room) {
        stream->frame_room = stream->depth + stream->depth / 2 + count + 1;
        stream->frames = g_renew(struct frame, stream->frames, stream->frame_room);
        stream->frames[0] = (struct frame){0};
        /* Each open call may cross both edges of the window. */
        stream->ready = g_renew(struct event, stream->ready, 2 * stream->frame_room);
    }
    for (size_t i = 0; i < count && !stream->has_ended; i++)
        take(stream, events[i]);
}

size_t stream_read(Stream *stream, struct event *events, size_t room)
{
    if (stream->is_whole)
        return decoder_read(stream->decoder, events, room);
    while (stream->next == stream->count && !stream->has_ended)
        refill(stream);
    size_t count = MIN(room, stream->count - stream->next);
    for (size_t i = 0; i < count; i++)
        events[i] = stream->ready[stream->next++];
    return count;
}

void stream_feed(Trace *trace, struct part part, event_consumer *consume, void *context)
{
    g_autoptr(Stream) stream = stream_new(trace, part);
    struct event events[BATCH];
    for (size_t count; (count = stream_read(stream, events, BATCH));)
        consume(context, events, count);
}
