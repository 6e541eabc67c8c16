/* Finding the running nodes that `top` and `ctl` are pointed at. */
#ifndef LIVE_TARGET_H
#define LIVE_TARGET_H

#include "reader/trace.h"

typedef struct target {
    char *run;  /* a folder, or a node file */
    char *file; /* the node file of the process that was named, or NULL for the whole run */
} Target;

/*
 * `word` is a process id, a run, a node file, or a folder of runs; NULL stands for $INSTR_DIR.
 * A process that is not traced itself, such as a shell or mpirun, stands for its children's run.
 */
Target *target_find(const char *word, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Those that run on this host, with nothing loaded but who they are. It is an error if none does.
 */
Trace *target_nodes(const Target *target, bool whole_run, GError **error);

/* Whether the process with the node's id is that node, and not another by now. */
bool node_has_its_process(const struct node *node);
bool thread_is_asleep(const struct thread *thread);

#endif
