/* Pieces of memory of one size, which are used again. */
#ifndef RUNTIME_MESSAGES_MPI_STOCK_H
#define RUNTIME_MESSAGES_MPI_STOCK_H

#include "memory.h"

struct stock {
    struct pool pool;
    void *spare;
};

#define EMPTY_STOCK                  \
    {                                \
        .pool = {.map = memory_map } \
    }

/* NULL if there is no memory. The piece is not cleared. */
static inline void *stock_take(struct stock *stock, size_t size)
{
    void **piece = stock->spare;
    if (!piece)
        return pool_take(&stock->pool, size);
    stock->spare = *piece;
    return piece;
}

static inline void stock_return(struct stock *stock, void *piece)
{
    *(void **)piece = stock->spare;
    stock->spare = piece;
}

#endif
