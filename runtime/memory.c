#include "memory.h"

#include "sys.h"

#include <string.h>
#include <sys/mman.h>

enum {
    PIECE_ALIGNMENT = 128, /* keeps two threads' pieces off one cache line */
    SMALLEST_MAPPING = 64 << 10,
    LARGEST_STEP = 16 << 20,
};

void *memory_map(size_t size)
{
    long address = sys(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address < 0)
        return NULL;
    /* Most of what we map is never touched, and a huge page would make it all resident. */
    if (size >= 2 << 20)
        sys(SYS_madvise, address, size, MADV_NOHUGEPAGE);
    return (void *)address;
}

void *memory_map_wiped_on_fork(size_t size)
{
    void *memory = memory_map(size);
    if (memory)
        sys(SYS_madvise, memory, size, MADV_WIPEONFORK);
    return memory;
}

void *pool_take(struct pool *pool, size_t size)
{
    size = (size + PIECE_ALIGNMENT - 1) & ~(size_t)(PIECE_ALIGNMENT - 1);
    if (size > pool->left) {
        size_t step = pool->mapped < LARGEST_STEP ? pool->mapped + SMALLEST_MAPPING : LARGEST_STEP;
        size_t mapping_size = step > size ? step : size;
        char *mapping = pool->map(mapping_size);
        if (!mapping)
            return NULL;
        pool->next = mapping;
        pool->left = mapping_size;
        pool->mapped += mapping_size;
    }
    pool->left -= size;
    pool->next += size;
    return pool->next - size;
}

bool id_array_reserve(struct id_array *array, size_t capacity)
{
    if (capacity <= array->capacity)
        return true;
    uint32_t *ids = memory_map(2 * capacity * sizeof *ids);
    if (!ids)
        return false;
    if (array->capacity)
        memcpy(ids, array->ids, array->capacity * sizeof *ids);
    /* In this order, so that a fork in another thread finds a usable array at every step. */
    __atomic_store_n(&array->ids, ids, __ATOMIC_RELEASE);
    __atomic_store_n(&array->capacity, 2 * capacity, __ATOMIC_RELEASE);
    return true;
}

void *memory_resize(void *memory, size_t size, size_t new_size)
{
    if (!memory)
        return memory_map(new_size);
    long address = sys(SYS_mremap, memory, size, new_size, MREMAP_MAYMOVE);
    return address < 0 ? NULL : (void *)address;
}
