#include "message_notes.h"

#include "reader/printable.h"

#include <inttypes.h>

static const struct {
    const char *word;
    enum instr_pattern pattern;
} collectives[] = {
#define COLLECTIVE_ROW(constant, word, pattern) {word, INSTR_##pattern},
    INSTR_COLLECTIVES(COLLECTIVE_ROW)};

const char *collective_word(enum instr_collective operation)
{
    return collectives[operation].word;
}

enum instr_pattern collective_pattern(enum instr_collective operation)
{
    return collectives[operation].pattern;
}

static bool read_signed(struct bytes *bytes, int64_t *value)
{
    uint64_t bits;
    if (!bytes_read_varint(bytes, &bits))
        return false;
    *value = instr_unzigzag(bits);
    return *value >= INSTR_NO_PEER && *value <= INT32_MAX;
}

static bool read_fields(struct message_note *note)
{
#define READ_FIELD(field)            \
    _Generic(note->is.field, int64_t \
             : read_signed, default  \
             : bytes_read_varint)(&note->name, &note->is.field) &&
#define READ_NOTE(name, fields) \
    case INSTR_NOTE_##name:     \
        return fields true;
    switch (note->type) {
        INSTR_MESSAGE_FIELDS(READ_NOTE, READ_FIELD) /* NOLINT(bugprone-branch-clone) */
    default:
        return false;
    }
}

bool message_note_read(const struct event *event, struct message_note *note)
{
    if (!event_is_message_note(event))
        return false;
    *note = (struct message_note){event->note_type, .name = event_note_bytes(event)};
    const struct instr_message *is = &note->is;
    return read_fields(note) && is->operation < INSTR_OPERATIONS && is->size <= INT32_MAX &&
           is->position <= is->size && is->before_ns <= is->after_ns &&
           (is->awaited < INSTR_AWAITS_COLLECTIVE ||
            (is->awaited == INSTR_AWAITS_COLLECTIVE && (uint64_t)is->tag < INSTR_OPERATIONS));
}

char *message_note_name(const struct message_note *note)
{
    g_autofree char *name =
        g_strndup((const char *)note->name.next, (size_t)(note->name.end - note->name.next));
    return printable(name);
}

static void add_envelope(GString *text, const char *direction, const struct instr_message *is)
{
    if (is->peer >= 0)
        g_string_append_printf(text, "%s %" PRId64, direction, is->peer);
    else
        g_string_append_printf(text, "%s %s", direction,
                               is->peer == INSTR_ANY ? "any rank" : "another job");
    if (is->tag >= 0)
        g_string_append_printf(text, ", tag %" PRId64, is->tag);
    else
        g_string_append(text, ", any tag");
}

static void add_collective(GString *text, enum instr_collective operation,
                           const struct instr_message *is)
{
    g_string_append(text, collective_word(operation));
    if (is->instance)
        g_string_append_printf(text, " #%" PRIu64, is->instance);
    if (is->peer >= 0)
        g_string_append_printf(text, ", root %" PRId64, is->peer);
}

char *message_note_text(const struct message_note *note)
{
    const struct instr_message *is = &note->is;
    GString *text = g_string_new(NULL);
    switch (note->type) {
    case INSTR_NOTE_WORLD:
        g_string_printf(text, "rank %" PRId64 " of %" PRIu64, is->peer, is->size);
        return g_string_free(text, false);
    case INSTR_NOTE_CLOCK:
        g_string_printf(text, "rank %" PRId64 " is %" PRId64 " ns ahead, within %" PRIu64 " ns",
                        is->peer,
                        (int64_t)(is->peer_ns - is->before_ns - (is->after_ns - is->before_ns) / 2),
                        (is->after_ns - is->before_ns + 1) / 2);
        return g_string_free(text, false);
    case INSTR_NOTE_SEQUENCE:
        g_string_printf(text, "request %" PRIu64 " got message %" PRIu64, is->request,
                        is->sequence);
        return g_string_free(text, false);
    case INSTR_NOTE_COMMUNICATOR:
        g_string_printf(text, "member %" PRIu64 " of %" PRIu64, is->position, is->size);
        break;
    case INSTR_NOTE_COMMUNICATOR_NAME: {
        g_autofree char *name = message_note_name(note);
        g_string_assign(text, name);
        break;
    }
    case INSTR_NOTE_SEND:
    case INSTR_NOTE_RECEIVE:
    case INSTR_NOTE_PROBED:
        add_envelope(text, note->type == INSTR_NOTE_SEND ? "to" : "from", is);
        g_string_append_printf(text, ", %" PRIu64 " bytes", is->bytes);
        if (is->sequence)
            g_string_append_printf(text, ", message %" PRIu64, is->sequence);
        else if (is->request)
            g_string_append_printf(text, ", request %" PRIu64, is->request);
        break;
    case INSTR_NOTE_COLLECTIVE:
    case INSTR_NOTE_COLLECTIVE_DONE:
        add_collective(text, is->operation, is);
        if (is->bytes || is->received_bytes)
            g_string_append_printf(text, ", gives %" PRIu64 " bytes, gets %" PRIu64, is->bytes,
                                   is->received_bytes);
        break;
    default:
        if (note->type == INSTR_NOTE_CANCELLED && is->peer == INSTR_NO_PEER)
            g_string_append(text, "without effect");
        else if (is->awaited == INSTR_AWAITS_COLLECTIVE)
            add_collective(text, is->tag, is);
        else
            add_envelope(text, is->awaited == INSTR_AWAITS_SEND || is->sequence ? "to" : "from",
                         is);
    }
    if (is->communicator == INSTR_UNKNOWN_COMMUNICATOR)
        g_string_append(text, ", in an unknown communicator");
    else if (is->communicator != INSTR_WORLD)
        g_string_append_printf(text, ", in communicator %" PRIx64, is->communicator);
    return g_string_free(text, false);
}

bool message_note_is_in_focus(const Trace *trace, const struct message_note *note)
{
    enum instr_message_note type = note->type;
    bool has_tag = type == INSTR_NOTE_SEND || type == INSTR_NOTE_POST ||
                   (type >= INSTR_NOTE_SENT && type <= INSTR_NOTE_PROBED) ||
                   (type == INSTR_NOTE_AWAIT && note->is.awaited != INSTR_AWAITS_COLLECTIVE);
    return !has_tag || note->is.tag < 0 || ranges_have(trace->focus.tags, (uint64_t)note->is.tag);
}

bool explain_message_note(const Trace *trace, const struct node *node, const struct event *event,
                          fact_consumer *consume, void *context)
{
    (void)node;
    static const char *const words[] = {"world",      "communicator", "communicator_name",
                                        "clock",      "send",         "post",
                                        "collective", "await",        "sent",
                                        "receive",    "probed",       "collective_done",
                                        "cancelled",  "sequence"};
    G_STATIC_ASSERT(G_N_ELEMENTS(words) == INSTR_END_OF_MESSAGE_NOTES - INSTR_NOTE_WORLD);
    struct message_note note;
    if (!message_note_read(event, &note))
        return false;
    if (!message_note_is_in_focus(trace, &note))
        return true;
    const char *word = words[note.type - INSTR_NOTE_WORLD];
    g_autofree char *text = message_note_text(&note);
    consume(context, &(struct fact){FACT_INSTANT, word, word, .text = text});
    return true;
}
