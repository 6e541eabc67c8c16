/* Where the rest of Instr is, relative to this program, so that the whole prefix can move. */
#ifndef INSTRUMENTOR_LAYOUT_H
#define INSTRUMENTOR_LAYOUT_H

#include <stdbool.h>

/* The absolute path of a file such as "lib/libinstr.so". The caller frees it. */
char *layout_path(const char *relative);

/* Whether this program is c++-instr. */
bool layout_is_cxx_wrapper(void);

#endif
