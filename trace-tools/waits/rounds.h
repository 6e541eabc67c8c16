/*
 * The sightings of the whole trace, whatever the focus. All threads are read side by side, a
 * stretch of time in each round, so that the two ends of a message come soon after one another.
 * Every member of a team gets all of them, and in the same order.
 */
#ifndef WAITS_ROUNDS_H
#define WAITS_ROUNDS_H

#include "sighting.h"

/* One node's sightings in one round, in the order of their stays' ends. They may be changed. */
typedef void sighting_consumer(void *context, struct sighting *sightings, size_t count);

void rounds_read(Trace *trace, uint32_t groups, CallPaths *paths, sighting_consumer *consume,
                 void *context);

/* Only each thread's first and last few on messages, for which it reads at most two blocks. */
void rounds_sample(Trace *trace, sighting_consumer *consume, void *context);

#endif
