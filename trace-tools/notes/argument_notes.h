/* The parts of an argument's note. See instr_arguments.h. */
#ifndef NOTES_ARGUMENT_NOTES_H
#define NOTES_ARGUMENT_NOTES_H

#include "fact.h"

struct argument {
    uint32_t parameter;   /* its label, among the trace's functions */
    uint32_t enumeration; /* the same, or FUNCTION_UNKNOWN */
    uint64_t element;     /* of a pack, from 1; otherwise 0 */
    struct bytes value;   /* the same bytes for the same value, in any node */
};

/* False if the note makes no sense. */
bool argument_read(const struct node *node, const struct event *note, struct argument *argument);

#endif
