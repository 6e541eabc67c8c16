/* What a note says, in one form for `dump` and the timelines. A note may hold several facts. */
#ifndef NOTES_FACT_H
#define NOTES_FACT_H

#include "reader/stream.h"

enum fact_shape {
    FACT_INSTANT,
    FACT_COUNTER,  /* `number` is the new value of the node's counter with this name */
    FACT_SPAN,     /* it has lasted `duration_ns` up to the note, and need not nest with calls */
    FACT_ARGUMENT, /* it belongs to the innermost open call */
};

struct fact_number {
    enum {
        NUMBER_NONE,
        NUMBER_SIGNED,
        NUMBER_UNSIGNED,
        NUMBER_REAL,
    } type;
    union {
        int64_t as_signed;
        uint64_t as_unsigned;
        double as_real;
    };
};

/* Its texts are printable, and last only as long as the call that is given the fact. */
struct fact {
    enum fact_shape shape;
    const char *word; /* the kind of event, such as "mark"; a literal */
    const char *name;
    struct fact_number number;
    const char *text; /* or NULL; where there is one, it is shown in place of the number */
    uint64_t duration_ns;
};

typedef void fact_consumer(void *context, const struct fact *fact);

/* A note that makes no sense gives no fact, and is added to the trace's problems. */
void note_explain(Trace *trace, const struct node *node, const struct event *note,
                  fact_consumer *consume, void *context);

enum {
    FACT_NUMBER_SIZE = 40
};

/* Spells the number at `to`, in the fewest digits that give it back. */
const char *fact_number_text(char *to, struct fact_number number);

/* One for each family of notes. False if the note makes no sense. */
typedef bool note_explainer(const Trace *trace, const struct node *node, const struct event *note,
                            fact_consumer *consume, void *context);
note_explainer explain_control_note, explain_argument_note, explain_user_note, explain_watch_note,
    explain_metric_note, explain_sample_note, explain_message_note, explain_openmp_note;

#endif
