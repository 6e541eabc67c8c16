/* The declarations that probes need, which go in front of the unit. See instr_probe.h. */
#ifndef INSTRUMENTOR_PRELUDE_H
#define INSTRUMENTOR_PRELUDE_H

#include "rewriter/text.h"

/* How probes are written for this compiler and these flags. */
typedef struct {
    const char *call;      /* with "enter" or the like, calls the runtime without the PLT */
    bool inlines_cleanup;  /* otherwise it is a function that gdb and gcov cannot see */
    bool hides_probe_line; /* so that breakpoints and steps land where they would untraced */
} ProbeStyle;

/* `flags` are the user's code generation flags. */
ProbeStyle probe_style(const Dialect *dialect, const GPtrArray *flags);

/* Appends the declaration of the runtime's __instr_NAME. */
void prelude_declare(const Dialect *dialect, const char *result, const char *name,
                     const char *parameters, GString *out);

/* Each plans an insertion after the line markers with which the text starts. */
void prelude_plan_declarations(const Text *text, ProbeStyle style, guint sites, const char *more,
                               GArray *edits);
void prelude_plan_undefines(const Text *text, GArray *edits);

#endif
