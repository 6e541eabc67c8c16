#include "watch_notes.h"

#include "fact.h"
#include "symbols/variables.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_NUMBERS = 6,
    TEXT_SIZE = 96,
};

static bool decode_wait(const uint64_t *numbers, size_t count, struct watch_note *note)
{
    struct wait *wait = &note->wait;
    *wait = (struct wait){.kind = (enum instr_wait_kind)numbers[0], .object = numbers[1]};
    if (numbers[0] >= INSTR_WAIT_KINDS)
        return false;
    if (note->type == INSTR_NOTE_WAKE)
        return count >= 2;
    if (note->type == INSTR_NOTE_WAIT) {
        wait->holder_tid = (uint32_t)numbers[2];
        return count >= 3;
    }
    wait->duration_ns = MIN(numbers[2], note->time_ns);
    wait->outcome = (enum instr_wait_outcome)numbers[3];
    wait->has_waker = numbers[4];
    wait->waker = (uint32_t)numbers[4] - 1;
    wait->wake_ns = note->time_ns - MIN(numbers[5], note->time_ns);
    return count >= 6 && numbers[3] < INSTR_WAIT_OUTCOMES;
}

bool watch_note_decode(const struct node *node, const struct event *event, struct watch_note *note)
{
    uint64_t numbers[MOST_NUMBERS] = {0};
    size_t count = 0;
    struct bytes bytes = event_note_bytes(event);
    while (count < MOST_NUMBERS && bytes_read_varint(&bytes, &numbers[count]))
        count++;
    note->type = event->note_type;
    note->time_ns = event->time_ns;
    switch (note->type) {
    case INSTR_NOTE_WAIT:
    case INSTR_NOTE_WAITED:
    case INSTR_NOTE_WAKE:
        return decode_wait(numbers, count, note);
    case INSTR_NOTE_IO:
        note->io = (struct io){(enum instr_io_kind)numbers[0], node_function(node, numbers[1]),
                               MIN(numbers[2], note->time_ns), numbers[3], (uint32_t)numbers[4]};
        return count >= 5 && numbers[0] < INSTR_IO_KINDS;
    case INSTR_NOTE_ALLOCATION:
    case INSTR_NOTE_HEAP:
        note->bytes = numbers[0];
        return count >= 1;
    }
    return false;
}

const char *wait_kind_word(enum instr_wait_kind kind)
{
    static const char *const words[INSTR_WAIT_KINDS] = {"mutex",   "rwlock",    "condition",
                                                        "barrier", "semaphore", "join"};
    return words[kind];
}

const char *wait_object_text(char *to, enum instr_wait_kind kind, uint64_t object)
{
    snprintf(to, WAIT_OBJECT_SIZE, kind == INSTR_WAIT_JOIN ? "tid %" PRIu64 : "0x%" PRIx64, object);
    return to;
}

char *wait_object_name(const Trace *trace, const struct node *node, enum instr_wait_kind kind,
                       uint64_t object)
{
    char text[WAIT_OBJECT_SIZE];
    char *symbol = kind == INSTR_WAIT_JOIN ? NULL : variable_at(trace, node, object);
    return symbol ? symbol : g_strdup(wait_object_text(text, kind, object));
}

bool wait_is_in_focus(const Trace *trace, const struct node *node, const struct wait *wait)
{
    const GPtrArray *globs = trace->focus.locks;
    char text[WAIT_OBJECT_SIZE];
    if (!globs || globs_match(globs, wait_object_text(text, wait->kind, wait->object)))
        return true;
    g_autofree char *name = wait_object_name(trace, node, wait->kind, wait->object);
    g_autofree char *variable = g_strndup(name, strcspn(name, "+"));
    return globs_match(globs, name) || globs_match(globs, variable);
}

static struct fact_number whole(uint64_t number)
{
    return (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = number};
}

static void explain_wait(const Trace *trace, const struct node *node, const struct watch_note *note,
                         fact_consumer *consume, void *context)
{
    static const char *const outcomes[INSTR_WAIT_OUTCOMES] = {"", ", timed out", ", failed",
                                                              ", abandoned"};
    const struct wait *wait = &note->wait;
    char text[TEXT_SIZE];
    g_autofree char *object = wait_object_name(trace, node, wait->kind, wait->object);
    g_autofree char *name = g_strconcat(wait_kind_word(wait->kind), " ", object, NULL);
    struct fact fact = {FACT_INSTANT, note->type == INSTR_NOTE_WAKE ? "wake" : "wait",
                        .name = name};
    if (note->type == INSTR_NOTE_WAITED) {
        fact = (struct fact){FACT_SPAN, "waited",         name, whole(wait->duration_ns),
                             text,      wait->duration_ns};
        if (wait->has_waker)
            snprintf(text, sizeof text, "%" PRIu64 " ns, ended by thread %" PRIu32,
                     wait->duration_ns, wait->waker);
        else
            snprintf(text, sizeof text, "%" PRIu64 " ns%s", wait->duration_ns,
                     outcomes[wait->outcome]);
    } else if (wait->holder_tid && wait->kind != INSTR_WAIT_JOIN) {
        snprintf(text, sizeof text, "held by tid %" PRIu32, wait->holder_tid);
        fact.text = text;
    }
    consume(context, &fact);
}

static struct fact explain_io(const Trace *trace, const struct io *io)
{
    static const char *const words[INSTR_IO_KINDS] = {"read", "write", "sync", "open"};
    bool moves_bytes = io->kind == INSTR_IO_READ || io->kind == INSTR_IO_WRITE;
    const char *error = io->error ? strerrorname_np((int)io->error) : NULL;
    return (struct fact){.shape = FACT_SPAN,
                         .word = words[io->kind],
                         .name = trace_function(trace, io->file)->name,
                         .number = moves_bytes ? whole(io->bytes) : (struct fact_number){0},
                         .text = io->error && !error ? "failed" : error,
                         .duration_ns = io->duration_ns};
}

bool explain_watch_note(const Trace *trace, const struct node *node, const struct event *note,
                        fact_consumer *consume, void *context)
{
    struct watch_note decoded;
    if (!watch_note_decode(node, note, &decoded))
        return false;
    if (decoded.type < INSTR_NOTE_IO) {
        if (wait_is_in_focus(trace, node, &decoded.wait))
            explain_wait(trace, node, &decoded, consume, context);
        return true;
    }
    struct fact fact;
    if (decoded.type == INSTR_NOTE_IO)
        fact = explain_io(trace, &decoded.io);
    else if (decoded.type == INSTR_NOTE_HEAP)
        fact = (struct fact){FACT_COUNTER, "heap", "heap bytes", .number = whole(decoded.bytes)};
    else
        fact = (struct fact){FACT_INSTANT, "allocate", "bytes", .number = whole(decoded.bytes)};
    consume(context, &fact);
    return true;
}
