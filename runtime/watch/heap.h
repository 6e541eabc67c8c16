/* The size of each block that is in use, and their sum. These keep errno and take no lock. */
#ifndef RUNTIME_WATCH_HEAP_H
#define RUNTIME_WATCH_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* False if there is no memory. */
bool heap_start(void);
void heap_after_fork(void);

/* False if there is no memory to keep its size; it must then be left out of the sum. */
bool heap_remember(const void *block, size_t size);
/* Before the allocator can hand it out again. Returns its size, or 0 if it is not known. */
size_t heap_forget(const void *block);

void heap_change(size_t added, size_t removed);
/* Records the sum, unless the last note has it. */
void heap_note_size(void);

#endif
