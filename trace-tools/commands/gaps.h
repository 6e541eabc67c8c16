/* What `messages` and `waits` share: --top, and the footer on what their answer lacks. */
#ifndef COMMANDS_GAPS_H
#define COMMANDS_GAPS_H

#include "command.h"

/* It sets chosen_top. */
extern const GOptionEntry top_option[];

/* For people below the table, and for programs on the standard error stream. */
void write_gaps(Output *output, const Trace *trace, uint64_t rows_left_out, const GPtrArray *gaps);

#endif
