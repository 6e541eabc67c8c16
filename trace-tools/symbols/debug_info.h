/* Lines and inlined calls, from a binary's DWARF. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "frame.h"

#include <glib.h>
#include <libelf.h>

typedef struct debug_info DebugInfo;

/* NULL if the file has none. */
DebugInfo *debug_info_new(Elf *elf);

/*
 * `frames` holds the native_frame of the function around an address. This adds the calls that are
 * inlined there, outermost first, and gives each frame its line.
 */
void debug_info_refine(DebugInfo *info, GArray *frames);

#endif
