#include "objects.h"

#include "sys.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    HIDDEN_VERSION = 0x8000
};

static const Elf64_Phdr *segment_of_type(const Object *object, Elf64_Word type)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

const Elf64_Phdr *object_segment(const Object *object, const void *address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

struct search {
    const void *address;
    Object *found;
};

static int take_if_holding(Object *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    *search->found = *object;
    return object_segment(object, search->address) != NULL;
}

bool object_holding(const void *address, Object *object)
{
    return dl_iterate_phdr(take_if_holding, &(struct search){address, object});
}

Elf64_Xword object_number(const Object *object, Elf64_Sxword tag)
{
    const Elf64_Phdr *segment = segment_of_type(object, PT_DYNAMIC);
    if (!segment)
        return 0;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

const void *object_table(const Object *object, Elf64_Sxword tag)
{
    const char *address = (const char *)object_number(object, tag);
    /* The loader relocates these only where the section is writable. */
    return !address || object_segment(object, address) ? address : address + object->dlpi_addr;
}

/* The symbols that may have this name are those from *first up to the result. */
static uint32_t candidates(const Object *object, const char *name, uint32_t *first)
{
    const struct {
        uint32_t buckets, first_symbol, filter_words, filter_shift;
        uint64_t filter[];
    } *table = object_table(object, DT_GNU_HASH);
    *first = 0;
    if (!table || !table->buckets) {
        const uint32_t *old_table = object_table(object, DT_HASH);
        return old_table ? old_table[1] : 0;
    }
    uint32_t hash = 5381;
    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    uint32_t last = *first = buckets[hash % table->buckets];
    if (!last)
        return 0;
    while (!(buckets[table->buckets + last - table->first_symbol] & 1))
        last++;
    return last + 1;
}

void *object_function(const Object *object, const char *name)
{
    const Elf64_Sym *symbols = object_table(object, DT_SYMTAB);
    const Elf64_Half *versions = object_table(object, DT_VERSYM);
    const char *names = object_table(object, DT_STRTAB);
    for (uint32_t i, end = candidates(object, name, &i); i < end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            !(versions && versions[i] & HIDDEN_VERSION) &&
            strcmp(names + symbols[i].st_name, name) == 0)
            return (void *)(object->dlpi_addr + symbols[i].st_value);
    return NULL;
}

bool object_store(const Object *object, void **place, void *value)
{
    const Elf64_Phdr *segment = object_segment(object, place);
    if (!segment || !(segment->p_flags & PF_W))
        return false;
    uintptr_t page_size = getauxval(AT_PAGESZ), page = (uintptr_t)place & -page_size;
    const Elf64_Phdr *relro = segment_of_type(object, PT_GNU_RELRO);
    uintptr_t start = relro ? object->dlpi_addr + relro->p_vaddr : 0;
    bool is_protected =
        relro && page >= (start & -page_size) && page < ((start + relro->p_memsz) & -page_size);
    if (is_protected && sys(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) < 0)
        return false;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    if (is_protected)
        sys(SYS_mprotect, page, page_size, PROT_READ);
    return true;
}
