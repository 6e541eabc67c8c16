/* A call stack as one cell of a table. */
#ifndef COMMANDS_STACK_TEXT_H
#define COMMANDS_STACK_TEXT_H

#include "command.h"

/*
 * `stack` has functions (uint32_t), outermost first. Programs get them as a path of `tree`. People
 * get recursion counted, and the middle of a very deep stack left out. To be freed.
 */
char *stack_text(const Trace *trace, const GArray *stack);

#endif
