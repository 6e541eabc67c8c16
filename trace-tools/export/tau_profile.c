/* TAU's profile: a file for each thread, with its functions, call paths of two, and user events. */
#include "call_graph.h"
#include "exporters.h"
#include "tau_names.h"

#include <inttypes.h>
#include <math.h>

struct statistics {
    uint64_t count;
    double most, least, sum, sum_of_squares;
    char name[];
};

struct user_events {
    Trace *trace;
    const struct node *node;
    GPtrArray *all;
    GHashTable *by_name;
    GString *name;
};

static void write_metadata(Output *file, const struct conversion *conversion,
                           const struct thread *thread)
{
    const Trace *trace = conversion->trace;
    g_autofree char *remarks = conversion_remarks(conversion);
    const struct node *node = thread->node;
#define ATTRIBUTE(name, value) \
    "<attribute><name>" name "</name><value>" value "</value></attribute>"
    /* clang-format off */
    g_autofree char *text = g_markup_printf_escaped(
        ATTRIBUTE("Metric Name", "TIME")
        ATTRIBUTE("Starting Timestamp", "%" PRIu64)
        ATTRIBUTE("Timestamp", "%" PRIu64)
        ATTRIBUTE("pid", "%" PRIu32)
        ATTRIBUTE("tid", "%" PRIu32)
        ATTRIBUTE("Hostname", "%s")
        ATTRIBUTE("Executable", "%s")
        ATTRIBUTE("Command Line", "%s")
        ATTRIBUTE("Remarks", "%s"),
        node->head.wall_ns / 1000, (trace_wall_origin_ns(trace) + node->end_ns) / 1000,
        node->head.pid, thread->tid, node->host, node->program, node->command, remarks);
    /* clang-format on */
    output_printf(file, " # <metadata>%s</metadata>\n", text);
}

/* Times are microseconds. */
static void write_edge(Output *file, const Trace *trace, const struct edge *edge)
{
    output_char(file, '"');
    if (edge->caller != NO_CALLER) {
        g_autofree char *caller = tau_function_name(trace_function(trace, edge->caller));
        output_printf(file, "%s => ", caller);
    }
    const struct function *function = trace_function(trace, edge->callee);
    g_autofree char *name = tau_function_name(function);
    const struct cost *cost = &edge->cost;
    output_printf(file,
                  "%s\" %" PRIu64 " %" PRIu64 " %" PRIu64 ".%03" PRIu64 " %" PRIu64 ".%03" PRIu64
                  " 0 GROUP=\"%s%s\"\n",
                  name, cost->calls, edge->inner_calls, cost->self_ns / 1000, cost->self_ns % 1000,
                  cost->total_ns / 1000, cost->total_ns % 1000,
                  edge->caller == NO_CALLER ? "" : "TAU_CALLPATH|", tau_group(function));
}

static void write_functions(Output *file, const struct conversion *conversion,
                            const struct thread *thread)
{
    Trace *trace = conversion->trace;
    g_autoptr(CallTree) tree = call_tree_of_thread(trace, thread);
    g_autoptr(GArray) edges = call_graph_edges(trace, tree);
    g_autoptr(GArray) lines = call_graph_functions(edges);
    for (guint i = 0; i < edges->len; i++)
        if (g_array_index(edges, struct edge, i).caller != NO_CALLER)
            g_array_append_val(lines, g_array_index(edges, struct edge, i));

    output_printf(file, "%u templated_functions_MULTI_TIME\n", lines->len);
    output_text(file, "# Name Calls Subrs Excl Incl ProfileCalls");
    write_metadata(file, conversion, thread);
    for (guint i = 0; i < lines->len; i++)
        write_edge(file, trace, &g_array_index(lines, struct edge, i));
    output_text(file, "0 aggregates\n");
}

static void count_fact(void *context, const struct fact *fact)
{
    struct user_events *events = context;
    struct fact_number number = tau_user_event(fact, events->by_name, events->name);
    double value = number.type == NUMBER_REAL     ? number.as_real
                   : number.type == NUMBER_SIGNED ? (double)number.as_signed
                                                  : (double)number.as_unsigned;
    if (!isfinite(value * value))
        return;
    struct statistics *event = g_hash_table_lookup(events->by_name, events->name->str);
    if (!event) {
        event = g_malloc0(sizeof *event + events->name->len + 1);
        event->most = event->least = value;
        memcpy(event->name, events->name->str, events->name->len);
        g_hash_table_insert(events->by_name, event->name, event);
        g_ptr_array_add(events->all, event);
    }
    event->count++;
    event->most = MAX(event->most, value);
    event->least = MIN(event->least, value);
    event->sum += value;
    event->sum_of_squares += value * value;
}

static void count_notes(void *context, const struct event *events, size_t count)
{
    struct user_events *counted = context;
    struct message_note note;
    for (const struct event *event = events; event < events + count; event++)
        if (message_note_read(event, &note))
            tau_explain_message(&note, count_fact, counted);
        else if (event->kind == EVENT_NOTE)
            note_explain(counted->trace, counted->node, event, count_fact, counted);
}

static void write_user_events(Output *file, Trace *trace, const struct thread *thread)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    if (part_has_notes(part_whole(thread), UINT32_MAX))
        stream_feed(trace, part_whole(thread), count_notes,
                    &(struct user_events){trace, thread->node, all, by_name, name});
    if (all->len)
        output_printf(file, "%u userevents\n# eventname numevents max min mean sumsqr\n", all->len);
    FOR_EACH (struct statistics, event, all)
        output_printf(file, "\"%s\" %" PRIu64 " %.16G %.16G %.16G %.16G\n", event->name,
                      event->count, event->most, event->least, event->sum / (double)event->count,
                      event->sum_of_squares);
}

void export_tau_profile(struct conversion *conversion)
{
    FOR_EACH_THREAD (thread, conversion->trace) {
        g_autoptr(Output) file = folder_add(conversion->folder, "profile.%" PRIu32 ".0.%" PRIu32,
                                            thread->node->head.number, thread->number);
        write_functions(file, conversion, thread);
        write_user_events(file, conversion->trace, thread);
        if (!output_finish(file, &conversion->error))
            return;
    }
}
