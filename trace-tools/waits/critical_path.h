/*
 * The chain of work that made the run as long as it was. From the last event it goes back along a
 * thread, and at each wait over to the thread that ended it. The focus chooses which of it is
 * shown.
 */
#ifndef WAITS_CRITICAL_PATH_H
#define WAITS_CRITICAL_PATH_H

#include "call_paths.h"
#include "keyed.h"

struct critical_row {
    struct key key;
    const struct thread *thread;
    const struct call_path *path;
    uint64_t self_ns;
};

/* The longest first. The array owns them. `gaps` gets sentences on what the answer lacks. */
GPtrArray *critical_path_add_up(Trace *trace, CallPaths *paths, GPtrArray *gaps);

#endif
