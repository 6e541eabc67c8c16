/* What a trace leaves out because it was asked to, in sentences. */
#ifndef ANALYSIS_REMARKS_H
#define ANALYSIS_REMARKS_H

#include "reader/trace.h"

/* Each sentence stands once, however many nodes it is true of. */
GPtrArray *trace_remarks(const Trace *trace);

#endif
