#include "one_clock.h"

#include "clock_solver.h"
#include "gatherings.h"
#include "messages.h"
#include "reader/clocks.h"
#include "rounds.h"

#include <math.h>

struct evidence {
    Trace *trace;
    bool *is_split; /* for each clock: its nodes have turned out not to share it */
    bool has_new_split;
    GArray *precedences; /* between threads, until they are solved */
    GArray *measurements;
    Ranks *ranks;
    Matcher *matcher;
    Gatherer *gatherer;
};

static void add_precedence(struct evidence *evidence, uint32_t early, uint64_t early_ns,
                           uint32_t late, uint64_t late_ns)
{
    const struct node *first = trace_thread(evidence->trace, early)->node;
    const struct node *second = trace_thread(evidence->trace, late)->node;
    if (first == second)
        return;
    if (first->clock == second->clock && !evidence->is_split[first->clock]) {
        if ((int64_t)early_ns <= (int64_t)late_ns)
            return;
        evidence->is_split[first->clock] = evidence->has_new_split = true;
    }
    struct precedence precedence = {{early, late}, {(int64_t)early_ns, (int64_t)late_ns}};
    g_array_append_val(evidence->precedences, precedence);
}

static void take_message(void *evidence, const struct message *message)
{
    if (message->from.thread && message->to.thread)
        add_precedence(evidence, message->from.thread->index, message->from.time_ns,
                       message->to.thread->index, message->to.time_ns);
}

static void add_need(struct evidence *evidence, const struct attendance *giver,
                     const struct attendance *getter)
{
    if (giver->gives && getter->gets && getter->stay.end == STAY_ENDED)
        add_precedence(evidence, giver->arrival.thread, giver->note_ns, getter->stay.thread,
                       getter->stay.end_ns);
}

/* Each member is compared with one, the root or the lowest rank, and not with all. */
static void take_gathering(void *evidence, const struct gathering *gathering)
{
    enum instr_pattern pattern = gathering->pattern;
    const struct attendance *hub = gathering_member(gathering, 0);
    for (guint i = 1; i < gathering->members->len; i++) {
        const struct attendance *member = gathering_member(gathering, i);
        if (member->is_root || (!hub->is_root && member->rank < hub->rank))
            hub = member;
    }
    for (guint i = 0; i < gathering->members->len; i++) {
        if (pattern == INSTR_ALL_TO_ALL || (pattern == INSTR_ROOT_TO_ALL && hub->is_root))
            add_need(evidence, hub, gathering_member(gathering, i));
        if (pattern == INSTR_ALL_TO_ALL || (pattern == INSTR_ALL_TO_ROOT && hub->is_root))
            add_need(evidence, gathering_member(gathering, i), hub);
    }
}

static void take_sightings(void *context, struct sighting *sightings, size_t count)
{
    struct evidence *evidence = context;
    struct rank own = ranks_take(evidence->ranks, sightings, count);
    matcher_take(evidence->matcher, own, sightings, count);
    gatherer_take(evidence->gatherer, own, sightings, count);
    for (size_t i = 0; i < count; i++) {
        if (sightings[i].type == INSTR_NOTE_CLOCK) {
            sightings[i].group = own.job;
            g_array_append_val(evidence->measurements, sightings[i]);
        }
    }
}

/* A measurement is a message there and a message back. */
static void take_measurement(struct evidence *evidence, const struct sighting *sighting)
{
    const struct thread *own = trace_thread(evidence->trace, sighting->stay.thread);
    uint32_t number =
        ranks_node_number(evidence->ranks, (uint32_t)sighting->group, sighting->clock.peer);
    const struct thread *peer = trace_find_thread(evidence->trace, number, 0);
    if (!peer)
        return;
    uint64_t peer_ns = node_time_ns(peer->node, sighting->clock.peer_ns);
    add_precedence(evidence, own->index, node_time_ns(own->node, sighting->clock.before_ns),
                   peer->index, peer_ns);
    add_precedence(evidence, peer->index, peer_ns, own->index,
                   node_time_ns(own->node, sighting->clock.after_ns));
}

static void gather(struct evidence *evidence, bool is_sample)
{
    Trace *trace = evidence->trace;
    g_autoptr(Ranks) ranks = evidence->ranks = ranks_new(trace);
    g_autoptr(GArray) measurements = evidence->measurements =
        g_array_new(false, false, sizeof(struct sighting));
    evidence->matcher = matcher_new(trace, ranks, take_message, evidence);
    evidence->gatherer = gatherer_new(trace, take_gathering, evidence);
    evidence->has_new_split = false;
    g_array_set_size(evidence->precedences, 0);
    if (is_sample)
        rounds_sample(trace, take_sightings, evidence);
    else
        rounds_read(trace, MESSAGE_NOTE_GROUPS, NULL, take_sightings, evidence);
    matcher_finish(evidence->matcher);
    gatherer_finish(evidence->gatherer);
    for (guint i = 0; i < measurements->len; i++)
        take_measurement(evidence, &g_array_index(measurements, struct sighting, i));
}

static bool talks(const struct node *node)
{
    FOR_EACH (struct thread, thread, node->threads)
        if (part_has_notes(part_whole(thread), MESSAGE_NOTE_GROUPS))
            return true;
    return false;
}

static bool talkers_differ(const Trace *trace)
{
    const struct node *first = NULL;
    FOR_EACH (struct node, node, trace->nodes) {
        if (!talks(node))
            continue;
        if (first && first->clock != node->clock)
            return true;
        first = node;
    }
    return false;
}

/* Gives each rank of a split clock one of its own, which its children share. */
static GArray *split_clocks(Trace *trace, const bool *is_split)
{
    GArray *clocks =
        g_array_set_size(g_array_new(false, true, sizeof(struct solved_clock)), trace->clock_count);
    g_autofree bool *is_taken = g_new0(bool, trace->clock_count);
    FOR_EACH (struct node, node, trace->nodes) {
        uint32_t kin = node->clock;
        const struct thread *parent = trace_find_thread(trace, node->head.parent, 0);
        if (is_split[kin] && talks(node)) {
            if (is_taken[kin])
                node->clock = g_array_set_size(clocks, clocks->len + 1)->len - 1;
            is_taken[kin] = true;
        } else if (parent && parent->node->head.number < node->head.number &&
                   g_array_index(clocks, struct solved_clock, parent->node->clock).kin == kin) {
            node->clock = parent->node->clock;
        }
        struct solved_clock *clock = &g_array_index(clocks, struct solved_clock, node->clock);
        int64_t start_ns = (int64_t)node_start_ns(node);
        clock->kin = kin;
        clock->start_ns = clock->end_ns ? MIN(clock->start_ns, start_ns) : start_ns;
        clock->end_ns = MAX(clock->end_ns, (int64_t)node->end_ns);
    }
    return clocks;
}

/* The solver's times are the trace's so far, and a map takes a node's own. */
static void adopt(struct node *node, struct solved_clock *clock, bool is_first)
{
    struct clock_map *map = clock->map;
    if (is_first) {
        map->anchor_ns -= node->shift_ns;
        for (guint i = 0; i < map->steps->len; i++)
            g_array_index(map->steps, struct clock_step, i).own_ns -= node->shift_ns;
    }
    if (map->drift || map->steps->len)
        node->clock_map = g_rc_box_acquire(map);
    node->shift_ns += clock->offset_ns;
    node->uncertainty_ns =
        clock->doubt_ns < 0x1p62 ? (uint64_t)ceil(clock->doubt_ns) : BY_WALL_CLOCK;
}

static void solve(Trace *trace, const struct evidence *evidence)
{
    g_autoptr(GArray) array = split_clocks(trace, evidence->is_split);
    struct solved_clock *clocks = (struct solved_clock *)(void *)array->data;
    for (guint i = 0; i < evidence->precedences->len; i++) {
        uint32_t *ends = g_array_index(evidence->precedences, struct precedence, i).clocks;
        ends[0] = trace_thread(trace, ends[0])->node->clock;
        ends[1] = trace_thread(trace, ends[1])->node->clock;
    }
    clocks_solve(clocks, array->len, evidence->precedences);
    g_autofree bool *is_used = g_new0(bool, array->len);
    FOR_EACH (struct node, node, trace->nodes) {
        node->clock = clocks[node->clock].leader;
        adopt(node, &clocks[node->clock], !is_used[node->clock]);
        is_used[node->clock] = true;
    }
    for (guint i = 0; i < array->len; i++)
        clock_map_release(clocks[i].map);
    clocks_settle(trace);
}

void trace_correct_clocks(Trace *trace)
{
    if (trace->clocks_are_stored || trace->nodes->len < 2 ||
        !(trace->note_groups & MESSAGE_NOTE_GROUPS))
        return;
    g_autofree bool *is_split = g_new0(bool, trace->clock_count);
    g_autoptr(GArray) precedences = g_array_new(false, false, sizeof(struct precedence));
    struct evidence evidence = {trace, is_split, .precedences = precedences};
    gather(&evidence, true);
    if (!evidence.has_new_split && !talkers_differ(trace))
        return;
    do
        gather(&evidence, false);
    while (evidence.has_new_split);
    solve(trace, &evidence);
}
