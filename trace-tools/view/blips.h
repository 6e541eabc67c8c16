/* All that is no call, at a chosen resolution: what one lane has within one cell is one blip. */
#ifndef VIEW_BLIPS_H
#define VIEW_BLIPS_H

#include "labels.h"
#include "notes/message_notes.h"

struct blip {
    uint64_t start_ns, end_ns;
    uint32_t lane; /* the label of a counter, or of all the facts that have one word */
    uint32_t name; /* the label of the first instant, or of the longest span */
    uint64_t count;
    union {
        struct {
            double least, most, last;
        };
        struct {
            uint64_t longest_ns, total_ns;
        };
    };
};

typedef struct blips {
    Labels *labels;
    uint64_t cell_ns;
    GArray *all;
    GHashTable *latest;                 /* 1 + the index in `all`, by lane */
    GHashTable *of_words, *of_counters; /* 1 + the lane; spares the labels' lock */
} Blips;

Blips blips_new(Labels *labels, uint64_t cell_ns);
void blips_clear(Blips *blips);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Blips, blips_clear)

/* Both take what they are given in the order of its end. */
void blips_add(Blips *blips, const struct blip *blip);
void blips_add_event(Blips *blips, Trace *trace, const struct node *node,
                     const struct event *event);

void blips_sort(GArray *blips);

/* note_explain, but the tracer's work is a span too. */
void explain_event(Trace *trace, const struct node *node, const struct event *event,
                   fact_consumer *consume, void *context);

/* Such a note is no blip. It is told among its call's details. */
static inline bool event_describes_call(const struct event *event)
{
    return event_is_argument(event) ||
           (event->kind == EVENT_NOTE && INSTR_NOTE_GROUP(event->note_type) & MESSAGE_NOTE_GROUPS);
}

static inline uint64_t event_end_ns(const struct event *event)
{
    return event->time_ns + (event_is_tracer_work(event) ? event->duration_ns : 0);
}

#endif
