/* The declarations that probes need, which go in front of the unit. See instr_probe.h. */
#ifndef INSTRUMENTOR_PRELUDE_H
#define INSTRUMENTOR_PRELUDE_H

#include "rewriter/text.h"

#define PRELUDE_UNNEEDED G_MAXUINT

/* Plans the insertion, with room for that many sites. The text starts with a marker. */
void prelude_plan(const Text *text, guint sites, GArray *edits);

/* What to put before the name of a runtime function to call it without the PLT. */
const char *prelude_call_prefix(const Dialect *dialect);

#endif
