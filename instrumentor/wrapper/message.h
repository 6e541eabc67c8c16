/* The wrapper's own messages, on standard error. */
#ifndef INSTRUMENTOR_MESSAGE_H
#define INSTRUMENTOR_MESSAGE_H

#include "common/options.h"

/* Returns the exit status of a failed command. */
int report_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A warning, or under --instr-strict an error. Returns whether the build may go on. */
bool report_shortfall(const Options *options, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
