/* Puts each note under its call path, and finds the waits that never ended. */
#include "fact.h"
#include "instr_control.h"
#include "watch_notes.h"

struct reading {
    Trace *trace;
    const struct thread *thread;
    watch_consumer *consume;
    void *context;
    uint32_t *path;
    size_t depth, capacity;
    bool is_waiting;
    struct watch_note wait;
    size_t wait_depth;
};

static void ignore_fact(void *context, const struct fact *fact)
{
    (void)context, (void)fact;
}

static void read_note(struct reading *reading, const struct event *event)
{
    struct watch_note note;
    if (!watch_note_decode(reading->thread->node, event, &note)) {
        /* For its complaint. */
        note_explain(reading->trace, reading->thread->node, event, ignore_fact, NULL);
    } else if (note.type < INSTR_NOTE_IO &&
               !wait_is_in_focus(reading->trace, reading->thread->node, &note.wait)) {
        return;
    } else if (note.type == INSTR_NOTE_WAIT) {
        reading->is_waiting = true;
        reading->wait = note;
        reading->wait_depth = reading->depth;
    } else {
        uint64_t in_window_ns = note.time_ns - reading->trace->focus.since_ns;
        if (note.type == INSTR_NOTE_WAITED)
            note.wait.duration_ns = MIN(note.wait.duration_ns, in_window_ns);
        else if (note.type == INSTR_NOTE_IO)
            note.io.duration_ns = MIN(note.io.duration_ns, in_window_ns);
        reading->is_waiting &= note.type != INSTR_NOTE_WAITED;
        reading->consume(reading->context, reading->thread, &note, reading->path, reading->depth);
    }
}

static void read_events(void *context, const struct event *events, size_t count)
{
    struct reading *reading = context;
    if (reading->depth + count > reading->capacity) {
        reading->capacity = 2 * (reading->depth + count);
        reading->path = g_renew(uint32_t, reading->path, reading->capacity);
    }
    for (const struct event *event = events; event < events + count; event++) {
        if (event_is_call(event)) {
            size_t place = event_opens(event) ? reading->depth++ : --reading->depth;
            reading->path[place] = event->function;
            /* The call that waited is over, so the wait's end is missing. */
            if (place < reading->wait_depth && event->kind != EVENT_UNFINISHED &&
                event->kind != EVENT_STILL_OPEN)
                reading->is_waiting = false;
        } else if (event->kind == EVENT_NOTE && event->note_type == INSTR_NOTE_PAUSE) {
            reading->is_waiting = false;
        } else if (event->kind == EVENT_NOTE &&
                   INSTR_NOTE_GROUP(event->note_type) & WATCH_NOTE_GROUPS) {
            read_note(reading, event);
        }
    }
}

void watch_read(Trace *trace, const struct thread *thread, watch_consumer *consume, void *context)
{
    if (!part_has_notes(part_whole(thread), WATCH_NOTE_GROUPS))
        return;
    struct reading reading = {
        .trace = trace, .thread = thread, .consume = consume, .context = context};
    stream_feed(trace, part_whole(thread), read_events, &reading);
    if (reading.is_waiting && !thread->node->tail_lost) {
        struct watch_note note = reading.wait;
        note.type = INSTR_NOTE_WAITED;
        note.time_ns = MAX(note.time_ns, MIN(thread->node->end_ns, trace->focus.until_ns));
        note.wait.duration_ns = note.time_ns - reading.wait.time_ns;
        note.wait.is_unfinished = true;
        consume(context, thread, &note, reading.path, reading.wait_depth);
    }
    g_free(reading.path);
}
