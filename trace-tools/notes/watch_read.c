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
    uint64_t suspended_ns, resumed_ns; /* the last pause; a waiting thread takes many for one */
};

static void ignore_fact(void *context, const struct fact *fact)
{
    (void)context, (void)fact;
}

static uint64_t overlap_ns(uint64_t begin_ns, uint64_t end_ns, uint64_t other_begin_ns,
                           uint64_t other_end_ns)
{
    uint64_t until_ns = MIN(end_ns, other_end_ns);
    return until_ns - MIN(MAX(begin_ns, other_begin_ns), until_ns);
}

/* Gives the note if it reaches into the window, with only its time there and outside a pause. */
static void give(struct reading *reading, struct watch_note note, size_t depth)
{
    const struct focus *focus = &reading->trace->focus;
    uint64_t instant = 0, *duration_ns = note.type == INSTR_NOTE_WAITED ? &note.wait.duration_ns
                                         : note.type == INSTR_NOTE_IO   ? &note.io.duration_ns
                                                                        : &instant;
    uint64_t begin_ns = MAX(note.time_ns - MIN(*duration_ns, note.time_ns), focus->since_ns);
    if (note.time_ns < focus->since_ns || begin_ns >= focus->until_ns)
        return;
    if (note.time_ns >= focus->until_ns) {
        note.time_ns = focus->until_ns;
        if (note.type == INSTR_NOTE_IO)
            note.io = (struct io){.kind = note.io.kind, .file = note.io.file};
        else
            note.wait = (struct wait){note.wait.kind, note.wait.object, .is_unfinished = true,
                                      .holder_tid =
                                          reading->is_waiting ? reading->wait.wait.holder_tid : 0};
    }
    *duration_ns = note.time_ns - begin_ns -
                   overlap_ns(begin_ns, note.time_ns, reading->suspended_ns, reading->resumed_ns);
    reading->consume(reading->context, reading->thread, &note, reading->path, depth);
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
        give(reading, note, reading->depth);
        reading->is_waiting &= note.type != INSTR_NOTE_WAITED;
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
            if (event->kind == EVENT_SUSPEND)
                reading->suspended_ns = event->time_ns;
            else if (event->kind == EVENT_RESUME)
                reading->resumed_ns = event->time_ns;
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
    struct part part = part_whole(thread);
    part.keeps_whole_blocks = true;
    stream_feed(trace, part, read_events, &reading);
    if (reading.is_waiting && !thread->node->tail_lost) {
        struct watch_note note = reading.wait;
        note.type = INSTR_NOTE_WAITED;
        note.time_ns = MAX(note.time_ns, thread->node->end_ns);
        note.wait.duration_ns = note.time_ns - reading.wait.time_ns;
        note.wait.is_unfinished = true;
        give(&reading, note, reading.wait_depth);
    }
    g_free(reading.path);
}
