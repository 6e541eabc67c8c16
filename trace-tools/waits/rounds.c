#include "rounds.h"

#include "each_thread.h"
#include "reader/team.h"

enum {
    EVENTS_PER_ROUND = 1 << 17,
    EVENTS_PER_VISIT = 64, /* at least, on average, so that time stays linear with many threads */
    SAMPLE_SIZE = 64,
};

struct lane {
    Lookout *lookout; /* from its thread's first event to its last */
    bool is_done;
    GArray *found;
};

typedef struct rounds {
    Trace *trace;
    uint32_t groups;
    CallPaths *paths;
    struct lane *lanes; /* for each thread */
    uint64_t until_ns;
} Rounds;

static Rounds rounds_begin(Trace *trace, uint32_t groups, CallPaths *paths)
{
    Rounds rounds = {trace, groups, paths, g_new(struct lane, trace->every_thread->len), 0};
    FOR_EACH (struct thread, thread, trace->every_thread)
        rounds.lanes[thread->index] =
            (struct lane){.is_done = !part_has_notes(part_whole(thread), groups),
                          .found = g_array_new(false, false, sizeof(struct sighting))};
    return rounds;
}

static void rounds_clear(Rounds *rounds)
{
    for (guint i = 0; i < rounds->trace->every_thread->len; i++)
        g_array_unref(rounds->lanes[i].found);
    g_free(rounds->lanes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rounds, rounds_clear)

struct change {
    uint64_t time_ns;
    double events_per_ns;
};

static int earlier_change(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* When each round ends, if every block's events are spread evenly over its time. */
static GArray *plan_rounds(const Rounds *rounds)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    const GPtrArray *threads = rounds->trace->every_thread;
    FOR_EACH (struct thread, thread, threads) {
        for (guint i = 0; !rounds->lanes[thread->index].is_done && i < thread->blocks->len; i++) {
            const struct instr_events_head *head = &thread_block(thread, i)->head;
            uint64_t start_ns = node_time_ns(thread->node, head->start_ns);
            uint64_t end_ns = node_time_ns(thread->node, head->end_ns) + 1;
            double rate = MIN(head->events, EVENTS_PER_ROUND) / (double)(end_ns - start_ns);
            if (end_ns > start_ns)
                g_array_append_vals(changes, (struct change[]){{start_ns, rate}, {end_ns, -rate}},
                                    2);
        }
    }
    g_array_sort(changes, earlier_change);

    GArray *ends = g_array_new(false, false, sizeof(uint64_t));
    const double quota = MAX(EVENTS_PER_ROUND, (double)threads->len * EVENTS_PER_VISIT);
    double rate = 0, due = quota;
    for (guint i = 0; i + 1 < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        rate += change->events_per_ns;
        double events = rate * (double)(change[1].time_ns - change->time_ns);
        for (; due < events && ends->len < changes->len; due += quota)
            g_array_append_val(ends, (uint64_t){change->time_ns + (uint64_t)(due / rate)});
        due = MAX(due - events, 0);
    }
    return g_array_append_val(ends, (uint64_t){UINT64_MAX});
}

static void read_lane(void *context, const struct thread *thread)
{
    Rounds *rounds = context;
    struct lane *lane = &rounds->lanes[thread->index];
    if (lane->is_done || part_start_ns(part_whole(thread)) > rounds->until_ns)
        return;
    if (!lane->lookout)
        lane->lookout =
            lookout_new(rounds->trace, part_whole(thread), rounds->groups, rounds->paths);
    lane->is_done = !lookout_read(lane->lookout, rounds->until_ns, lane->found);
    if (lane->is_done)
        lookout_free(lane->lookout);
}

static void take_sightings(void *context, const void *bytes, size_t size)
{
    const Rounds *rounds = context;
    const struct sighting *sightings = bytes;
    for (size_t i = 0; i < size / sizeof *sightings; i++)
        g_array_append_val(rounds->lanes[sightings[i].stay.thread].found, sightings[i]);
}

static void pool(Rounds *rounds)
{
    if (team.size == 1)
        return;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(struct sighting));
    for (guint i = 0; i < rounds->trace->every_thread->len; i++)
        g_array_append_vals(own, rounds->lanes[i].found->data, rounds->lanes[i].found->len);
    team_pool(own->data, own->len * sizeof(struct sighting), take_sightings, rounds);
    if (rounds->paths)
        call_paths_pool(rounds->paths);
}

static int earlier_end(const void *first, const void *second)
{
    const struct sighting *a = first, *b = second;
    return (a->stay.end_ns > b->stay.end_ns) - (a->stay.end_ns < b->stay.end_ns);
}

/* The lanes' arrays are made anew, or each would keep the size of its fullest round. */
static void empty(struct lane *lane)
{
    g_free(g_array_steal(lane->found, NULL));
}

static void run_round(Rounds *rounds, thread_visitor *read, sighting_consumer *consume,
                      void *context)
{
    const Trace *trace = rounds->trace;
    each_thread(trace, read, rounds);
    pool(rounds);
    for (guint first = 0, end; first < trace->every_thread->len; first = end) {
        GArray *found = rounds->lanes[first].found;
        guint own = found->len;
        for (end = first + 1; end < trace->every_thread->len &&
                              trace_thread(trace, end)->node == trace_thread(trace, first)->node;
             end++) {
            g_array_append_vals(found, rounds->lanes[end].found->data,
                                rounds->lanes[end].found->len);
            empty(&rounds->lanes[end]);
        }
        if (found->len > own)
            g_array_sort(found, earlier_end);
        if (found->len)
            consume(context, (struct sighting *)(void *)found->data, found->len);
        empty(&rounds->lanes[first]);
    }
}

void rounds_read(Trace *trace, uint32_t groups, CallPaths *paths, sighting_consumer *consume,
                 void *context)
{
    g_auto(Rounds) rounds = rounds_begin(trace, groups, paths);
    g_autoptr(GArray) ends = plan_rounds(&rounds);
    for (guint i = 0; i < ends->len; i++) {
        rounds.until_ns = g_array_index(ends, uint64_t, i);
        run_round(&rounds, read_lane, consume, context);
    }
}

static void sample_lane(void *context, const struct thread *thread)
{
    Rounds *rounds = context;
    struct lane *lane = &rounds->lanes[thread->index];
    if (lane->is_done)
        return;
    size_t edges[] = {0, thread->blocks->len - 1};
    while (!(thread_block(thread, edges[0])->head.note_groups & rounds->groups))
        edges[0]++;
    while (!(thread_block(thread, edges[1])->head.note_groups & rounds->groups))
        edges[1]--;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct sighting));
    for (size_t i = edges[0] == edges[1]; i < G_N_ELEMENTS(edges); i++) {
        struct part part = {thread, edges[i], .end_block = edges[i] + 1};
        g_autoptr(Lookout) lookout = lookout_new(rounds->trace, part, rounds->groups, NULL);
        lookout_read(lookout, UINT64_MAX, all);
    }
    for (guint i = 0; i < all->len; i++) {
        const struct sighting *sighting = &g_array_index(all, struct sighting, i);
        if (i < SAMPLE_SIZE || all->len - i <= SAMPLE_SIZE || sighting->type < INSTR_NOTE_SEND)
            g_array_append_val(lane->found, *sighting);
    }
}

void rounds_sample(Trace *trace, sighting_consumer *consume, void *context)
{
    g_auto(Rounds) rounds = rounds_begin(trace, MESSAGE_NOTE_GROUPS, NULL);
    run_round(&rounds, sample_lane, consume, context);
}
