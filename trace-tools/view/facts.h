#ifndef VIEW_FACTS_H
#define VIEW_FACTS_H

#include "viewer.h"

/* Appends each fact of an event that is no call. */
void write_facts(GString *json, Trace *trace, const struct track *track, const struct event *event,
                 uint32_t depth);

/* Appends a list of the track's, at most `room`, which it lowers. False if there are more. */
bool write_facts_between(GString *json, const Summary *summary, const struct track *track,
                         uint64_t since_ns, uint64_t until_ns, size_t *room);

#endif
