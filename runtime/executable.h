/* What can be told of a program before it is run. Safe in a vfork child. */
#ifndef RUNTIME_EXECUTABLE_H
#define RUNTIME_EXECUTABLE_H

#include <stdbool.h>

/* Whether it is this program again, or is linked with the shared runtime. */
bool executable_is_traced(int fd);
/* The same by name; with `search`, a name without a slash is looked up in PATH. */
bool executable_at_is_traced(const char *name, bool search);

#endif
