/* The functions of a binary, as far as they can be told without debug information. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include "ranges.h"

#include <libelf.h>
#include <stdbool.h>

/* Adds a range for each function's or else each variable's symbol, whose value is its name. */
void symbol_table_add(GArray *ranges, Elf *elf, bool of_data);
/* Adds a range with no value for each function in the unwind index, which outlives stripping. */
void symbol_table_add_unnamed(GArray *ranges, Elf *elf);

/* The name as the source has it: demangled, with no version or mark of a clone. Free it. */
char *symbol_source_name(const char *symbol);

#endif
