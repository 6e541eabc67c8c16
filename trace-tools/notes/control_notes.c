#include "fact.h"
#include "instr_control.h"

bool explain_control_note(const Trace *trace, const struct node *node, const struct event *note,
                          fact_consumer *consume, void *context)
{
    (void)trace, (void)node;
    static const struct fact facts[] = {
        [INSTR_NOTE_PAUSE -
         INSTR_CONTROL_NOTES] = {.shape = FACT_INSTANT, .word = "pause", .name = "instr: pause"},
        [INSTR_NOTE_UNPAUSE -
            INSTR_CONTROL_NOTES] = {.shape = FACT_SPAN, .word = "unpause", .name = "instr: paused"},
        [INSTR_NOTE_FILTER - INSTR_CONTROL_NOTES] = {.shape = FACT_INSTANT,
                                                     .word = "filter",
                                                     .name = "instr: new filter"},
        [INSTR_NOTE_STALL - INSTR_CONTROL_NOTES] = {.shape = FACT_SPAN,
                                                    .word = "stall",
                                                    .name = "instr: ticker stalled"},
    };
    size_t index = note->note_type - INSTR_CONTROL_NOTES;
    if (index >= G_N_ELEMENTS(facts))
        return true; /* from a later release */
    struct fact fact = facts[index];
    struct bytes bytes = event_note_bytes(note);
    if (fact.shape == FACT_SPAN) {
        if (!bytes_read_varint(&bytes, &fact.duration_ns))
            return false;
        fact.duration_ns = MIN(fact.duration_ns, note->time_ns);
        fact.number = (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = fact.duration_ns};
    }
    consume(context, &fact);
    return true;
}
