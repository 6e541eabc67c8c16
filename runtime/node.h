/*
 * This process's trace file. Blocks are appended under one lock and then committed by one store
 * into the mapped header, so a kill can tear only the tail, which readers ignore.
 *
 * The first failure stops the recording for good: what was recorded stays an exact prefix.
 * Everything but the questions needs signals to be blocked.
 */
#ifndef RUNTIME_NODE_H
#define RUNTIME_NODE_H

#include "instr_ring.h"

/* Both note when the process began. The file waits for node_open. */
void node_start(void);
void node_after_fork(void);

/* Whether events are wanted: the runtime has started, and nothing has failed. */
bool node_is_recording(void);
/* Whether this very process has a file. A vfork child shares our memory, but has none. */
bool node_is_ours(void);
bool node_was_started_here(void);
/* Whether the buffer file is gone, so that each event must go to the node file at once. */
bool node_writes_through(void);

/* These return false or NULL if the recording has stopped. */
bool node_open(void);
bool node_append(const void *blocks, size_t size);
struct instr_ring *node_add_ring(size_t slots);

void node_stop(int error);
/* Changes the count in this node, or else in the nearest ancestor's. Returns what it was. */
unsigned node_count_missing_children(int change);
/* Pushes the file to the disk or the file server. */
void node_sync(void);

/* Call before flushing the threads, and node_close after it if you say so here. */
void node_set_end(enum instr_end end, unsigned code, uint32_t thread, bool will_close);
void node_close(void);

/* A mapping of a file that someone has truncated raises SIGBUS. The first provokes that while it
 * can still be caught, before signals are blocked. The others are for the handler. */
void node_check_mapping(void);
bool node_header_holds(const void *address);
bool node_give_up_if_truncated(void);

/* Our descriptors, in rising order, for a program that is closing or replacing descriptors. */
enum {
    NODE_DESCRIPTORS = 2
};
size_t node_descriptors(int fds[NODE_DESCRIPTORS]);
bool node_has_descriptor(int fd);
void node_move_descriptor(int fd);

#endif
