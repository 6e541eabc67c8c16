/* Goes through one thread again, whatever the focus, to learn where it was at certain times. */
#ifndef WAITS_RETRACE_H
#define WAITS_RETRACE_H

#include "call_paths.h"

typedef struct retrace Retrace;

Retrace *retrace_new(Trace *trace, const struct thread *thread, CallPaths *paths);
void retrace_free(Retrace *retrace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Retrace, retrace_free)

/*
 * The key of the path from `time_ns` until `*until_ns`, which is later. Times must not go back, and
 * blocks between them are skipped. With `before_exits`, a call that ends just then still counts.
 */
uint64_t retrace_path(Retrace *retrace, uint64_t time_ns, bool before_exits, uint64_t *until_ns);

#endif
