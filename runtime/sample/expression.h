/* The DWARF expressions that describe signal frames, linkage stubs and realigned stacks. */
#ifndef RUNTIME_SAMPLE_EXPRESSION_H
#define RUNTIME_SAMPLE_EXPRESSION_H

#include "dwarf_bytes.h"
#include "machine.h"

/* `bytes` starts with its length. `value` is the first on its stack, and then its result. */
bool expression_evaluate(struct dwarf_bytes bytes, const struct registers *registers,
                         struct peeker *peeker, uint64_t *value);

#endif
