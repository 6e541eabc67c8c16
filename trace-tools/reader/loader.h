/* What loading a node file and loading a merged file have in common. */
#ifndef READER_LOADER_H
#define READER_LOADER_H

#include "blocks.h"
#include "model.h"

#define SHORTEST_NODE_HEAD offsetof(struct instr_node_head, mode)

/* Of a block whose body changes, and so is read later. */
struct place {
    int fd;
    uint64_t offset;
    size_t size;
};

/* One node while it is being loaded. */
struct section {
    struct node *node;
    GHashTable *threads; /* by number */
};

struct section *section_new(Trace *trace, const char *path);
void section_free(void *section);
struct thread *section_thread(struct section *section, uint32_t number);

/* Each takes in the scanner's present block, or rejects it. */
void load_node_block(Scanner *scanner, const struct instr_block *block, struct node *node);
/* `functions` gets the trace's function for each id. `seen` counts names within one node. */
void load_names(Scanner *scanner, BlockReader *reader, GArray *functions, GHashTable *seen);

bool section_add_events(struct section *section, const struct instr_block *block, uint64_t offset);

/* Adds a node with nothing but who it is, how it stands and whether it runs. NULL for other files.
 */
struct node *load_node_identity(Trace *trace, const char *path);
/* The same for all of a run's. */
Trace *run_identities(const char *folder);
/* False unless its buffer file is there, and is its own. */
bool node_open_buffers(Scanner *buffers, Trace *trace, const struct node *node);

/* Each adds the file's nodes to the scanner's trace. */
bool load_node_file(Scanner *scanner, GError **error);
bool load_merged_file(Scanner *scanner, GError **error);

#endif
