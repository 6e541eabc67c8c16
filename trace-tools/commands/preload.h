/* Gets the runtime into a program that was never instrumented, so that it can be sampled. */
#ifndef COMMANDS_PRELOAD_H
#define COMMANDS_PRELOAD_H

#include <glib.h>
#include <stdbool.h>

/* Changes our environment if INSTR_SAMPLE asks for it. False if the program cannot be sampled. */
bool preload_for_sampling(const char *program, GError **error);

#endif
