/* Which function of one trace is which of another, though lines and folders have moved. */
#ifndef ANALYSIS_PAIRING_H
#define ANALYSIS_PAIRING_H

#include "reader/trace.h"

#define UNPAIRED UINT32_MAX

/* For each function of `first`, its number in `second`, or UNPAIRED. To be freed. */
uint32_t *pair_functions(const Trace *first, const Trace *second);

#endif
