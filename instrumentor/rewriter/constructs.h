/* The OpenMP constructs of a unit, and how far each can be timed. */
#ifndef INSTRUMENTOR_CONSTRUCTS_H
#define INSTRUMENTOR_CONSTRUCTS_H

#include "rewriter/directive.h"
#include "rewriter/function.h"

typedef enum {
    FORM_NONE,     /* it has no row */
    FORM_AROUND,   /* timed on the thread that meets it */
    FORM_INSIDE,   /* timed on the thread that runs its block */
    FORM_TEAM,     /* parallel */
    FORM_COMBINED, /* parallel, and work sharing */
    FORM_TURN,     /* a wait, and then a block */
    FORM_BARRIER,
} Form;

typedef struct construct {
    Directive *directive;
    const struct construct *outer; /* in the same function; or NULL */
    TokenRange tokens;             /* from the directive to the end of its statement */
    Form form;
    const char *word; /* for its row */
    bool ends_in_barrier;
    bool is_cancellable;
    const char *obstacle;       /* why it is left alone, or NULL */
    const char *inner_obstacle; /* the same for the constructs inside it */
    char *barrier_obstacle;     /* the same for the barrier at its end */
} Construct;

/* Fills in the constructs of each function that may have probes, in the order of the text. */
void constructs_find(Functions *functions);

/* Such as "omp for solver.c:44". */
char *construct_row(const Text *text, const Construct *construct, const char *word);
/* The word of the row for its work sharing or its wait; or NULL. */
const char *construct_second_word(const Construct *construct);

#endif
