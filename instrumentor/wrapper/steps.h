/* The command line of each step, built from the user's by the roles of its flags. */
#ifndef INSTRUMENTOR_STEPS_H
#define INSTRUMENTOR_STEPS_H

#include "wrapper/link.h"
#include "wrapper/process.h"
#include "wrapper/unit.h"

/* The user's command, with only the runtime added. */
Invocation step_plain(const Command *command, Runtime runtime);

/* Prints the predefined macros, and on standard error the system header folders. */
Invocation step_identify(const Command *command, const char *empty_file, const char *language);

/* Compiles the untouched source for its diagnostics and dependencies. The object goes aside. */
Invocation step_diagnose(const Command *command, const Unit *unit);

/* Prints the preprocessed source. */
Invocation step_preprocess(const Command *command, const Unit *unit, bool write_dependencies);

/* Has gcc print every header, also those that its precompiled header was made from. */
Invocation step_list_headers(const Command *command, const Unit *unit);

Invocation step_rewrite(const Command *command, const Unit *unit);

/* Compiles the rewritten text only to learn whether it can be. */
Invocation step_try(const Command *command, const Unit *unit);

/*
 * Makes the real outputs from `units`, each rewritten or not, and leaves out the command's other
 * sources. `is_diagnosed` says that step_diagnose speaks for them.
 */
Invocation step_produce(const Command *command, const GPtrArray *units, Runtime runtime,
                        bool is_diagnosed);

#endif
