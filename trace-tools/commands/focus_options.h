/* The options, shared by every command that reads a trace, that choose a part of it. */
#ifndef COMMANDS_FOCUS_OPTIONS_H
#define COMMANDS_FOCUS_OPTIONS_H

#include "reader/trace.h"

extern const GOptionEntry focus_options[];

/* Sets the trace's focus, and takes the other nodes and threads out of it. */
bool focus_apply(Trace *trace, GError **error);

/* A C++ function may be named without its parameters, and without its template's arguments. */
bool function_matches(const GPtrArray *globs, const char *name);

#endif
