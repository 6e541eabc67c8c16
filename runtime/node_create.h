/* Making a node's files: a number of its own in the run, a header, and who the process is. */
#ifndef RUNTIME_NODE_CREATE_H
#define RUNTIME_NODE_CREATE_H

#include "file.h"
#include "instr_format.h"

/* Notes the command line, which the program may overwrite later. */
void node_note_command(char **argv);

/*
 * Creates the node file, and a buffer file on this host if the node file is not safe to map.
 * The node file appears whole or not at all. `head` gets the node's number.
 * Returns 0 or -errno; either way trace->path names the file or folder concerned.
 */
int node_create(struct instr_node_head *head, struct file *trace, struct file *buffers);

#endif
