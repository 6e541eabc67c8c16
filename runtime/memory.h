/* Zeroed memory from the kernel, since malloc may be the program's. NULL when there is none. */
#ifndef RUNTIME_MEMORY_H
#define RUNTIME_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *memory_map(size_t size);
/* Memory that a forked child finds zeroed, however it was forked. */
void *memory_map_wiped_on_fork(size_t size);

/* Keeps the content, and may move it. `memory` may be NULL, and stays as it is on failure. */
void *memory_resize(void *memory, size_t size, size_t new_size);

/* Hands out pieces that are never freed, from few mappings: the kernel limits their number. */
struct pool {
    void *(*map)(size_t size);
    char *next;
    size_t left;
    size_t mapped;
};

void *pool_take(struct pool *pool, size_t size);

/* An array of ids that can grow. It leaves its old memory be, for a probe that was interrupted. */
struct id_array {
    uint32_t *ids;
    size_t capacity;
};

bool id_array_reserve(struct id_array *array, size_t capacity);

#endif
