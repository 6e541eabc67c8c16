#include "openmp_notes.h"

#include "fact.h"

#include <inttypes.h>

enum {
    NAME,
    TEAM,
    MEMBER,
    SIZE,
    BARRIER,
    KIND,
    MOST_NUMBERS
};

static const struct {
    const char *word;
    size_t numbers;
} types[] = {
    {"fork", TEAM + 1}, {"join", TEAM + 1},   {"begin", SIZE + 1},
    {"end", SIZE + 1},  {"arrive", KIND + 1}, {"leave", KIND + 1},
};

bool openmp_note_decode(const struct node *node, const struct event *event,
                        struct openmp_note *note)
{
    size_t type = (size_t)event->note_type - INSTR_OPENMP_NOTES;
    if (type >= G_N_ELEMENTS(types))
        return false;
    uint64_t numbers[MOST_NUMBERS] = {0};
    struct bytes bytes = event_note_bytes(event);
    for (size_t i = 0; i < types[type].numbers; i++)
        if (!bytes_read_varint(&bytes, &numbers[i]))
            return false;
    *note = (struct openmp_note){.type = event->note_type,
                                 .name = node_function(node, numbers[NAME]),
                                 .team = numbers[TEAM],
                                 .member = (uint32_t)numbers[MEMBER],
                                 .size = (uint32_t)numbers[SIZE],
                                 .barrier = numbers[BARRIER],
                                 .kind = (enum instr_barrier_kind)numbers[KIND]};
    return numbers[KIND] < INSTR_BARRIER_KINDS && numbers[SIZE] <= UINT32_MAX &&
           (types[type].numbers <= SIZE || numbers[MEMBER] < numbers[SIZE]);
}

bool explain_openmp_note(const Trace *trace, const struct node *node, const struct event *note,
                         fact_consumer *consume, void *context)
{
    struct openmp_note decoded;
    if (!openmp_note_decode(node, note, &decoded))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    if (decoded.team)
        g_string_printf(text, "team %" PRIu64, decoded.team);
    else
        g_string_assign(text, "unknown team");
    if (decoded.size)
        g_string_append_printf(text, ", member %" PRIu32 " of %" PRIu32, decoded.member,
                               decoded.size);
    if (decoded.barrier)
        g_string_append_printf(text, ", barrier %" PRIu64, decoded.barrier);
    consume(context, &(struct fact){FACT_INSTANT, types[decoded.type - INSTR_OPENMP_NOTES].word,
                                    trace_function(trace, decoded.name)->name, .text = text->str});
    return true;
}
