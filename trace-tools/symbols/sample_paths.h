/* A trace's samples, summed by where they were taken: for tables, flame graphs and profiles. */
#ifndef SYMBOLS_SAMPLE_PATHS_H
#define SYMBOLS_SAMPLE_PATHS_H

#include "frame.h"
#include "reader/trace.h"

/* The samples of one node that have the same traced stack and the same return addresses. */
struct sample_path {
    const struct node *node;
    GArray *traced;    /* uint32_t: the trace's functions, outermost first */
    GPtrArray *frames; /* the whole native chain of native_frames, outermost first */
    guint first_below; /* the frames before this one are those that `traced` stands for */
    uint64_t samples;
    uint64_t cpu_ns;
};

struct sample_totals {
    uint64_t samples;
    uint64_t cpu_ns;
    uint64_t timer_ns;  /* the part of threads that had no perf event */
    uint64_t kernel_ns; /* the part of the others that the kernel took */
    uint64_t cut;       /* samples whose outer frames are missing */
};

typedef struct sample_paths {
    GPtrArray *paths; /* in no set order */
    struct sample_totals totals;
} SamplePaths;

SamplePaths *sample_paths_new(Trace *trace);
void sample_paths_free(SamplePaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SamplePaths, sample_paths_free)

/* The traced stack and then the frames below it, joined by `;`. Several may have one name. */
char *sample_path_name(const Trace *trace, const struct sample_path *path);

#endif
