#include "critical_path.h"

#include "delays.h"
#include "each_thread.h"
#include "reader/team.h"
#include "retrace.h"

struct handover {
    uint64_t time_ns;
    uint32_t from;
};

struct stretch {
    uint64_t begin_ns, end_ns;
};

struct share {
    struct key key; /* a thread, and a path */
    uint64_t self_ns;
};

struct track {
    GArray *handovers;
    GArray *stretches; /* the latest first */
    GHashTable *shares;
};

struct chain {
    Trace *trace;
    CallPaths *paths;
    struct track *tracks; /* for each thread */
};

static void take_delay(void *context, const struct delay *delay)
{
    const struct chain *chain = context;
    struct handover handover = {delay->cause_ns, delay->cause_thread};
    if (!delay->is_unfinished && delay->cause_thread != NO_THREAD &&
        delay->cause_ns > delay->begin_ns)
        g_array_append_val(chain->tracks[delay->thread].handovers, handover);
}

static int earlier(const void *first, const void *second)
{
    const struct handover *a = first, *b = second;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static uint64_t thread_start_ns(const struct thread *thread)
{
    return thread->blocks->len ? part_start_ns(part_whole(thread)) : UINT64_MAX;
}

/* Who starts a thread is not recorded. It is taken to be the first of its node, or of the parent.
 */
static const struct thread *starter(const Trace *trace, const struct thread *thread)
{
    const struct thread *first = trace_find_thread(trace, thread->node->head.number, 0);
    if (first == thread)
        first = trace_find_thread(trace, thread->node->head.parent, 0);
    return first && thread_start_ns(first) < thread_start_ns(thread) ? first : NULL;
}

/* The run did not wait for a thread that was left idle or busy when another called exit. */
static bool may_end_the_run(const Trace *trace, const struct thread *thread)
{
    const struct node *node = thread->node;
    const struct thread *last =
        trace_find_thread(trace, node->head.number, node->status.end_thread);
    bool has_exited =
        node->status.end == INSTR_END_EXIT || node->status.end == INSTR_END_IMMEDIATE_EXIT;
    return thread->blocks->len && (!has_exited || node->imported || !last || last == thread ||
                                   last->number != node->status.end_thread || !last->blocks->len);
}

/* Each handover is used once at most, so it ends whatever the trace says. */
static void walk_back(const struct chain *chain)
{
    const struct thread *thread = NULL;
    uint64_t time_ns = 0;
    FOR_EACH (struct thread, other, chain->trace->every_thread) {
        g_array_sort(chain->tracks[other->index].handovers, earlier);
        if (may_end_the_run(chain->trace, other) && thread_end_ns(other) > time_ns)
            time_ns = thread_end_ns(thread = other);
    }
    while (thread) {
        struct track *track = &chain->tracks[thread->index];
        const struct handover *handovers = (struct handover *)(void *)track->handovers->data;
        guint count = track->handovers->len;
        while (count && handovers[count - 1].time_ns > time_ns)
            count--;
        struct stretch stretch = {
            count ? handovers[count - 1].time_ns : MIN(thread_start_ns(thread), time_ns), time_ns};
        g_array_append_val(track->stretches, stretch);
        time_ns = stretch.begin_ns;
        thread = count ? trace_thread(chain->trace, handovers[--count].from)
                       : starter(chain->trace, thread);
        g_array_set_size(track->handovers, count);
    }
}

static void share_out(void *context, const struct thread *thread)
{
    const struct chain *chain = context;
    const struct focus *focus = &chain->trace->focus;
    const struct track *track = &chain->tracks[thread->index];
    g_autoptr(Retrace) retrace = retrace_new(chain->trace, thread, chain->paths);
    for (guint i = thread->is_set_aside ? 0 : track->stretches->len; i--;) {
        const struct stretch *stretch = &g_array_index(track->stretches, struct stretch, i);
        uint64_t end_ns = MIN(stretch->end_ns, focus->until_ns), until_ns;
        for (uint64_t time_ns = MAX(stretch->begin_ns, focus->since_ns); time_ns < end_ns;
             time_ns = until_ns) {
            struct key key = KEY(thread->index, retrace_path(retrace, time_ns, false, &until_ns));
            KEYED_ENTRY(struct share, track->shares, key)->self_ns +=
                MIN(until_ns, end_ns) - time_ns;
        }
    }
}

static void take_shares(void *shares, const void *bytes, size_t size)
{
    g_array_append_vals(shares, bytes, (guint)(size / sizeof(struct share)));
}

static int longer_first(const void *first, const void *second)
{
    const struct critical_row *a = *(struct critical_row **)first,
                              *b = *(struct critical_row **)second;
    return (a->self_ns < b->self_ns) - (a->self_ns > b->self_ns);
}

static GPtrArray *make_rows(const struct chain *chain, const GArray *shares)
{
    g_autoptr(GHashTable) rows = keyed_new();
    for (guint i = 0; i < shares->len; i++) {
        const struct share *share = &g_array_index(shares, struct share, i);
        const struct call_path *path = call_paths_find(chain->paths, share->key.words[1]);
        if (!path->is_in_focus)
            continue;
        struct critical_row *row =
            KEYED_ENTRY(struct critical_row, rows, KEY(share->key.words[0], path->shown->key));
        row->thread = trace_thread(chain->trace, (uint32_t)share->key.words[0]);
        row->path = path->shown;
        row->self_ns += share->self_ns;
    }
    return keyed_take(rows, longer_first);
}

GPtrArray *critical_path_add_up(Trace *trace, CallPaths *paths, GPtrArray *gaps)
{
    guint count = trace->every_thread->len;
    g_autofree struct track *tracks = g_new(struct track, count);
    for (guint i = 0; i < count; i++)
        tracks[i] = (struct track){g_array_new(false, false, sizeof(struct handover)),
                                   g_array_new(false, false, sizeof(struct stretch)), keyed_new()};
    struct chain chain = {trace, paths, tracks};
    delays_read(trace, paths, gaps, take_delay, &chain);
    walk_back(&chain);
    each_thread(trace, share_out, &chain);

    g_autoptr(GArray) own = g_array_new(false, false, sizeof(struct share));
    for (guint i = 0; i < count; i++) {
        g_autoptr(GPtrArray) shares = keyed_sorted(tracks[i].shares);
        FOR_EACH (struct share, share, shares)
            g_array_append_val(own, *share);
        g_array_unref(tracks[i].handovers);
        g_array_unref(tracks[i].stretches);
        g_hash_table_unref(tracks[i].shares);
    }
    g_autoptr(GArray) all = g_array_copy(own);
    team_pool(own->data, own->len * sizeof(struct share), take_shares, all);
    call_paths_pool(paths);
    return make_rows(&chain, all);
}
