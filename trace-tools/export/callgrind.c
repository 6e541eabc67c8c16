/* Callgrind's text format. Costs stand on a function's first line, the only one that is known. */
#include "call_graph.h"
#include "exporters.h"

#include <inttypes.h>

/* The format counts calls only between functions, so the outermost ones need a caller. */
static const struct function root = {.name = "(root)", .file = ""};

struct writer {
    const Trace *trace;
    Output *output;
    GHashTable *file_ids, *name_ids;
};

/* A text is spelled once, and later goes by its number. */
static void write_name(struct writer *writer, const char *key, GHashTable *ids, const char *text)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, text));
    if (id)
        return output_printf(writer->output, "%s=(%u)\n", key, id);
    id = g_hash_table_size(ids) + 1;
    g_hash_table_insert(ids, (char *)text, GUINT_TO_POINTER(id));
    output_printf(writer->output, "%s=(%u) %s\n", key, id, text[strspn(text, " ")] ? text : "???");
}

static void write_call(struct writer *writer, const struct function *caller,
                       const struct edge *edge)
{
    /* After "calls=0", readers would take the cost for the caller's own. */
    if (!edge->cost.calls)
        return;
    const struct function *callee = trace_function(writer->trace, edge->callee);
    write_name(writer, "cfi", writer->file_ids, callee->file);
    write_name(writer, "cfn", writer->name_ids, callee->name);
    output_printf(writer->output, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32 " %" PRIu64 "\n",
                  edge->cost.calls, callee->line, caller->line, edge->cost.total_ns);
}

/* Its edges begin at `next`. Returns where they end. */
static guint write_function(struct writer *writer, uint32_t number, uint64_t self_ns,
                            const GArray *edges, guint next)
{
    const struct function *function =
        number == NO_CALLER ? &root : trace_function(writer->trace, number);
    output_char(writer->output, '\n');
    write_name(writer, "fl", writer->file_ids, function->file);
    write_name(writer, "fn", writer->name_ids, function->name);
    output_printf(writer->output, "%" PRIu32 " %" PRIu64 "\n", function->line, self_ns);
    for (; next < edges->len && g_array_index(edges, struct edge, next).caller == number; next++)
        write_call(writer, function, &g_array_index(edges, struct edge, next));
    return next;
}

void export_callgrind(struct conversion *conversion)
{
    Trace *trace = conversion->trace;
    g_autoptr(CallTree) tree = call_tree_new(trace);
    g_autoptr(GArray) edges = call_graph_edges(trace, tree);
    g_autoptr(GArray) functions = call_graph_functions(edges);
    g_autoptr(GHashTable) file_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) name_ids = g_hash_table_new(g_str_hash, g_str_equal);
    struct writer writer = {trace, conversion->output, file_ids, name_ids};

    const struct node *first = trace->nodes->pdata[0];
    output_printf(writer.output,
                  "# callgrind format\nversion: 1\ncreator: instr\npid: %" PRIu32 "\ncmd: %s\n",
                  first->head.pid, first->command);
    FOR_EACH (char, remark, conversion->remarks)
        output_printf(writer.output, "desc: Remark: %s\n", remark);
    output_printf(writer.output,
                  "positions: line\nevent: ns : Wall time in nanoseconds\nevents: ns\n"
                  "summary: %" PRIu64 "\n",
                  tree->totals.cost.self_ns);
    guint next = 0;
    for (guint i = 0; i < functions->len; i++) {
        const struct edge *sum = &g_array_index(functions, struct edge, i);
        next = write_function(&writer, sum->callee, sum->cost.self_ns, edges, next);
    }
    write_function(&writer, NO_CALLER, 0, edges, next);
}
