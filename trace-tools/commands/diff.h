/* The two modes of `diff`. */
#ifndef COMMANDS_DIFF_H
#define COMMANDS_DIFF_H

#include "output/sheet.h"
#include "ranking.h"

/* A function, or the whole, fails if its total time grows by more than both of these. */
struct gate {
    bool is_set;
    uint64_t share_ppm;
    bool has_noise;
    uint64_t noise_ns;
};

/* Returns a sentence for each failure of the gate. */
GPtrArray *diff_costs(Trace *before, Trace *after, const struct gate *gate, Output *output);

bool diff_flow(Trace *first, Trace *second, Output *output, GError **error);

#endif
