/* Runs as folders. */
#ifndef READER_RUNS_H
#define READER_RUNS_H

#include <glib.h>
#include <stdint.h>

/* The paths of a folder's node files, by number. NULL if the folder cannot be read. */
GPtrArray *run_node_files(const char *folder, GError **error);
/* The number in such a path. */
uint64_t node_file_number(const char *path);

/* If `path` is a folder of runs, the one that began last. Otherwise NULL. */
char *newest_run(const char *path);

#endif
