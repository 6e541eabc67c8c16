/* The page as one file that holds its answers, for those who have neither Instr nor the trace. */
#ifndef VIEW_STANDALONE_H
#define VIEW_STANDALONE_H

#include "viewer.h"

/* As detailed as fits in `most_bytes`. `dropped` gets a sentence for each thing that did not. */
GString *standalone_page(Viewer *viewer, uint64_t most_bytes, GPtrArray *dropped, GError **error);

#endif
