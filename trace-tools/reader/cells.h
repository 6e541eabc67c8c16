/* The event blocks in the cells of a flight recorder. */
#ifndef READER_CELLS_H
#define READER_CELLS_H

#include "loader.h"

/*
 * Adds those of the cells at these places (struct place) to their threads. A node that is running
 * writes over them, so they are copied if they are few, and only up to `until_ns` of its own time.
 */
void cells_load(Scanner *scanner, struct section *section, const GArray *cells, uint64_t until_ns);

#endif
