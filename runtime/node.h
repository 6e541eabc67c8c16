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

struct file;

/* In the mapped header, once there is one. */
extern struct instr_status *volatile node_status __attribute__((visibility("hidden")));

/* Both note when the process began. The file waits for node_open. */
void node_start(bool paused);
void node_after_fork(void);
bool node_starts_paused(void);

/* Whether events are wanted: the runtime has started, and nothing has failed. */
bool node_is_recording(void);
/* Whether this very process has a file. A vfork child shares our memory, but has none. */
bool node_is_ours(void);
bool node_was_started_here(void);
/* Whether the buffer file is gone, so that each event must go to the node file at once. */
bool node_writes_through(void);
/* False once it is gone: what is stored in a mapping then reaches no file. */
bool node_has_its_mappings(void);

/* These return false or NULL if the recording has stopped. */
bool node_open(void);
bool node_append(const void *blocks, size_t size);

/* A block whose body changes in place. */
struct node_area {
    enum instr_block_kind kind;
    const void *head; /* 8 bytes, or NULL */
    size_t size;
    const void *opening; /* what the body starts with, at most a ring's head; the rest is zeros */
    size_t opening_size;
};

/* Returns its body, which a forked child does not get. */
void *node_add_mapped(const struct node_area *area);
/* Puts a page of the file, all zeros, in the place of this one. */
bool node_add_gates(uint32_t owner, void *page);
/* A cell is written and not mapped. `offset` gets its body's. */
bool node_add_cell(size_t size, uint64_t *offset);
bool node_overwrite(const void *data, size_t size, uint64_t offset);

/* For its path, its size and its disk. */
const struct file *node_file(void);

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
