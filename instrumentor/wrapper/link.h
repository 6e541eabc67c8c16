/* Which runtime a link needs, and the flags that bring it in. */
#ifndef INSTRUMENTOR_LINK_H
#define INSTRUMENTOR_LINK_H

#include "wrapper/command.h"

typedef enum {
    RUNTIME_ABSENT,           /* no link, a partial one, or a foreign target */
    RUNTIME_SHARED,           /* a direct dependency, so that it stands in front of libc */
    RUNTIME_SHARED_IF_NEEDED, /* for a library that asks for no libc */
    RUNTIME_STATIC,
    RUNTIME_IDLE, /* probes that do nothing, for a program without libc or a feature probe */
} Runtime;

Runtime link_choose_runtime(const Command *command);

/* Appends the compiler driver's flags for the runtime. */
void link_add_runtime(const Command *command, Runtime runtime, GPtrArray *argv);

bool link_has_mpi(const Command *command);
/* Appends the flags for the library that stands in front of MPI, if needed. They must go first. */
void link_add_mpi(const Command *command, Runtime runtime, GPtrArray *argv);

/* The runtime must come before this argument. */
bool link_names_libc(const Argument *argument);

#endif
