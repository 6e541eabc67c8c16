/* The viewer reads blocks in many ways, and none of them leaves out calls. */
#ifndef VIEW_CUT_OUT_H
#define VIEW_CUT_OUT_H

#include "reader/trace.h"

/* A trace of its own, in a temporary file, with only what the focus keeps. */
Trace *trace_cut_out(Trace *whole, GError **error);

#endif
