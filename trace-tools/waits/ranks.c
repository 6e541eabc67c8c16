#include "ranks.h"

#include "keyed.h"
#include "output/format.h"
#include "reader/printable.h"

#include <inttypes.h>

enum {
    MOST_RANKS_NAMED = 8
};

struct member {
    struct key key; /* the node's number, or its job and rank */
    const struct node *node;
    struct rank rank;
};

struct job {
    struct key key; /* a run's id, or the job's number */
    uint32_t number, size;
};

struct communicator {
    struct key key;
    const char *name;
};

/* A rank's place in a communicator. */
struct seat {
    struct key key; /* the job, the communicator, and how many were seen in it before */
    uint32_t rank;
    uint32_t count; /* of all seats, in the first */
};

struct ranks {
    const Trace *trace;
    GHashTable *by_node, *by_rank, *runs, *jobs, *communicators, *seats;
    bool may_hang; /* or else no seats are kept, since they grow with the run */
};

static bool is_cut_short(const struct node *node)
{
    return node->status.end == INSTR_END_UNKNOWN || node->status.end == INSTR_END_SIGNAL;
}

Ranks *ranks_new(const Trace *trace)
{
    Ranks *ranks = g_new(Ranks, 1);
    *ranks = (Ranks){trace,       keyed_new(), keyed_new(), keyed_new(),
                     keyed_new(), keyed_new(), keyed_new(), false};
    FOR_EACH (struct thread, thread, trace->every_thread)
        ranks->may_hang |= is_cut_short(thread->node);
    return ranks;
}

void ranks_free(Ranks *ranks)
{
    GHashTable *tables[] = {ranks->by_node, ranks->by_rank,       ranks->runs,
                            ranks->jobs,    ranks->communicators, ranks->seats};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_free(ranks);
}

/* `world` is NULL if the note is not there, as in a flight recording. */
static struct member *add_member(Ranks *ranks, const struct node *node,
                                 const struct sighting *world)
{
    uint32_t number = node->head.number;
    struct job *run = keyed_find(ranks->runs, KEY(node->head.run_id));
    if (!run) {
        run = KEYED_ENTRY(struct job, ranks->runs, KEY(node->head.run_id));
        run->number = world ? number - MIN((uint32_t)world->peer, number) : 0;
    }
    struct member *member = KEYED_ENTRY(struct member, ranks->by_node, KEY(number));
    member->rank = (struct rank){run->number, world              ? (uint32_t)world->peer
                                              : node->head.ranks ? node->head.rank
                                                                 : number - run->number};
    KEYED_ENTRY(struct member, ranks->by_rank, KEY(run->number, member->rank.rank))->node = node;
    return member;
}

static void take_seat(Ranks *ranks, struct rank own, uint64_t communicator)
{
    struct key key = KEY(own.job, communicator);
    uint32_t taken = KEYED_ENTRY(struct seat, ranks->seats, key)->count++;
    key.words[2] = taken;
    KEYED_ENTRY(struct seat, ranks->seats, key)->rank = own.rank;
}

struct rank ranks_take(Ranks *ranks, const struct sighting *sightings, size_t count)
{
    const struct node *node = trace_thread(ranks->trace, sightings->stay.thread)->node;
    const struct member *member = keyed_find(ranks->by_node, KEY(node->head.number));
    for (const struct sighting *sighting = sightings; sighting < sightings + count; sighting++) {
        if (sighting->type < INSTR_MESSAGE_NOTES || sighting->type >= INSTR_END_OF_MESSAGE_NOTES)
            continue;
        if (!member)
            member = add_member(ranks, node, sighting->type == INSTR_NOTE_WORLD ? sighting : NULL);
        if (sighting->type == INSTR_NOTE_WORLD)
            KEYED_ENTRY(struct job, ranks->jobs, KEY(member->rank.job))->size = sighting->size;
        if (sighting->type == INSTR_NOTE_COMMUNICATOR && ranks->may_hang)
            take_seat(ranks, member->rank, sighting->group);
        if (sighting->type == INSTR_NOTE_COMMUNICATOR_NAME) {
            g_autofree char *name = printable(sighting->name);
            struct key key = KEY(member->rank.job, sighting->group);
            KEYED_ENTRY(struct communicator, ranks->communicators, key)->name =
                g_intern_string(name);
        }
    }
    return member ? member->rank : (struct rank){0};
}

uint32_t ranks_node_number(const Ranks *ranks, uint32_t job, int32_t rank)
{
    if (rank < 0)
        return INSTR_NO_NODE;
    const struct member *member = keyed_find(ranks->by_rank, KEY(job, (uint32_t)rank));
    return member ? member->node->head.number : job + (uint32_t)rank;
}

uint32_t ranks_lowest_absent(const Ranks *ranks, uint32_t job, uint64_t communicator,
                             GHashTable *came)
{
    uint32_t lowest = communicator == INSTR_WORLD ? 0 : UINT32_MAX;
    while (communicator == INSTR_WORLD && g_hash_table_contains(came, GUINT_TO_POINTER(lowest)))
        lowest++;
    const struct seat *seat;
    for (uint32_t i = 0; (seat = keyed_find(ranks->seats, KEY(job, communicator, i))); i++)
        if (!g_hash_table_contains(came, GUINT_TO_POINTER(seat->rank)))
            lowest = MIN(lowest, seat->rank);
    return ranks_node_number(ranks, job, (int32_t)lowest);
}

const char *ranks_communicator_name(const Ranks *ranks, uint32_t job, uint64_t communicator)
{
    const struct communicator *named = keyed_find(ranks->communicators, KEY(job, communicator));
    return named ? named->name : communicator == INSTR_WORLD ? "world" : "";
}

struct roll {
    uint64_t count;
    uint32_t first[MOST_RANKS_NAMED];
};

static void enrol(struct roll *roll, uint64_t first, uint64_t end)
{
    for (; first < end && roll->count < MOST_RANKS_NAMED; first++)
        roll->first[roll->count++] = (uint32_t)first;
    roll->count += end - MIN(first, end);
}

static void tell_roll(GPtrArray *sentences, const struct roll *roll, const char *what)
{
    if (!roll->count)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The answer is partial: rank%s", plural(roll->count));
    for (size_t i = 0; i < MIN(roll->count, MOST_RANKS_NAMED); i++)
        g_string_append_printf(text, "%s %" PRIu32, i ? "," : "", roll->first[i]);
    if (roll->count > MOST_RANKS_NAMED)
        g_string_append_printf(text, " and %" PRIu64 " more", roll->count - MOST_RANKS_NAMED);
    g_string_append_printf(text, " %s %s.", roll->count == 1 ? "is" : "are", what);
    g_ptr_array_add(sentences, g_string_free(text, false));
}

void ranks_tell_gaps(const Ranks *ranks, GPtrArray *sentences)
{
    struct roll missing = {0}, killed = {0}, running = {0};
    g_autoptr(GPtrArray) members = keyed_sorted(ranks->by_rank);
    uint64_t expected = 0;
    for (guint i = 0; i < members->len; i++) {
        const struct member *member = members->pdata[i];
        const struct member *next = members->pdata[MIN(i + 1, members->len - 1)];
        const struct job *job = keyed_find(ranks->jobs, KEY(member->key.words[0]));
        uint64_t rank = member->key.words[1];
        enrol(&missing, expected, rank);
        expected = rank + 1;
        if (is_cut_short(member->node))
            enrol(member->node->running ? &running : &killed, rank, rank + 1);
        if (next == member || next->key.words[0] != member->key.words[0]) {
            enrol(&missing, expected, job ? job->size : 0);
            expected = 0;
        }
    }
    tell_roll(sentences, &missing, "missing, or recorded no MPI call");
    tell_roll(sentences, &killed, "cut short, killed before the end");
    tell_roll(sentences, &running, "still running");
    const struct node *first = ranks->trace->nodes->pdata[0];
    if (!members->len && first->head.ranks > 1)
        g_ptr_array_add(sentences, g_strdup("This job recorded no MPI call. If it makes any, let "
                                            "`cc-instr mpicc` link it."));
}
