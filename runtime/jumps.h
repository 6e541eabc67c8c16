#ifndef RUNTIME_JUMPS_H
#define RUNTIME_JUMPS_H

#include "sys.h"

/* The number of the stack that this thread runs on: its own, or a fiber's. */
extern THREAD_LOCAL uint32_t current_stack;

#endif
