#include "tracks.h"

#include "analysis/fate.h"

#include <inttypes.h>

enum {
    FIRST_SPARE_ID = 1 << 22 /* Linux gives out none this high */
};

static uint32_t unique_id(GHashTable *taken, uint32_t wanted)
{
    if (wanted == 0 || wanted >= FIRST_SPARE_ID ||
        g_hash_table_contains(taken, GUINT_TO_POINTER(wanted)))
        wanted = FIRST_SPARE_ID + g_hash_table_size(taken);
    g_hash_table_add(taken, GUINT_TO_POINTER(wanted));
    return wanted;
}

static char *process_name(const struct node *node)
{
    g_autofree char *program = g_path_get_basename(node->program);
    bool killed = node->status.end == INSTR_END_SIGNAL;
    return g_strdup_printf("%s (node %" PRIu32 "%s%s)", program, node->head.number,
                           killed ? ", killed by " : "",
                           killed ? signal_name(node->status.end_code) : "");
}

void timeline_write(Trace *trace, const Output *output, const struct timeline_writer *writer,
                    void *context)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct node, node, trace->nodes) {
        g_autofree char *name = process_name(node);
        uint32_t pid = unique_id(taken, node->head.pid);
        writer->begin_process(context, &(struct track){pid, pid, name});
        bool has_main_thread = false;
        FOR_EACH (struct thread, thread, node->threads) {
            if (output->failure)
                return;
            bool is_main = thread->tid == node->head.pid && !has_main_thread;
            has_main_thread |= is_main;
            g_autofree char *thread_name =
                g_strdup_printf("%s (thread %" PRIu32 ")", thread->name, thread->number);
            uint32_t tid = is_main ? pid : unique_id(taken, thread->tid);
            writer->begin_thread(context, &(struct track){pid, tid, thread_name});
            stream_feed(trace, part_whole(thread), writer->write_events, context);
        }
    }
}

const char *closing_flag(const struct event *event)
{
    switch (event->kind) {
    case EVENT_UNFINISHED:
        return "unfinished";
    case EVENT_UNWIND:
        return "unwound";
    case EVENT_SUSPEND:
        return "suspended";
    default:
        return NULL;
    }
}
