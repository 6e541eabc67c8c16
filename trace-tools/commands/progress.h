/* A line on the terminal that says how far the reading has come, once it has taken a while. */
#ifndef COMMANDS_PROGRESS_H
#define COMMANDS_PROGRESS_H

#include "reader/trace.h"

typedef struct progress Progress;

/* NULL if the standard error stream is no terminal. */
Progress *progress_start(const Trace *trace);
/* Takes the line away. */
void progress_stop(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_stop)

#endif
