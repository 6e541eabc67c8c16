/* What a program has recorded through <instr.h>, summed up by name over all threads and nodes. */
#ifndef ANALYSIS_USER_TOTALS_H
#define ANALYSIS_USER_TOTALS_H

#include "notes/user_notes.h"

enum user_topic {
    USER_COUNTERS,
    USER_EVENTS,
    USER_MARKS,
    USER_TIMERS,
    USER_MISUSES,
    USER_TOPICS
};

struct user_total {
    char *name;
    enum instr_misuse misuse;
    uint64_t count;
    uint64_t first_ns, last_ns;
    uint64_t last_part; /* tells which is the last of notes with the same time */

    uint64_t numbers;
    struct fact_number least, most, last;
    long double sum;
    bool has_reals;
    uint64_t bytes;

    uint64_t starts;
    uint64_t wall_ns, cpu_ns; /* a timer inside another of its name adds nothing */
    uint64_t longest_ns;
};

typedef struct user_totals {
    GPtrArray *of[USER_TOPICS]; /* the longest timers first; otherwise the most frequent */
} UserTotals;

UserTotals *user_totals_new(Trace *trace);
void user_totals_free(UserTotals *totals);

/* A whole number if all its terms were, and it fits. */
struct fact_number user_total_sum(const struct user_total *total);

#endif
