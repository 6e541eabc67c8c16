/*
 * Sizes are kept in a shadow of the address space, one byte for every eight, so that any allocator
 * will do and threads share nothing. A block's first cell holds 1 + its size, or else LARGE, and
 * then the size is in the next eight, which are that block's too.
 */
#include "heap.h"

#include "memory.h"
#include "watch.h"

enum {
    ADDRESS_BITS = 48,
    REGION_BITS = 27,
    REGIONS = 1 << (ADDRESS_BITS - REGION_BITS),
    BYTES_PER_CELL = 8,
    SHADOW_SIZE = (1 << REGION_BITS) / BYTES_PER_CELL + sizeof(uint64_t),
    LARGE = UINT8_MAX,
};

static uint8_t **shadows;
static _Alignas(128) struct {
    uint64_t in_use, peak, noted;
} bytes;

bool heap_start(void)
{
    shadows = memory_map(REGIONS * sizeof *shadows);
    return shadows;
}

void heap_after_fork(void)
{
    bytes.peak = bytes.noted = 0;
}

static uint8_t **shadow_of(const void *block)
{
    return &shadows[((uintptr_t)block >> REGION_BITS) % REGIONS];
}

static uint8_t *cell_of(const void *block)
{
    uint8_t *shadow = __atomic_load_n(shadow_of(block), __ATOMIC_ACQUIRE);
    return shadow ? shadow + (uintptr_t)block % (1 << REGION_BITS) / BYTES_PER_CELL : NULL;
}

__attribute__((noinline)) static uint8_t *make_cell(const void *block)
{
    uint8_t *shadow = memory_map(SHADOW_SIZE);
    if (shadow && !__atomic_compare_exchange_n(shadow_of(block), &(uint8_t *){NULL}, shadow, false,
                                               __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        sys(SYS_munmap, shadow, SHADOW_SIZE);
    return cell_of(block);
}

bool heap_remember(const void *block, size_t size)
{
    uint8_t *cell = cell_of(block);
    if (unlikely(!cell) && !(cell = make_cell(block)))
        return false;
    *cell = size < LARGE - 1 ? (uint8_t)(size + 1) : LARGE;
    if (*cell == LARGE)
        *(instr_u64 *)(cell + 1) = size;
    return true;
}

size_t heap_forget(const void *block)
{
    uint8_t *cell = cell_of(block);
    if (!cell || !*cell)
        return 0;
    size_t size = *cell - 1U;
    if (*cell == LARGE) {
        size = *(instr_u64 *)(cell + 1);
        *(instr_u64 *)(cell + 1) = 0;
    }
    *cell = 0;
    return size;
}

static void note_size(uint64_t in_use)
{
    __atomic_store_n(&bytes.noted, in_use, __ATOMIC_RELAXED);
    WATCH_RECORD(INSTR_NOTE_HEAP, in_use);
}

void heap_change(size_t added, size_t removed)
{
    uint64_t in_use = __atomic_add_fetch(&bytes.in_use, added - removed, __ATOMIC_RELAXED);
    uint64_t noted = __atomic_load_n(&bytes.noted, __ATOMIC_RELAXED);
    /* A race can only lower the peak, which costs a note more. */
    if (in_use > __atomic_load_n(&bytes.peak, __ATOMIC_RELAXED))
        __atomic_store_n(&bytes.peak, in_use, __ATOMIC_RELAXED);
    else if ((in_use > noted ? in_use - noted : noted - in_use) <= noted / INSTR_HEAP_RESOLUTION)
        return;
    note_size(in_use);
}

void heap_note_size(void)
{
    uint64_t in_use = __atomic_load_n(&bytes.in_use, __ATOMIC_RELAXED);
    if (in_use != __atomic_load_n(&bytes.noted, __ATOMIC_RELAXED))
        note_size(in_use);
}
