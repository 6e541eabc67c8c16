/* Calls and time for each function. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "costs.h"

struct profile_row {
    struct cost cost;
    uint64_t open; /* how often it is on the stack of the thread being read */
};

typedef struct profile {
    struct profile_row *rows; /* one for each of the trace's functions */
    struct totals totals;
    uint32_t running; /* the function that has run since last_ns */
    uint64_t last_ns;
} Profile;

Profile *profile_new(Trace *trace);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

#endif
