/* `instr-mpi`: the ranks of an MPI job as a team of readers. See reader/team.h. */
#ifndef COMMANDS_MPI_TEAM_H
#define COMMANDS_MPI_TEAM_H

#include <glib.h>
#include <stdbool.h>

/* Joins the job, and silences every rank but the first. It is left again at exit. */
bool mpi_team_join(GError **error);

#endif
