/* Calls and time for each function. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "call_tree.h"

typedef struct profile {
    struct cost *costs; /* one for each of the trace's functions */
    struct totals totals;
} Profile;

Profile *profile_new(Trace *trace);
Profile *profile_of_tree(const Trace *trace, const CallTree *tree);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

#endif
