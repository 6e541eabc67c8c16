/* The formats of `instr convert`. */
#ifndef EXPORT_EXPORTERS_H
#define EXPORT_EXPORTERS_H

#include "output/output.h"
#include "reader/trace.h"

void export_perfetto(Trace *trace, Output *output);
void export_chrome(Trace *trace, Output *output);

#endif
