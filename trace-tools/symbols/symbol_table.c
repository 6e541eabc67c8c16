#include "symbol_table.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

extern char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* Of a function's aliases, people know the exported one with no underscores and the fewest letters.
 */
static unsigned familiarity(const GElf_Sym *symbol, const char *name)
{
    unsigned is_exported = GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
    unsigned is_outdated = strchr(name, '@') && !strstr(name, "@@");
    unsigned underscores = (unsigned)MIN(strspn(name, "_"), 3);
    unsigned length = (unsigned)MIN(strcspn(name, "@"), 255);
    return is_exported << 11 | !is_outdated << 10 | (3 - underscores) << 8 | (255 - length);
}

static void add_section(GArray *ranges, Elf *elf, Elf_Data *data, size_t names, bool of_data)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        int type = GELF_ST_TYPE(symbol.st_info);
        if (!name || !*name || !symbol.st_size || symbol.st_shndx == SHN_UNDEF ||
            (of_data ? type != STT_OBJECT
                     : type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
            continue;
        struct range range = {symbol.st_value, symbol.st_value + symbol.st_size,
                              familiarity(&symbol, name), name};
        g_array_append_val(ranges, range);
    }
}

void symbol_table_add(GArray *ranges, Elf *elf, bool of_data)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_section(ranges, elf, elf_getdata(section, NULL), header.sh_link, of_data);
    }
}

void symbol_table_add_unnamed(GArray *ranges, Elf *elf)
{
    static const uint8_t usual_head[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                         DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const size_t words_in_head = 3;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *index = segment.p_type == PT_GNU_EH_FRAME
                              ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
                                                     segment.p_filesz, ELF_T_SWORD)
                              : NULL;
        if (!index || index->d_size < sizeof usual_head ||
            memcmp(index->d_buf, usual_head, sizeof usual_head) != 0)
            continue;
        const int32_t *words = index->d_buf;
        for (size_t at = words_in_head; at < index->d_size / sizeof *words; at += 2) {
            struct range range = {.start = segment.p_vaddr + words[at], .end = UINT64_MAX};
            g_array_append_val(ranges, range);
        }
    }
}

char *symbol_source_name(const char *symbol)
{
    char *plain = g_strndup(symbol, 1 + strcspn(symbol + !!*symbol, ".@"));
    char *demangled =
        g_str_has_prefix(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, NULL) : NULL;
    if (!demangled)
        return plain;
    g_free(plain);
    return demangled;
}
