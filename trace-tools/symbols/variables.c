#include "variables.h"

#include "binary.h"

#include <inttypes.h>

static GMutex lock;
static GHashTable *modules_of_nodes; /* arrays of struct loaded_binary */

static const GArray *modules_of(const Trace *trace, const struct node *node)
{
    /* Not its address: a trace that is still growing is opened again and again. */
    g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu32 " %u", node->head.start_ns,
                                           node->head.pid, node->functions->len);
    g_mutex_lock(&lock);
    if (!modules_of_nodes)
        modules_of_nodes = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *modules = g_hash_table_lookup(modules_of_nodes, key);
    if (!modules) {
        struct loaded_binary module;
        modules = g_array_new(false, false, sizeof module);
        for (guint i = 0; i < node->functions->len; i++)
            if (binary_loaded(trace_function(trace, node_function(node, INSTR_FIRST_ID + i)),
                              &module))
                g_array_append_val(modules, module);
        g_hash_table_insert(modules_of_nodes, g_steal_pointer(&key), modules);
    }
    g_mutex_unlock(&lock);
    return modules;
}

char *variable_at(const Trace *trace, const struct node *node, uint64_t address)
{
    const GArray *modules = modules_of(trace, node);
    const struct loaded_binary *holder = NULL;
    for (guint i = 0; i < modules->len; i++) {
        const struct loaded_binary *module = &g_array_index(modules, struct loaded_binary, i);
        if (address < module->start || address >= module->end)
            continue;
        if (holder) /* one has taken the other's place */
            return NULL;
        holder = module;
    }
    return holder ? binary_variable(holder->binary, address - holder->bias) : NULL;
}
