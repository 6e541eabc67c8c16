/* malloc and its kin. */
#include "heap.h"
#include "hooks.h"
#include "message.h"
#include "objects.h"
#include "watch.h"

static void *allocated(void *block, size_t size, size_t replaced_size)
{
    if (block) {
        uint8_t bytes[INSTR_MAX_VARINT];
        note_attach(INSTR_NOTE_ALLOCATION, bytes, (size_t)(instr_put_varint(bytes, size) - bytes));
        heap_change(heap_remember(block, size) ? size : 0, replaced_size);
    }
    return block;
}

static void freeing(const void *block)
{
    size_t size = heap_forget(block);
    if (size)
        heap_change(0, size);
}

HOOK(void *, malloc, (size_t size))
{
    return allocated(NEXT(malloc)(size), size, 0);
}

HOOK(void *, calloc, (size_t count, size_t size))
{
    return allocated(NEXT(calloc)(count, size), count * size, 0);
}

HOOK(void *, realloc, (void *old, size_t size))
{
    size_t old_size = heap_forget(old);
    void *block = NEXT(realloc)(old, size);
    if (!block && old_size && size)
        heap_remember(old, old_size);
    else if (!block && old_size)
        heap_change(0, old_size);
    return allocated(block, size, old_size);
}

HOOK(void, free, (void *block))
{
    freeing(block);
    NEXT(free)(block);
}

HOOK_IF_LINKED(int, posix_memalign, __posix_memalign, (void **block, size_t alignment, size_t size))
{
    int error = NEXT(posix_memalign)(block, alignment, size);
    if (!error)
        allocated(*block, size, 0);
    return error;
}

#define ALLOCATING_HOOK(name, in_libc, parameters, ...)     \
    HOOK_IF_LINKED(void *, name, in_libc, parameters)       \
    {                                                       \
        return allocated(NEXT(name)(__VA_ARGS__), size, 0); \
    }

ALLOCATING_HOOK(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), alignment, size)
ALLOCATING_HOOK(memalign, __libc_memalign, (size_t alignment, size_t size), alignment, size)
ALLOCATING_HOOK(valloc, __libc_valloc, (size_t size), size)
ALLOCATING_HOOK(pvalloc, __libc_pvalloc, (size_t size), size)

#ifdef INSTR_STATIC

extern void __libc_malloc(void) __attribute__((weak));

/* Calls within one object file escape --wrap, so only libc's own can be counted right. */
static bool can_see_allocator(void)
{
    if (hook_malloc.next != __libc_malloc)
        message("INSTR_EVENTS=memory cannot see the allocator that is linked into this program");
    return hook_malloc.next == __libc_malloc;
}

static void watch_operators(void)
{
}

#else

static bool can_see_allocator(void)
{
    return hook_malloc.next && hook_free.next;
}

/* Every form of new and delete takes at most two more words. */
/* clang-format off */
#define NEW_OPERATORS(X) \
    X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
    X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define DELETE_OPERATORS(X) \
    X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
    X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) \
    X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
/* clang-format on */
#define NEW_HOOK(name) \
    ALLOCATING_HOOK(name, , (size_t size, size_t second, size_t third), size, second, third)
#define DELETE_HOOK(name)                                        \
    HOOK(void, name, (void *block, size_t second, size_t third)) \
    {                                                            \
        freeing(block);                                          \
        NEXT(name)(block, second, third);                        \
    }

NEW_OPERATORS(NEW_HOOK)
DELETE_OPERATORS(DELETE_HOOK)

/* The C++ library's call malloc. Those of jemalloc, tcmalloc or a sanitizer go round it. */
static void watch_operators(void)
{
    static struct hook *const hooks[] = {NEW_OPERATORS(HOOK_ADDRESS)
                                             DELETE_OPERATORS(HOOK_ADDRESS)};
    static struct hook_set set = {NULL, hooks, COUNT_OF(hooks), NULL};
    Object allocator;
    if (!object_holding(hook_malloc.next, &allocator) || !object_function(&allocator, "_Znwm"))
        return;
    hooks_find(&set);
    for (size_t i = 0; i < set.count; i++)
        if (!object_segment(&allocator, hooks[i]->next))
            hooks[i]->next = NULL;
    hooks_install(&set);
}

#endif

void allocations_start(void)
{
    static struct hook *const hooks[] = {INSTR_WATCHED_MEMORY(HOOK_ADDRESS)
                                             INSTR_WATCHED_IF_LINKED(HOOK_ADDRESS)};
    static struct hook_set set = {"memory", hooks, COUNT_OF(hooks), NULL};
    hooks_find(&set);
    if (!can_see_allocator())
        return;
    if (!heap_start())
        return message("ignoring INSTR_EVENTS=memory: out of memory");
    hooks_install(&set);
    watch_operators();
}
