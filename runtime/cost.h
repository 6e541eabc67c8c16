/* Measures what the probe costs here and now, by rehearsing it on a ring that nothing reads. */
#ifndef RUNTIME_COST_H
#define RUNTIME_COST_H

#include "buffer.h"

/* In a section. It measures at first, and then now and then, and updates the node's status. */
void cost_measure(const struct buffer *buffer, size_t more_events);
/* How busy the process has kept the cores. The call above does it too; this is for the end. */
void cost_measure_load(void);
void cost_after_fork(void);

#endif
