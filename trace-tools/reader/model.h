/* Building a trace, for the code that loads one. */
#ifndef READER_MODEL_H
#define READER_MODEL_H

#include "trace.h"

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

Trace *trace_new(const char *path);

/* The number of the function with this name and place, which is added if it is new. */
uint32_t trace_intern_function(Trace *trace, enum instr_name_kind kind, const char *name,
                               const char *file, uint32_t line);

struct node *trace_add_node(Trace *trace, const char *path);
struct thread *node_add_thread(struct node *node, uint32_t number);
/* Appends a block, unless the thread has its events already. */
void thread_add_block(struct thread *thread, const struct block_ref *block);
/* The same for blocks in any order, which may also belong before those that it has. */
void thread_insert_blocks(struct thread *thread, const struct block_ref *blocks, size_t count);
void thread_set_name(struct thread *thread, const char name[INSTR_THREAD_NAME_SIZE]);
/* The ring position up to which the thread has blocks. */
uint64_t thread_position(const struct thread *thread);

/* Orders the nodes and threads, and puts them on one clock. */
void trace_settle(Trace *trace);
/* Sets the other nodes and threads of a settled trace aside. False if none is left. */
bool trace_keep(Trace *trace, bool (*keeps_node)(const struct node *),
                bool (*keeps_thread)(const struct thread *));

#endif
