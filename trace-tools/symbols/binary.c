#include "binary.h"

#include "binary_file.h"
#include "debug_info.h"
#include "symbol_table.h"

#include <inttypes.h>
#include <stdio.h>

enum label_field {
    START,
    END,
    BIAS,
    SIZE,
    MODIFIED,
    BUILD_ID,
    FIELDS,
};

struct binary {
    struct binary_identity identity; /* with no path for addresses in no module */
    const char *shown_path;
    Elf *file, *debug_file;
    GArray *symbols, *variables, *unnamed; /* ranges, once it has been opened */
    DebugInfo *debug_info;
    GHashTable *frames; /* by address */
};

static GMutex lock;
static GHashTable *binaries; /* by identity: processes that run the same file share one */

static GStrv split_label(const struct function *label)
{
    g_auto(GStrv) fields = g_strsplit(label->name, " ", FIELDS);
    bool is_module = label->kind == INSTR_NAME_LABEL && g_strv_length(fields) == FIELDS &&
                     !fields[BUILD_ID][strspn(fields[BUILD_ID], "0123456789abcdef-")];
    return is_module ? g_steal_pointer(&fields) : NULL;
}

static uint64_t number_in(const char *field)
{
    return g_ascii_strtoull(field, NULL, 10);
}

char *module_description(const struct function *label)
{
    g_auto(GStrv) fields = split_label(label);
    return fields ? g_strdup_printf("0x%" PRIx64 "-0x%" PRIx64 " %s", number_in(fields[START]),
                                    number_in(fields[END]), fields[BUILD_ID])
                  : NULL;
}

Binary *binary_of_label(const struct function *label)
{
    g_auto(GStrv) fields = split_label(label);
    g_autofree char *key =
        fields ? g_strjoin(" ", fields[SIZE], fields[MODIFIED], fields[BUILD_ID], label->file, NULL)
               : g_strdup("");
    g_mutex_lock(&lock);
    if (!binaries)
        binaries = g_hash_table_new(g_str_hash, g_str_equal);
    Binary *binary = g_hash_table_lookup(binaries, key);
    if (!binary) {
        binary = g_new0(Binary, 1);
        if (fields)
            binary->identity = (struct binary_identity){
                g_uri_unescape_string(label->file, NULL), g_strdup(fields[BUILD_ID]),
                number_in(fields[SIZE]), number_in(fields[MODIFIED])};
        binary->shown_path = frame_text(g_strdup(binary->identity.path ?: ""));
        binary->frames = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(binaries, g_steal_pointer(&key), binary);
    }
    g_mutex_unlock(&lock);
    return binary;
}

static void open_binary(Binary *binary)
{
    binary->symbols = ranges_new();
    binary->variables = ranges_new();
    binary->unnamed = ranges_new();
    if (!binary->identity.path)
        return;
    const char *reason;
    binary->file = binary_file_open(&binary->identity, &reason);
    binary->debug_file = binary_file_open_debug(&binary->identity, binary->file);
    if (!binary->file && !binary->debug_file)
        fprintf(stderr,
                "instr: not using %s: %s; its samples show as module+offset, and its locks as "
                "addresses\n",
                binary->shown_path, reason);
    for (int of_data = 0; of_data < 2; of_data++) {
        GArray *ranges = of_data ? binary->variables : binary->symbols;
        symbol_table_add(ranges, binary->file, of_data);
        symbol_table_add(ranges, binary->debug_file, of_data);
        ranges_sort(ranges);
    }
    symbol_table_add_unnamed(binary->unnamed, binary->file);
    binary->debug_info = debug_info_new(binary->debug_file ?: binary->file);
}

static char *function_at(const Binary *binary, uint64_t address)
{
    const struct range *symbol = ranges_find(binary->symbols, address);
    if (symbol)
        return symbol_source_name(symbol->value);
    if (!binary->identity.path)
        return g_strdup("(no module)");
    const struct range *unnamed = ranges_find(binary->unnamed, address);
    g_autofree char *name = g_path_get_basename(binary->identity.path);
    return g_strdup_printf("%s+0x%" PRIx64, name, unnamed ? unnamed->start : address);
}

static GArray *resolve(Binary *binary, uint64_t address)
{
    if (!binary->symbols)
        open_binary(binary);
    struct native_frame frame = {.function = frame_text(function_at(binary, address)),
                                 .module = binary->shown_path,
                                 .file = g_intern_static_string(""),
                                 .address = address};
    GArray *frames = g_array_append_val(g_array_new(false, false, sizeof frame), frame);
    if (binary->debug_info)
        debug_info_refine(binary->debug_info, frames);
    return frames;
}

const GArray *binary_frames(Binary *binary, uint64_t address)
{
    g_mutex_lock(&lock);
    GArray *frames = g_hash_table_lookup(binary->frames, GSIZE_TO_POINTER(address));
    if (!frames) {
        frames = resolve(binary, address);
        g_hash_table_insert(binary->frames, GSIZE_TO_POINTER(address), frames);
    }
    g_mutex_unlock(&lock);
    return frames;
}

bool binary_loaded(const struct function *label, struct loaded_binary *loaded)
{
    g_auto(GStrv) fields = split_label(label);
    if (fields)
        *loaded = (struct loaded_binary){binary_of_label(label), number_in(fields[START]),
                                         number_in(fields[END]), number_in(fields[BIAS])};
    return fields != NULL;
}

char *binary_variable(Binary *binary, uint64_t address)
{
    g_mutex_lock(&lock);
    if (!binary->symbols)
        open_binary(binary);
    g_mutex_unlock(&lock);
    const struct range *symbol = ranges_find(binary->variables, address);
    if (!symbol)
        return NULL;
    const char *name = frame_text(symbol_source_name(symbol->value));
    return address == symbol->start ? g_strdup(name)
                                    : g_strdup_printf("%s+%" PRIu64, name, address - symbol->start);
}
