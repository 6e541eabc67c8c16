#include "user_notes.h"

#include "reader/printable.h"

#include <string.h>

static bool read_number(struct bytes *bytes, struct fact_number *number)
{
    uint64_t kind, bits;
    if (!bytes_read_varint(bytes, &kind) || !bytes_read_varint(bytes, &bits))
        return false;
    if (kind == INSTR_USER_SIGNED)
        *number = (struct fact_number){NUMBER_SIGNED, .as_signed = instr_unzigzag(bits)};
    else if (kind == INSTR_USER_UNSIGNED)
        *number = (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = bits};
    else
        *number = (struct fact_number){NUMBER_REAL, .as_unsigned = __builtin_bswap64(bits)};
    return kind <= INSTR_USER_REAL;
}

bool user_note_read(const Trace *trace, const struct node *node, const struct event *event,
                    struct user_note *note)
{
    *note = (struct user_note){event->note_type, "", .bytes = event_note_bytes(event)};
    struct bytes *bytes = &note->bytes;
    uint64_t id;
    if (note->type == INSTR_NOTE_MARK || note->type == INSTR_NOTE_THREAD_NAME)
        return true;
    if (!bytes_read_varint(bytes, &id))
        return false;
    if (id)
        note->name = trace_function(trace, node_function(node, id))->name;
    switch (note->type) {
    case INSTR_NOTE_EVENT:
    case INSTR_NOTE_COUNTER:
        return read_number(bytes, &note->number);
    case INSTR_NOTE_PAYLOAD:
        return bytes_read_varint(bytes, &note->size) && bytes_read_varint(bytes, &note->offset);
    case INSTR_NOTE_TIMER_STOP:
        return bytes_read_varint(bytes, &note->wall_ns) &&
               bytes_read_varint(bytes, &note->cpu_ns) &&
               bytes_read_varint(bytes, &note->is_nested);
    case INSTR_NOTE_MISUSE:
        return bytes_read_varint(bytes, &note->misuse) && note->misuse < INSTR_MISUSE_KINDS;
    default:
        return note->type == INSTR_NOTE_TIMER_START;
    }
}

char *user_note_text(const struct user_note *note)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const uint8_t *at = note->bytes.next; at < note->bytes.end; at++)
        if (!*at || (*at == '\\' && note->type == INSTR_NOTE_PAYLOAD))
            g_string_append(text, *at ? "\\x5c" : "\\x00");
        else
            g_string_append_c(text, (char)*at);
    return printable(text->str);
}

static struct fact_number whole(uint64_t number)
{
    return (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = number};
}

bool explain_user_note(const Trace *trace, const struct node *node, const struct event *event,
                       fact_consumer *consume, void *context)
{
    struct user_note note;
    if (!user_note_read(trace, node, event, &note))
        return false;
    g_autofree char *text = NULL;
    struct fact fact = {FACT_INSTANT, .name = note.name, .number = note.number};
    switch (note.type) {
    case INSTR_NOTE_EVENT:
        fact.word = "event";
        break;
    case INSTR_NOTE_COUNTER:
        fact.shape = FACT_COUNTER;
        fact.word = "counter";
        break;
    case INSTR_NOTE_PAYLOAD:
        fact.word = note.offset ? "more_bytes" : "bytes";
        text = user_note_text(&note);
        fact.text = text;
        break;
    case INSTR_NOTE_MARK:
    case INSTR_NOTE_THREAD_NAME:
        fact.word = note.type == INSTR_NOTE_MARK ? "mark" : "thread_name";
        text = user_note_text(&note);
        fact.name = text;
        break;
    case INSTR_NOTE_TIMER_START:
        fact.word = "timer_start";
        break;
    case INSTR_NOTE_TIMER_STOP:
        consume(context, &(struct fact){FACT_SPAN, "timer", note.name, whole(note.wall_ns),
                                        .duration_ns = note.wall_ns});
        fact.word = "timer_cpu";
        fact.number = whole(note.cpu_ns);
        break;
    case INSTR_NOTE_MISUSE:
        fact.word = "misuse";
        fact.text = instr_misuse_text(note.misuse)->word;
        fact.name = *note.name ? note.name : fact.text;
        break;
    }
    consume(context, &fact);
    return true;
}
