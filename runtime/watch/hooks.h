/*
 * Standing in front of a function only when asked to. HOOK defines our version, and NEXT is the
 * one that the program would have called.
 *
 * The shared runtime rewrites the addresses that the loader has given each object, so a hook that
 * is not installed is in nobody's way. In a static program --wrap leads to one jump through
 * `entry`, which is what a call into a shared library costs too.
 */
#ifndef RUNTIME_WATCH_HOOKS_H
#define RUNTIME_WATCH_HOOKS_H

#include "instr_interposed.h"

#include <stdbool.h>
#include <stddef.h>

struct hook {
#ifdef INSTR_STATIC
    void *entry;
#endif
    void *next; /* NULL: it is left alone */
    void *replacement;
    const char *name;
};

struct hook_set {
    const char *class_name;
    struct hook *const *hooks;
    size_t count;
    const struct hook_set *earlier;
};

#define HOOK_ADDRESS(name) &hook_##name,
#define NEXT(name) ((__typeof__(watch_##name) *)hook_##name.next)

/* Finds each one's `next`. One that the executable defines has none: its calls cannot be seen. */
void hooks_find(const struct hook_set *set);
/* The set must last. */
void hooks_install(struct hook_set *set);

#ifdef INSTR_STATIC

#ifdef __x86_64__
#define JUMP_THROUGH(pointer) "endbr64; jmp *" pointer "(%rip)"
#else
#define JUMP_THROUGH(pointer) \
    "hint 34; adrp x16, " pointer "; ldr x16, [x16, :lo12:" pointer "]; br x16"
#endif

/* In assembly, which passes on any arguments: the name may be the program's, for something else. */
#define DEFINE_ENTRY(name, binding, symbol, next)                                      \
    __attribute__((used)) struct hook hook_##name = {next, next, watch_##name, #name}; \
    __asm__(".pushsection .text; .p2align 4; " binding " " symbol "; .type " symbol    \
            ", %function; " symbol                                                     \
            ": .cfi_startproc; " JUMP_THROUGH("hook_" #name) "; .cfi_endproc; .popsection")
#define DEFINE_HOOK(name)            \
    extern void __real_##name(void); \
    DEFINE_ENTRY(name, ".globl", "__wrap_" #name, __real_##name)
/* Without --wrap, so that the program's own definition is linked and called as ever. */
#define DEFINE_ALLOCATOR_HOOK(name, in_libc)         \
    extern void in_libc(void) __attribute__((weak)); \
    DEFINE_ENTRY(name, ".weak", #name, in_libc)
#else
#define DEFINE_HOOK(name) static struct hook hook_##name = {NULL, watch_##name, #name}
#define DEFINE_ALLOCATOR_HOOK(name, in_libc) DEFINE_HOOK(name)
#endif

#define HOOK_WITH(definition, type, name, parameters) \
    static type watch_##name parameters;              \
    definition;                                       \
    static type watch_##name parameters
#define HOOK(type, name, parameters) HOOK_WITH(DEFINE_HOOK(name), type, name, parameters)
/* For INSTR_WATCHED_IF_LINKED. `in_libc` is another name of libc's version. */
#define HOOK_IF_LINKED(type, name, in_libc, parameters) \
    HOOK_WITH(DEFINE_ALLOCATOR_HOOK(name, in_libc), type, name, parameters)

#endif
