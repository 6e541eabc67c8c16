/* Packs what the trace's focus shows of a thread into blocks again, with its node's own ids. */
#ifndef EXPORT_EXCERPT_H
#define EXPORT_EXCERPT_H

#include "reader/blocks.h"

typedef void block_consumer(void *context, const struct instr_events_head *head, struct bytes body);

/* `ids` has the node's id for each of the trace's functions; see excerpt_fill_ids. */
void excerpt_thread(Trace *trace, const struct thread *thread, const uint32_t *ids,
                    block_consumer *consume, void *context);
void excerpt_fill_ids(const struct node *node, uint32_t *ids);

#endif
