#ifndef IMPORT_TRACE_OPEN_H
#define IMPORT_TRACE_OPEN_H

#include "reader/trace.h"

/*
 * Opens the runs, node files and merged files in `paths` as one trace. What is sound in a damaged
 * trace is used, and the rest is named in `problems`; it is an error only if nothing can be read.
 */
Trace *trace_open(const char *const *paths, GError **error);

#endif
