/*
 * Which run this process belongs to. The first process chooses an id and a folder's name and puts
 * them in the environment, where exec'd images find them; the ranks of a job each derive the same
 * ones from its key. No file is made before an event needs it.
 */
#ifndef RUNTIME_RUN_H
#define RUNTIME_RUN_H

#include "job.h"
#include "text.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define RUN_VARIABLE "INSTR_RUN"

struct run {
    uint64_t id;
    char folder[PATH_MAX]; /* absolute */
    uint32_t last_node;    /* of this process, or else of its nearest traced ancestor */
    bool owns_folder; /* known for certain, once this process or one that it forked from has a node
                       */
    int founder_pid;  /* 0 if the run was joined */
    char *environment_entry;
    struct job job;
};

extern struct run run;

/* Joins the run that the environment names, or else starts one. */
void run_start(char **argv);

/* Records that this process is node `number`, for its children. */
void run_set_node(uint32_t number);

/* Whether an image with this environment would join the run but have no right to its folder. */
bool run_shuts_out(char *const *environment);

/* Makes the run's folder if need be. Returns 0 or -errno. */
int run_make_folder(void);

/* Moves on to the next name for the folder, because another run has this one. Every process of
 * the run tries the same names in the same order. */
void run_rename_folder(void);

void run_add_node_path(struct text *path, uint32_t number);

#endif
