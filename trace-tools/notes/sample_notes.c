#include "fact.h"
#include "symbols/binary.h"
#include "symbols/sample.h"

static bool explain_module(const Trace *trace, const struct node *node, struct bytes note,
                           fact_consumer *consume, void *context)
{
    uint64_t id;
    if (!bytes_read_varint(&note, &id))
        return false;
    const struct function *label = trace_function(trace, node_function(node, id));
    g_autofree char *description = module_description(label);
    if (description)
        consume(context, &(struct fact){.shape = FACT_INSTANT,
                                        .word = "module",
                                        .name = label->file,
                                        .text = description});
    return description != NULL;
}

bool explain_sample_note(const Trace *trace, const struct node *node, const struct event *note,
                         fact_consumer *consume, void *context)
{
    if (note->note_type == INSTR_NOTE_MODULE)
        return explain_module(trace, node, event_note_bytes(note), consume, context);
    struct sample sample;
    if (note->note_type != INSTR_NOTE_SAMPLE || !sample_read(event_note_bytes(note), &sample))
        return false;
    g_autoptr(GPtrArray) frames = sample_frames(trace, node, sample.chain);
    g_autoptr(GString) chain = g_string_new(NULL);
    struct fact fact = {.shape = FACT_INSTANT,
                        .word = "sample",
                        .number = {NUMBER_UNSIGNED, .as_unsigned = sample.cpu_ns}};
    FOR_EACH (const struct native_frame, frame, frames) {
        fact.name = frame->function;
        g_string_append(g_string_append(chain, chain->len ? ";" : ""), frame->function);
    }
    fact.text = chain->str;
    consume(context, &fact);
    return true;
}
