#ifndef EXPORT_MERGED_H
#define EXPORT_MERGED_H

#include "output/output.h"
#include "reader/trace.h"

/* Writes the trace as one indexed, compressed file, with the problems that it has. */
void export_merged(Trace *trace, Output *output);

#endif
