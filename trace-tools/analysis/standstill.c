#include "standstill.h"

#include "fate.h"
#include "notes/message_notes.h"

#include <inttypes.h>
#include <string.h>

/* The notes since a thread's last MPI call began, if that has not ended. */
struct last_notes {
    GArray *notes;  /* struct message_note */
    unsigned depth; /* of the calls that are open inside that one */
};

static bool tells_of_waiting(enum instr_message_note type)
{
    return type == INSTR_NOTE_SEND || type == INSTR_NOTE_POST || type == INSTR_NOTE_COLLECTIVE ||
           type == INSTR_NOTE_AWAIT;
}

static void keep_last_notes(void *context, const struct event *events, size_t count)
{
    struct last_notes *last = context;
    struct message_note note;
    for (const struct event *event = events; event < events + count; event++) {
        if (message_note_read(event, &note)) {
            if (last->depth || !tells_of_waiting(note.type))
                g_array_set_size(last->notes, 0);
            last->depth = 0;
            if (tells_of_waiting(note.type) && last->notes->len < INSTR_MAX_AWAITS)
                g_array_append_val(last->notes, note);
        } else if (event_is_call(event) && event_was_recorded(event)) {
            if (event_opens(event))
                last->depth++;
            else if (last->depth)
                last->depth--;
            else
                g_array_set_size(last->notes, 0);
        }
    }
}

static GArray *last_notes_of(Trace *trace, const struct thread *thread)
{
    struct last_notes last = {g_array_new(false, false, sizeof(struct message_note)), 0};
    struct part part = part_since(thread, trace->focus.until_ns);
    /* A buffer may have been written between two notes of the call. */
    if (part.first_block)
        part = part_since(thread, thread_block(thread, part.first_block - 1)->head.end_ns +
                                      thread->node->shift_ns);
    if (part_has_notes(part, MESSAGE_NOTE_GROUPS))
        stream_feed(trace, part, keep_last_notes, &last);
    return last.notes;
}

/* The shorter way round, so that the ends of a ring are like the rest. */
static int64_t distance_to(const struct node *node, int64_t peer)
{
    int64_t ranks = node->head.ranks, distance = peer - node_rank(node);
    return 2 * distance > ranks     ? distance - ranks
           : 2 * distance <= -ranks ? distance + ranks
                                    : distance;
}

enum peer_style {
    ABSOLUTE,
    RELATIVE,
    PEER_STYLES
};

static char *await_text(struct message_note note, const struct node *node, enum peer_style style)
{
    note.is.bytes = note.is.received_bytes = note.is.request = note.is.sequence = 0;
    if (note.type == INSTR_NOTE_SEND) {
        note.type = INSTR_NOTE_AWAIT;
        note.is.awaited = INSTR_AWAITS_SEND;
    }
    char *text = message_note_text(&note);
    if (note.type == INSTR_NOTE_COLLECTIVE || note.is.awaited == INSTR_AWAITS_COLLECTIVE)
        return text;
    g_autofree char *whole = text;
    const char *verb = note.is.awaited == INSTR_AWAITS_SEND ? "sending" : "receiving";
    if (style == ABSOLUTE || note.is.peer < 0)
        return g_strconcat(verb, " ", whole, NULL);
    return g_strdup_printf("%s %.*s rank%+" PRId64 "%s", verb, (int)strcspn(whole, " "), whole,
                           distance_to(node, note.is.peer), strchr(whole, ','));
}

static void stand_free(void *data)
{
    struct stand *stand = data;
    g_array_unref(stand->stack);
    g_ptr_array_unref(stand->awaits);
    g_free(stand);
}

static void group_free(void *data)
{
    struct rank_group *group = data;
    if (!group)
        return;
    g_array_unref(group->numbers);
    g_ptr_array_unref(group->stands);
    g_free(group);
}

static void add_stand(struct rank_group *group, const struct thread *thread, GArray *stack,
                      const GArray *notes, enum peer_style style)
{
    struct stand *stand = g_new(struct stand, 1);
    uint64_t idle_ns = thread->node->end_ns - thread_end_ns(thread);
    *stand = (struct stand){thread->number, g_array_ref(stack),
                            g_ptr_array_new_with_free_func(g_free), idle_ns, idle_ns};
    uint64_t others = 0;
    for (guint i = 0; i < notes->len; i++) {
        struct message_note note = g_array_index(notes, struct message_note, i);
        g_ptr_array_add(stand->awaits, await_text(note, thread->node, style));
        others = note.is.others;
    }
    if (others)
        g_ptr_array_add(stand->awaits, g_strdup_printf("and %" PRIu64 " more", others));
    g_ptr_array_add(group->stands, stand);
}

/* The same for nodes that are alike. */
static char *likeness(const struct rank_group *group)
{
    g_autofree char *ending = node_end_phrase(group->first);
    GString *key = g_string_new(ending);
    FOR_EACH (struct stand, stand, group->stands) {
        g_string_append_c(key, '\n');
        for (guint i = 0; i < stand->stack->len; i++)
            g_string_append_printf(key, "%" PRIu32 " ", g_array_index(stand->stack, uint32_t, i));
        FOR_EACH (char, text, stand->awaits)
            g_string_append(key, text);
    }
    return g_string_free(key, false);
}

/* A node as a group of its own, told in each style. */
struct candidate {
    struct rank_group *groups[PEER_STYLES];
    char *keys[PEER_STYLES];
};

static struct candidate candidate_of(Trace *trace, const struct node *node)
{
    struct candidate candidate;
    for (int style = 0; style < PEER_STYLES; style++) {
        candidate.groups[style] = g_new(struct rank_group, 1);
        *candidate.groups[style] =
            (struct rank_group){node, g_array_new(false, false, sizeof(uint32_t)),
                                g_ptr_array_new_with_free_func(stand_free)};
    }
    FOR_EACH (struct thread, thread, node->threads) {
        g_autoptr(GArray) stack = thread_last_stack(trace, thread);
        g_autoptr(GArray) notes = stack->len ? last_notes_of(trace, thread) : NULL;
        for (int style = 0; notes && style < PEER_STYLES; style++)
            add_stand(candidate.groups[style], thread, stack, notes, style);
    }
    for (int style = 0; style < PEER_STYLES; style++)
        candidate.keys[style] = likeness(candidate.groups[style]);
    return candidate;
}

static void join(struct rank_group *group, const struct rank_group *other)
{
    g_array_append_val(group->numbers, other->first->head.number);
    for (guint i = 0; i < MIN(group->stands->len, other->stands->len); i++) {
        struct stand *stand = group->stands->pdata[i];
        const struct stand *like = other->stands->pdata[i];
        stand->shortest_ns = MIN(stand->shortest_ns, like->shortest_ns);
        stand->longest_ns = MAX(stand->longest_ns, like->longest_ns);
    }
}

static int smallest_first(const void *first, const void *second)
{
    guint a = (*(struct rank_group **)first)->numbers->len;
    guint b = (*(struct rank_group **)second)->numbers->len;
    return (a > b) - (a < b);
}

static guint count_of(GHashTable *counts, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

GPtrArray *rank_groups(Trace *trace)
{
    g_autofree struct candidate *candidates = g_new(struct candidate, trace->nodes->len);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < trace->nodes->len; i++) {
        candidates[i] = candidate_of(trace, trace->nodes->pdata[i]);
        for (int style = 0; style < PEER_STYLES; style++) {
            const char *key = candidates[i].keys[style];
            g_hash_table_insert(counts, g_strdup(key), GUINT_TO_POINTER(count_of(counts, key) + 1));
        }
    }

    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (struct candidate *each = candidates; each < candidates + trace->nodes->len; each++) {
        enum peer_style best =
            count_of(counts, each->keys[RELATIVE]) > count_of(counts, each->keys[ABSOLUTE])
                ? RELATIVE
                : ABSOLUTE;
        const struct rank_group *alone = each->groups[best];
        struct rank_group *group = g_hash_table_lookup(by_key, each->keys[best]);
        if (!group) {
            group = g_steal_pointer(&each->groups[best]);
            g_hash_table_insert(by_key, g_steal_pointer(&each->keys[best]), group);
            g_ptr_array_add(groups, group);
        }
        join(group, alone);
        for (int style = 0; style < PEER_STYLES; style++) {
            group_free(each->groups[style]);
            g_free(each->keys[style]);
        }
    }
    g_ptr_array_sort(groups, smallest_first);
    return groups;
}
