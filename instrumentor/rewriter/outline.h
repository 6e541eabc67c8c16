/*
 * The loops of a body and the jumps around them, read from its tokens. So libclang need not see
 * the body, and what it cannot parse loses no loop.
 */
#ifndef INSTRUMENTOR_OUTLINE_H
#define INSTRUMENTOR_OUTLINE_H

#include "rewriter/function.h"

/* One that is inside no other. */
typedef struct {
    guint keyword;
    TokenRange tokens;    /* with the pragmas and attributes that belong to it */
    Traits traits;        /* what the region around it adds to those of its function */
    bool is_entered;      /* a jump may cross its bounds where a clean-up cannot follow */
    const char *obstacle; /* why it cannot be timed, or NULL */
} Loop;

/* A named label, or a case inside a loop whose switch is outside. */
typedef struct {
    guint name;       /* 0 for a case */
    guint last;       /* its colon, or the end of its attributes */
    guint loop;       /* the number of the loop around it, from 1; or 0 */
    bool is_in_block; /* and not the whole body of an `if` or the like */
} Label;

typedef struct outline {
    GArray *loops, *labels;
} Outline;

Outline *outline_new(const Functions *functions, const Function *function);
void outline_free(Outline *outline);

/* The last token of the statement that starts at `first`, or at directives there. */
guint outline_statement_end(const Functions *functions, guint first);

#endif
