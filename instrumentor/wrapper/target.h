/* Whether a command builds for the system that our runtime was built for. */
#ifndef INSTRUMENTOR_TARGET_H
#define INSTRUMENTOR_TARGET_H

#include "common/dialect.h"
#include "wrapper/command.h"

#define FOREIGN_TARGET "Instr has no runtime for this target"

/* Judges by flags, the compiler's name and the first object, since a link must start no process. */
bool target_of_command_is_ours(const Command *command);

bool target_of_dialect_is_ours(const Dialect *dialect);

#endif
