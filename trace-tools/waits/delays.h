/* Each time that one thread was kept waiting by another, in the whole trace, whatever the focus. */
#ifndef WAITS_DELAYS_H
#define WAITS_DELAYS_H

#include "sighting.h"

#define NO_THREAD UINT32_MAX
#define DELAY_NOTE_GROUPS (MESSAGE_NOTE_GROUPS | OPENMP_NOTE_GROUPS | LOCK_NOTE_GROUPS)

enum delay_kind {
    DELAY_LATE_SENDER,
    DELAY_LATE_RECEIVER,
    DELAY_COLLECTIVE,
    DELAY_FINALIZE,
    DELAY_BARRIER,
    DELAY_LOCK,
    DELAY_CONDITION,
    DELAY_SEMAPHORE,
    DELAY_JOIN,
    DELAY_START, /* of MPI, or of a team's worker: it leads the critical path, and is no wait */
};

struct delay {
    enum delay_kind kind;
    uint32_t thread; /* see trace_thread */
    uint64_t path;
    uint64_t begin_ns, end_ns;
    bool is_unfinished;
    bool has_tag, has_object;
    int32_t tag;
    uint64_t object;       /* a lock's address */
    uint32_t cause_node;   /* or INSTR_NO_NODE */
    uint32_t cause_thread; /* or NO_THREAD */
    uint64_t cause_ns;     /* when it let the other go on */
    uint64_t cause_path;   /* 0: wherever it was then */
};

typedef void delay_consumer(void *context, const struct delay *delay);

/* In the same order for any team. `gaps` gets sentences on what the answer lacks. */
void delays_read(Trace *trace, CallPaths *paths, GPtrArray *gaps, delay_consumer *consume,
                 void *context);

#endif
