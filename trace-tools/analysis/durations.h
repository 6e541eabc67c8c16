/* How long each function's calls take (see calls.h), in memory that does not grow with them. */
#ifndef ANALYSIS_DURATIONS_H
#define ANALYSIS_DURATIONS_H

#include "reader/trace.h"

enum {
    /* Each doubling has this many buckets, so a bucket's middle is within 0.8% of all in it. */
    DURATION_STEP_BITS = 6,
    DURATION_STEPS = 1 << DURATION_STEP_BITS,
    DURATION_OCTAVES = 64 - DURATION_STEP_BITS + 1,
};

struct distribution {
    uint64_t calls;          /* with those that stand-ins stand for */
    uint64_t min_ns, max_ns; /* exact, of the calls that were timed */
    uint64_t cut;            /* calls that lasted longer than is known */
    bool is_estimate;
    uint64_t *octaves[DURATION_OCTAVES]; /* the calls in each bucket, or NULL */
};

typedef struct durations {
    guint count;
    struct distribution **of_function; /* NULL for one with no timed call */
} Durations;

/* `wanted` has a flag for each function, or is NULL for all. The trace's focus holds as well. */
Durations *durations_new(Trace *trace, const bool *wanted);
void durations_free(Durations *durations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Durations, durations_free)

/* The shortest duration that this share of the calls do not exceed. At 1000 it is exact. */
uint64_t distribution_percentile(const struct distribution *distribution, unsigned permille);

struct duration_bin {
    uint64_t from_ns, to_ns; /* to_ns is outside */
    uint64_t calls;
};

/* Of struct duration_bin, even on a logarithmic scale, with exact counts. `most_bins` is 8 or more.
 */
GArray *distribution_histogram(const struct distribution *distribution, unsigned most_bins);

#endif
