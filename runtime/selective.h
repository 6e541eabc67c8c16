/*
 * Entries under a filter or a budget. Each function then has a gate in each thread, and the code in
 * front of its probe lets calls by until that runs out. The runtime writes a site only during that
 * site's own call, so an unloaded library leaves nothing behind.
 */
#ifndef RUNTIME_SELECTIVE_H
#define RUNTIME_SELECTIVE_H

#include "budget.h"
#include "gates.h"

/* The probe's fast path takes keys from this on: none, for good, once entries are selective. */
extern int32_t lowest_plain_key __attribute__((visibility("hidden")));

/* A thread's. */
struct selective {
    struct gates gates;
    struct budget budget;
    struct budget_account *accounts;

    /* The stand-in under way. All gates are open in it, up to a number of calls. */
    uint32_t stand_in_depth; /* or 0 */
    uint32_t stand_in_gate;
    uint32_t stand_in_calls;
    uint64_t stand_in;
    uint64_t stand_in_began_ns;
    uint64_t weighted_depths; /* a bit for each open call from it on that is a stand-in too */
};

void selective_follow_settings(void);
/* With signals blocked. Returns NULL, or why the old filter stays. */
const char *selective_set_filter(const char *value);
void selective_after_fork(void);

unsigned selective_enter(unsigned *site, const char *where, const char *signature);
/* After the exit of a call whose guard has GUARD_OF_STAND_IN. */
void selective_end_stand_in(uint32_t depth);

#endif
