#include "metric_notes.h"

#include "fact.h"

#include <inttypes.h>
#include <stdio.h>

#define NAMES(identifier, name, unit, ...) {name, #identifier unit, #identifier "_self" unit},
const struct metric_names metric_names[INSTR_METRIC_COUNT] = {INSTR_ALL_METRICS(NAMES)};

bool metric_note_decode(const struct event *note, struct metric_reading *reading)
{
    struct bytes bytes = event_note_bytes(note);
    reading->metrics = 0;
    if (note->note_type != INSTR_NOTE_METRICS || !bytes_read_varint(&bytes, &reading->thread))
        return false;
    while (bytes.next < bytes.end) {
        uint64_t metric, value;
        if (!bytes_read_varint(&bytes, &metric) || !bytes_read_varint(&bytes, &value))
            return false;
        if (metric < INSTR_METRIC_COUNT) {
            reading->metrics |= 1U << metric;
            reading->values[metric] = value;
        }
    }
    return true;
}

bool explain_metric_note(const Trace *trace, const struct node *node, const struct event *note,
                         fact_consumer *consume, void *context)
{
    (void)trace, (void)node;
    if (note->note_type == INSTR_NOTE_COUNTERS_RESTART) {
        consume(context, &(struct fact){FACT_INSTANT, "metric", .name = "counters start again"});
        return true;
    }
    struct metric_reading reading;
    if (!metric_note_decode(note, &reading))
        return false;
    for (unsigned metric = 0; metric < INSTR_METRIC_COUNT; metric++) {
        if (!(reading.metrics & 1U << metric))
            continue;
        char name[64];
        snprintf(name, sizeof name, "%s of thread %" PRIu64, metric_names[metric].title,
                 reading.thread);
        struct fact_number value = {NUMBER_UNSIGNED, .as_unsigned = reading.values[metric]};
        consume(context, &(struct fact){FACT_COUNTER, "metric", name, .number = value});
    }
    return true;
}
