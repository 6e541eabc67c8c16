/*
 * Gives each function an id on its first call, and writes its name before any event uses that id.
 * The names are copied, because a forked child has to write them again and their library may have
 * been unloaded by then. Signals must be blocked.
 */
#ifndef RUNTIME_NAMES_H
#define RUNTIME_NAMES_H

#include <stdint.h>

/* Returns the id that is now in `site`, or 0 if the recording has stopped. */
uint32_t names_define(unsigned *site, const char *where, const char *signature);

void names_after_fork(void);
/* Writes the names that came from the parent, if that is still to be done. */
void names_write_inherited(void);

#endif
