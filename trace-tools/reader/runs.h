/* Runs as folders. */
#ifndef READER_RUNS_H
#define READER_RUNS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* $INSTR_DIR, or its default. */
const char *default_runs_folder(void);

bool is_node_file_name(const char *name);
/* The paths of a folder's node files, by number. NULL if the folder cannot be read. */
GPtrArray *run_node_files(const char *folder, GError **error);
/* The number in such a path. */
uint64_t node_file_number(const char *path);
/* Where `instr ctl` keeps that node's filter. */
char *node_filter_path(const char *node_path);

struct run {
    char *path;
    uint64_t start_ns; /* by the wall clock */
    uint64_t nodes;
    uint64_t bytes;
};

/* The runs (struct run) in a folder of runs, the newest first. NULL if it is no such folder. */
GArray *runs_in(const char *folder, GError **error);
/* If `path` is a folder of runs, the one that began last. Otherwise NULL. */
char *newest_run(const char *path);

#endif
