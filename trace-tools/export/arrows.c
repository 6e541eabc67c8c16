#include "arrows.h"

#include "waits/messages.h"

struct arrows {
    GHashTable *by_thread[2]; /* heads, then tails */
    uint64_t count;
};

static void add_end(GHashTable *by_thread, const struct message_end *end, uint64_t id)
{
    GArray *ends = g_hash_table_lookup(by_thread, end->thread);
    if (!ends) {
        ends = g_array_new(false, false, sizeof(struct arrow_end));
        g_hash_table_insert(by_thread, (void *)end->thread, ends);
    }
    g_array_append_vals(ends, &(struct arrow_end){id, end->time_ns, end->call.begin_ns}, 1);
}

/* Viewers refuse an arrow that points into the past, as one in another tool's trace may. */
static void add_message(void *context, const struct message *message)
{
    Arrows *arrows = context;
    if (message->to.time_ns < message->from.time_ns)
        return;
    add_end(arrows->by_thread[true], &message->from, ++arrows->count);
    add_end(arrows->by_thread[false], &message->to, arrows->count);
}

static int by_time(const void *first, const void *second)
{
    const struct arrow_end *a = first, *b = second;
    return (a->note_ns > b->note_ns) - (a->note_ns < b->note_ns);
}

Arrows *arrows_new(Trace *trace)
{
    Arrows *arrows = g_new0(Arrows, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(arrows->by_thread); i++)
        arrows->by_thread[i] =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    messages_read(trace, add_message, arrows);
    return arrows;
}

void arrows_free(Arrows *arrows)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arrows->by_thread); i++)
        g_hash_table_unref(arrows->by_thread[i]);
    g_free(arrows);
}

struct arrow_ends arrows_of(const Arrows *arrows, const struct thread *thread, bool are_tails)
{
    GArray *ends = arrows ? g_hash_table_lookup(arrows->by_thread[are_tails], thread) : NULL;
    if (!ends)
        return (struct arrow_ends){0};
    g_array_sort(ends, by_time);
    const struct arrow_end *first = &g_array_index(ends, struct arrow_end, 0);
    return (struct arrow_ends){first, first + ends->len};
}
