/* Names an address in the data of a module that a node has named. Any thread may call it. */
#ifndef SYMBOLS_VARIABLES_H
#define SYMBOLS_VARIABLES_H

#include "reader/trace.h"

/* "lock" or "pool+40", or NULL if no symbol is known to hold the address. Free it. */
char *variable_at(const Trace *trace, const struct node *node, uint64_t address);

#endif
