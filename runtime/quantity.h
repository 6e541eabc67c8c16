/* The values of settings, as people write them. */
#ifndef RUNTIME_QUANTITY_H
#define RUNTIME_QUANTITY_H

#include "instr_quantity.h"

/* Copies the next item of a list that has commas or blanks between them. False at its end. */
bool list_next(const char **list, char *item, size_t size);

#endif
