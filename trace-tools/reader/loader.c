#include "loader.h"

#include "instance_name.h"
#include "printable.h"

#include <stdlib.h>
#include <string.h>

struct section *section_new(Trace *trace, const char *path)
{
    struct section *section = g_new(struct section, 1);
    *section = (struct section){trace_add_node(trace, path), g_hash_table_new(NULL, NULL)};
    struct node *node = section->node;
    char **texts[] = {&node->host, &node->program, &node->command, &node->buffer_path};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup("");
    return section;
}

void section_free(void *section)
{
    g_hash_table_unref(((struct section *)section)->threads);
    g_free(section);
}

struct thread *section_thread(struct section *section, uint32_t number)
{
    struct thread *thread = g_hash_table_lookup(section->threads, GUINT_TO_POINTER(number));
    if (!thread) {
        thread = node_add_thread(section->node, number);
        g_hash_table_insert(section->threads, GUINT_TO_POINTER(number), thread);
    }
    return thread;
}

bool section_add_events(struct section *section, const struct instr_block *block, uint64_t offset)
{
    struct block_ref ref;
    if (!block_ref_read(&ref, block, offset))
        return false;
    thread_add_block(section_thread(section, ref.head.thread), &ref);
    return true;
}

void load_node_block(Scanner *scanner, const struct instr_block *block, struct node *node)
{
    if (!block_read_head(block, &node->head, sizeof node->head) &&
        !block_read_head(block, &node->head, SHORTEST_NODE_HEAD)) {
        scanner_reject(scanner);
        return;
    }
    g_auto(BlockReader) reader = {0};
    struct bytes body;
    if (!scanner_read_body(scanner, &reader, &body))
        return;
    char **texts[] = {&node->host, &node->program, &node->command, &node->buffer_path,
                      &node->filter};
    const char *text;
    for (size_t i = 0; i < G_N_ELEMENTS(texts) && bytes_read_string(&body, &text); i++) {
        g_free(*texts[i]);
        *texts[i] = texts[i] == &node->buffer_path ? g_strdup(text) : printable(text);
    }
}

/* gcc spells two instantiations alike if they differ only in a lambda. They are told apart by
 * the order of their first calls. */
static char *display_name(const char *name, const char *where, const char *signature,
                          GHashTable *seen)
{
    if (!*signature)
        return g_strdup(name);
    g_autofree char *instance = instance_name(name, signature);
    if (!strstr(signature, "lambda"))
        return g_steal_pointer(&instance);
    char *key = g_strconcat(where, "\n", signature, NULL);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key)) + 1;
    g_hash_table_insert(seen, key, GUINT_TO_POINTER(count));
    return count == 1 ? g_steal_pointer(&instance) : g_strdup_printf("%s #%u", instance, count);
}

static uint32_t intern(Trace *trace, uint64_t kind, const char *where, const char *signature,
                       GHashTable *seen)
{
    g_auto(GStrv) fields = g_strsplit(where, "\t", 3);
    if (!fields[0] || !fields[1])
        return FUNCTION_UNKNOWN;
    g_autofree char *name = display_name(fields[1], where, signature, seen);
    return trace_intern_function(trace, (enum instr_name_kind)kind, name,
                                 fields[2] ? fields[2] : "",
                                 (uint32_t)strtoul(fields[0], NULL, 10));
}

void load_names(Scanner *scanner, BlockReader *reader, GArray *functions, GHashTable *seen)
{
    /* Ids are given out in order, so a file cannot honestly hold one far beyond its size. */
    const uint64_t id_limit = MIN(INSTR_MAX_ID, scanner->file_size + (1 << 20));
    const uint32_t unknown = FUNCTION_UNKNOWN;
    struct bytes body;
    if (!scanner_read_body(scanner, reader, &body))
        return;
    while (body.next < body.end) {
        uint64_t id, kind;
        const char *where, *signature;
        if (!bytes_read_varint(&body, &id) || !bytes_read_varint(&body, &kind) ||
            !bytes_read_string(&body, &where) || !bytes_read_string(&body, &signature) ||
            id < INSTR_FIRST_ID || id > id_limit) {
            scanner_reject(scanner);
            return;
        }
        while (functions->len <= id - INSTR_FIRST_ID)
            g_array_append_val(functions, unknown);
        g_array_index(functions, uint32_t, id - INSTR_FIRST_ID) =
            intern(scanner->trace, kind, where, signature, seen);
    }
}
