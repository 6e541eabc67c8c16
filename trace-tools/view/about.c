/* What the page needs to know once: the nodes, tracks and functions, and what is amiss. */
#include "analysis/fate.h"
#include "analysis/remarks.h"
#include "instr_control.h"
#include "reader/printable.h"
#include "viewer.h"

enum {
    MOST_STACK_ENTRIES = 200,
    MOST_PROBLEMS = 200,
};

static void write_sentences(GString *json, const char *key, const GPtrArray *sentences)
{
    json_open(json, key, '[');
    for (guint i = 0; i < MIN(sentences->len, MOST_PROBLEMS); i++) {
        g_autofree char *text = printable(sentences->pdata[i]);
        json_text(json, NULL, text);
    }
    json_close(json, ']');
}

/* Innermost first, as pairs of a function and how often it is repeated. */
static void write_last_stack(GString *json, Trace *trace, const struct thread *thread)
{
    g_autoptr(GArray) stack = thread_last_stack(trace, thread);
    const uint32_t *functions = (const uint32_t *)(void *)stack->data;
    json_number(json, "lastDepth", stack->len);
    json_open(json, "lastStack", '[');
    for (guint i = 0, end = 0, entries = 0; i < stack->len && entries++ < MOST_STACK_ENTRIES;
         i = end) {
        while (end < stack->len && functions[end] == functions[i])
            end++;
        JSON_NUMBERS(json, functions[i], end - i);
    }
    json_close(json, ']');
}

static bool has_crashed(const struct node *node)
{
    return node->status.end == INSTR_END_SIGNAL ||
           (node->status.end == INSTR_END_UNKNOWN && !node->running && !node->imported);
}

static void write_track(GString *json, const Summary *summary, const struct track *track,
                        GHashTable *node_lanes)
{
    bool has_shape[FACT_ARGUMENT] = {false};
    for (const struct chunk *chunk = track->chunks; chunk < track->end; chunk++) {
        FOR_EACH_BLIP (blip, chunk->record, 0) {
            const struct label *lane = labels_get(summary->labels, blip->lane);
            if (lane && lane->is_of_node)
                g_hash_table_add(node_lanes, GUINT_TO_POINTER(blip->lane));
            else if (lane && !g_str_equal(lane->word, "flush") && !g_str_equal(lane->word, "setup"))
                has_shape[lane->shape] = true;
        }
    }
    const struct thread *thread = track->thread;
    json_open(json, NULL, '{');
    json_number(json, "number", thread->number);
    json_text(json, "name", thread->name ? thread->name : "");
    json_number(json, "events", thread->events);
    json_number(json, "depth", track_depth(track));
    json_number(json, "hasMarks", has_shape[FACT_INSTANT]);
    json_number(json, "hasSpans", has_shape[FACT_SPAN]);
    if (has_crashed(thread->node) && thread->blocks->len)
        write_last_stack(json, summary->trace, thread);
    json_close(json, '}');
}

static void write_counters(GString *json, Labels *labels, GHashTable *node_lanes)
{
    g_autoptr(GList) lanes = g_hash_table_get_keys(node_lanes);
    json_open(json, "counters", '[');
    for (const GList *item = lanes; item; item = item->next) {
        const struct label *lane = labels_get(labels, GPOINTER_TO_UINT(item->data));
        if (lane->shape != FACT_COUNTER)
            continue;
        json_open(json, NULL, '{');
        json_number(json, "lane", GPOINTER_TO_UINT(item->data));
        json_text(json, "name", lane->name);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_node(GString *json, const Summary *summary, guint index)
{
    const struct node *node = summary->trace->nodes->pdata[index];
    g_autofree char *fate = node_end_phrase(node);
    json_open(json, NULL, '{');
    json_number(json, "number", node->head.number);
    json_number(json, "isRank", node->head.number < node->head.ranks);
    json_text(json, "host", node->host);
    json_text(json, "program", node->program);
    json_text(json, "command", node->command);
    json_number(json, "end", node->end_ns);
    json_text(json, "fate", fate);
    json_number(json, "isProfile", node->head.mode == INSTR_MODE_PROFILE);
    json_number(json, "isRunning", node->running);
    if (has_crashed(node))
        json_text(json, "crash",
                  node->status.end == INSTR_END_SIGNAL ? signal_name(node->status.end_code)
                                                       : "killed");
    if (node->status.end == INSTR_END_SIGNAL)
        json_number(json, "crashThread", node->status.end_thread);
    if (instr_is_paused(node->status.pause_clock))
        json_number(json, "pausedSince", node_time_ns(node, node->status.pause_changed_ns));

    g_autoptr(GHashTable) lanes = g_hash_table_new(NULL, NULL);
    json_open(json, "threads", '[');
    for (guint i = summary->first_tracks[index]; i < summary->first_tracks[index + 1]; i++)
        write_track(json, summary, &summary->tracks[i], lanes);
    json_close(json, ']');
    json_number(json, "hasLanes", g_hash_table_size(lanes) > 0);
    write_counters(json, summary->labels, lanes);
    json_close(json, '}');
}

bool answer_about(Viewer *viewer, const Question *question, GString *json)
{
    (void)question;
    const Summary *summary = viewer_summary(viewer);
    Trace *trace = viewer->trace;
    g_autofree char *path = printable(trace->path);
    json_open(json, NULL, '{');
    json_text(json, "path", path);
    json_number(json, "since", trace->focus.since_ns);
    json_number(json, "until", viewer_end_ns(viewer));
    json_number(json, "events", trace_count(trace).events);
    json_number(json, "hasMessages", (trace->note_groups & MESSAGE_NOTE_GROUPS) != 0);
    json_number(json, "mostRows", MOST_ROWS);
    json_open(json, "nodes", '[');
    for (guint i = 0; i < trace->nodes->len; i++)
        write_node(json, summary, i);
    json_close(json, ']');
    json_open(json, "functions", '[');
    FOR_EACH (struct function, function, trace->functions) {
        json_open(json, NULL, '[');
        json_text(json, NULL, function->name);
        json_text(json, NULL, function->file);
        json_number(json, NULL, function->line);
        json_close(json, ']');
    }
    json_close(json, ']');

    g_autoptr(GPtrArray) remarks = trace_remarks(trace);
    write_sentences(json, "remarks", remarks);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->problems_lock);
    write_sentences(json, "problems", trace->problems);
    json_close(json, '}');
    return true;
}
