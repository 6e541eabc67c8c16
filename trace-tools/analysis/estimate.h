/* Turns the stand-ins of a run under a budget into estimates for the calls that were only counted.
 */
#ifndef ANALYSIS_ESTIMATE_H
#define ANALYSIS_ESTIMATE_H

#include "path_table.h"

/*
 * Returns paths that have no roles. With `is_whole`, each function's calls add up to its count.
 * Time only moves between paths, so its sum stays what was measured. `table` is used up.
 */
GArray *estimate_paths(const Trace *trace, PathTable *table, bool is_whole);

#endif
