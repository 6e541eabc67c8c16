/* Which ranks of a parallel job a trace lacks. */
#ifndef READER_RANKS_H
#define READER_RANKS_H

#include "trace.h"

/* Whether the node is of a job, whose numbers may have gaps on any one host. */
bool node_is_of_job(const struct node *node);

/*
 * Adds a problem for each job that lacks nodes. A job's parts may come from several folders and
 * merged files, so what those files say of it is replaced. Unless `expects_all`, only that is done.
 */
void note_missing_ranks(Trace *trace, bool expects_all);

/* Appends ascending numbers (uint32_t) as "0-3, 7", and after a few such runs how many remain. */
void append_ranges(GString *text, const GArray *numbers);

#endif
