/* The parallel job that this process is a rank of, as its launcher tells it. */
#ifndef RUNTIME_JOB_H
#define RUNTIME_JOB_H

#include <stdbool.h>
#include <stdint.h>

struct job {
    uint64_t key;   /* the same in all ranks, and in no job that runs beside it; 0 for none */
    uint32_t rank;  /* a job of one rank counts as none */
    uint32_t ranks; /* 0 if the launcher does not say */
    bool is_guess;  /* a rank's child would find another key */
};

struct job job_find(void);

/* These are for the job that job_find has found. */
/* When the launcher started this rank, by the wall clock; perhaps a hundredth of a second early. */
uint64_t job_start_wall_ns(void);
/* A rank's standard error is a pipe to the launcher. Whether that one's is a terminal. */
bool job_shows_on_terminal(void);

#endif
