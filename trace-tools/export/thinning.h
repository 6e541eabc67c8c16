/*
 * Chooses what a timeline keeps under --max-events: the longest calls, flushes and spans, at two
 * events each, and an even sample of each kind of instant and counter. A kept call's callers are
 * kept too. Memory grows with the limit, not with the trace.
 */
#ifndef EXPORT_THINNING_H
#define EXPORT_THINNING_H

#include "exporters.h"
#include "notes/fact.h"

typedef struct thinning Thinning;

/* Reads the whole trace, and adds a remark on what is left out. NULL if that is nothing. */
Thinning *thinning_new(struct conversion *conversion, bool only_calls);
void thinning_free(Thinning *thinning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thinning, thinning_free)

/* To be asked of every event and fact, thread after thread. A flush that is left out is kept as
 * EVENT_SETUP, which is the tracer's work that no timeline draws. */
bool thinning_keeps(Thinning *thinning, struct event *event);
bool thinning_keeps_fact(Thinning *thinning, const struct fact *fact);

#endif
