#include "hooks.h"

#ifdef INSTR_STATIC

void hooks_find(const struct hook_set *set)
{
    (void)set;
}

void hooks_install(struct hook_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->hooks[i]->next)
            set->hooks[i]->entry = set->hooks[i]->replacement;
}

#else

#include "interpose.h"
#include "message.h"
#include "objects.h"
#include "text.h"

#include <gnu/lib-names.h>
#include <string.h>

#ifdef __x86_64__
#define RELOCATION(x86_64, aarch64) R_X86_64_##x86_64
#else
#define RELOCATION(x86_64, aarch64) R_AARCH64_##aarch64
#endif

static const struct hook_set *installed;

struct search {
    struct hook *hook;
    size_t objects_passed;
};

static int look_in(Object *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    search->hook->next = object_function(object, search->hook->name);
    search->objects_passed += !search->hook->next;
    return search->hook->next != NULL;
}

void hooks_find(const struct hook_set *set)
{
    const char *own = NULL;
    for (size_t i = 0; i < set->count; i++) {
        struct search search = {set->hooks[i], 0};
        if (dl_iterate_phdr(look_in, &search) && !search.objects_passed) {
            search.hook->next = NULL;
            own = own ? own : search.hook->name;
        }
    }
    if (own && set->class_name)
        message("INSTR_EVENTS=", set->class_name, " cannot see calls of functions that are linked ",
                "into the executable, as ", own, " is");
}

/* What an allocator or a sanitizer calls to do the work must not be counted again. */
static bool stands_in_for_libc(const Object *object, const struct hook_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->hooks[i]->next && object_segment(object, set->hooks[i]->next))
            return !text_contains(object->dlpi_name, "/" LIBC_SO);
    return false;
}

/* LLVM's OpenMP library lets idle workers sleep on a condition, which is no wait of the program. */
static bool keeps_own_waits(const Object *object, const struct hook_set *set)
{
    return set->class_name && strcmp(set->class_name, "locks") == 0 &&
           object_function(object, "__kmpc_fork_call");
}

static const struct hook *hook_named(const struct hook_set *set, const char *name)
{
    for (size_t i = 0; i < set->count; i++)
        if (*name == *set->hooks[i]->name && strcmp(name, set->hooks[i]->name) == 0)
            return set->hooks[i]->next ? set->hooks[i] : NULL;
    return NULL;
}

static void redirect(const Object *object, const struct hook_set *set, Elf64_Sxword table_tag,
                     Elf64_Sxword size_tag)
{
    const Elf64_Sym *symbols = object_table(object, DT_SYMTAB);
    const char *names = object_table(object, DT_STRTAB);
    const Elf64_Rela *table = object_table(object, table_tag);
    size_t count = table ? object_number(object, size_tag) / sizeof *table : 0;
    for (size_t i = table_tag == DT_RELA ? object_number(object, DT_RELACOUNT) : 0; i < count;
         i++) {
        uint32_t type = ELF64_R_TYPE(table[i].r_info);
        bool is_call = type == RELOCATION(JUMP_SLOT, JUMP_SLOT);
        if (!is_call && type != RELOCATION(GLOB_DAT, GLOB_DAT) && type != RELOCATION(64, ABS64))
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const struct hook *hook = hook_named(set, names + symbol->st_name);
        void **place = (void **)(object->dlpi_addr + table[i].r_offset);
        if (!hook || (uintptr_t)place % sizeof *place)
            continue;
        /* One that is bound to anything else, such as an older version, stays so. */
        bool is_unbound = is_call && object_segment(object, *place) &&
                          *place != (void *)(object->dlpi_addr + symbol->st_value);
        if (*place == hook->next || is_unbound)
            object_store(object, place, hook->replacement);
    }
}

/* New objects come last, so until one is unloaded a count tells which are done. */
static struct {
    size_t objects;
    unsigned long long unloads;
} done;

static int redirect_if_new(Object *object, size_t size, void *data)
{
    (void)size;
    size_t *passed = data;
    if (object->dlpi_subs != done.unloads)
        done = (__typeof__(done)){0, object->dlpi_subs};
    if (++*passed <= done.objects || object_segment(object, &done))
        return 0;
    done.objects = *passed;
    for (const struct hook_set *set = installed; set; set = set->earlier) {
        if (!stands_in_for_libc(object, set) && !keeps_own_waits(object, set)) {
            redirect(object, set, DT_RELA, DT_RELASZ);
            redirect(object, set, DT_JMPREL, DT_PLTRELSZ);
        }
    }
    return 0;
}

/*
 * Every object's start-up code calls this name if it exists, once the object is relocated and
 * before its constructors. Standing in front of dlopen would come later, and would change which
 * object's search path it uses. A program built with -pg has its own, which comes first.
 */
EXPORTED void __gmon_start__(void)
{
    if (installed)
        dl_iterate_phdr(redirect_if_new, &(size_t){0});
}

void hooks_install(struct hook_set *set)
{
    set->earlier = installed;
    installed = set;
    done.objects = 0;
    dl_iterate_phdr(redirect_if_new, &(size_t){0});
}

#endif
