/* One file that a command compiles, on its way from source to rewritten text. */
#ifndef INSTRUMENTOR_UNIT_H
#define INSTRUMENTOR_UNIT_H

#include "common/dialect.h"
#include "wrapper/command.h"

typedef struct {
    const Argument *input;
    const char *standard_input; /* the saved copy, if the command reads it */
    char *folder;               /* its workspace */
    Dialect *dialect;           /* NULL if there is nothing to rewrite */
    char *header_folder;        /* of a header that the command finds only in precompiled form */
    char *rewritten;            /* the path of the instrumented text, while there is a usable one */
    char *failure;              /* why it is compiled as it is */
} Unit;

Unit *unit_new(const Argument *input, const char *scratch, const char *standard_input);
void unit_free(Unit *unit);

/* The path of a file in the workspace. The caller frees it. */
char *unit_path(const Unit *unit, const char *name);
/* The input's base name with another extension. The caller frees it. */
char *unit_name_with(const Unit *unit, const char *extension);

/* Asks the compiler about the unit's dialect, unless `previous` has the same. */
void unit_identify(Unit *unit, const Command *command, const Unit *previous);
void unit_preprocess(Unit *unit, const Command *command, bool write_dependencies);
void unit_rewrite(Unit *unit, const Command *command);

/* Falls back to the plain source. The cause is the first error in the file `log`, if any. */
void unit_give_up(Unit *unit, const char *reason, const char *log);

#endif
