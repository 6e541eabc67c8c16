/* The temporary folder of one command, and copying between its files and our streams. */
#ifndef INSTRUMENTOR_SCRATCH_H
#define INSTRUMENTOR_SCRATCH_H

#include "common/words.h"

/* Returns the path of a new private folder, or NULL. */
char *scratch_create(GError **error);
void scratch_remove(const char *folder);

/* Saves the rest of standard input. */
bool scratch_spool_input(const char *path, GError **error);

/* Copies a file to standard error. */
void scratch_replay(const char *log);

#endif
