/* Which functions to leave out, so that timing all the others costs no more than a budget. */
#ifndef ANALYSIS_ADVICE_H
#define ANALYSIS_ADVICE_H

#include "profile.h"

struct prediction {
    uint64_t calls;
    uint64_t bytes;
    double slowdown;
};

/* A selection knows names alone, so functions that share one go together. */
struct candidate {
    char *name;
    uint64_t calls;
    uint64_t total_ns; /* without overhead */
};

typedef struct advice {
    GArray *left_out; /* struct candidate, the most calls first */
    guint kept;
    uint64_t program_ns;
    struct prediction with_all, rebuilt, filtered;
} Advice;

Advice *advice_new(Trace *trace, uint64_t budget_ppm);
void advice_free(Advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_free)

#endif
