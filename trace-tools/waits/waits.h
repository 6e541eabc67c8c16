/* The waits in the trace's focus, added up by who waited where, and for whom. */
#ifndef WAITS_WAITS_H
#define WAITS_WAITS_H

#include "delays.h"
#include "keyed.h"

struct wait_row {
    struct key key;
    enum delay_kind kind;
    const struct thread *thread;
    const struct call_path *path;
    uint32_t cause_node;                /* or INSTR_NO_NODE */
    const struct thread *cause;         /* NULL if that is not known; so are the next two then */
    const struct call_path *cause_path; /* where it let the other go on */
    const struct call_path
        *busy_path; /* where it was in the middle of the waits, most of the time */
    uint64_t busy_ns;
    uint64_t count, wait_ns, longest_ns, unfinished;
};

/*
 * Those that hang in MPI first, and then the longest. The array owns them.
 * `gaps` gets sentences on what the answer lacks.
 */
GPtrArray *waits_add_up(Trace *trace, CallPaths *paths, GPtrArray *gaps);

const char *delay_kind_word(enum delay_kind kind);

#endif
