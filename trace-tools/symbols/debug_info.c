#include "debug_info.h"

#include "symbol_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    DEEPEST_NESTING = 200
};

struct unit {
    Dwarf_Die lines;   /* the unit in the binary */
    Dwarf_Die entries; /* the same, or its part in a split file */
    GArray *functions; /* ranges whose values are entries' addresses, once it has been needed */
};

/* Compilers may leave out the index by address, so we make our own. */
struct debug_info {
    Dwarf *dwarf;
    GPtrArray *units;
    GArray *unit_ranges;
};

/* Code that the linker has dropped is left at address 0. */
static void add_ranges(GArray *ranges, Dwarf_Die *entry, const void *value)
{
    struct range range = {.value = value};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &range.start, &range.end)) > 0;)
        if (range.start && range.start < range.end)
            g_array_append_val(ranges, range);
}

DebugInfo *debug_info_new(Elf *elf)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return NULL;
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){dwarf, g_ptr_array_new(), ranges_new()};
    struct unit next = {0};
    uint8_t type;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(dwarf, at, &at, NULL, &type, &next.lines, &next.entries) == 0;) {
        if (type != DW_UT_skeleton || !next.entries.addr)
            next.entries = next.lines;
        struct unit *unit = g_memdup2(&next, sizeof next);
        g_ptr_array_add(info->units, unit);
        add_ranges(info->unit_ranges, &unit->lines, unit);
    }
    ranges_sort(info->unit_ranges);
    return info;
}

static void add_functions(GArray *ranges, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die entry;
    for (int end = depth > DEEPEST_NESTING || dwarf_child(parent, &entry); !end;
         end = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) == DW_TAG_subprogram)
            add_ranges(ranges, &entry, entry.addr);
        add_functions(ranges, &entry, depth + 1);
    }
}

static bool find_function(DebugInfo *info, struct unit *unit, uint64_t address, Dwarf_Die *function)
{
    if (!unit->functions) {
        unit->functions = ranges_new();
        add_functions(unit->functions, &unit->entries, 0);
        ranges_sort(unit->functions);
    }
    const struct range *range = ranges_find(unit->functions, address);
    return range && dwarf_die_addr_die(info->dwarf, (void *)range->value, function);
}

/* Moves `scope` to its child that holds the address. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
    for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
        if (dwarf_haspc(scope, address) > 0)
            return true;
    return false;
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number);
    return (uint32_t)number;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static const char *function_name(Dwarf_Die *entry)
{
    const char *symbol = text_of(entry, DW_AT_linkage_name), *name = text_of(entry, DW_AT_name);
    if (symbol && g_str_has_prefix(symbol, "_Z"))
        return frame_text(symbol_source_name(symbol));
    return frame_text(g_strdup(name ? name : "(inlined)"));
}

static void place(struct native_frame *frame, struct unit *unit, const char *file, uint32_t line)
{
    const char *folder = text_of(&unit->lines, DW_AT_comp_dir);
    if (!file || !line)
        return;
    bool can_be_absolute = folder && g_path_is_absolute(folder);
    frame->file =
        frame_text(can_be_absolute ? g_canonicalize_filename(file, folder) : g_strdup(file));
    frame->line = line;
}

static struct native_frame *innermost(GArray *frames)
{
    return &g_array_index(frames, struct native_frame, frames->len - 1);
}

static void add_inlined_call(GArray *frames, struct unit *unit, Dwarf_Die *call)
{
    struct native_frame *caller = innermost(frames), callee = *caller;
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(&unit->entries, &files, NULL) == 0)
        place(caller, unit, dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL),
              number_of(call, DW_AT_call_line));
    callee.function = function_name(call);
    callee.first_line = number_of(call, DW_AT_decl_line);
    callee.is_inlined = true;
    g_array_append_val(frames, callee);
}

void debug_info_refine(DebugInfo *info, GArray *frames)
{
    uint64_t address = innermost(frames)->address;
    const struct range *range = ranges_find(info->unit_ranges, address);
    if (!range)
        return;
    struct unit *unit = (struct unit *)range->value;
    Dwarf_Die scope;
    if (find_function(info, unit, address, &scope)) {
        innermost(frames)->first_line = number_of(&scope, DW_AT_decl_line);
        while (descend(&scope, address))
            if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
                add_inlined_call(frames, unit, &scope);
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit->lines, address);
    int number;
    if (line && dwarf_lineno(line, &number) == 0)
        place(innermost(frames), unit, dwarf_linesrc(line, NULL, NULL), (uint32_t)number);
}
