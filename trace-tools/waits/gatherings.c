#include "gatherings.h"

#include "keyed.h"

struct open_gathering {
    struct key key;
    struct gathering gathering;
    uint32_t finished; /* members */
};

/* A member of a non-blocking collective, between its start and its end. */
struct started {
    struct key key;
    guint index;
};

struct gatherer {
    const Trace *trace;
    gathering_consumer *consume;
    void *context;
    GHashTable *open, *started;
};

Gatherer *gatherer_new(const Trace *trace, gathering_consumer *consume, void *context)
{
    Gatherer *gatherer = g_new(Gatherer, 1);
    *gatherer = (Gatherer){trace, consume, context, keyed_new(), keyed_new()};
    return gatherer;
}

static void give(Gatherer *gatherer, struct open_gathering *open)
{
    gatherer->consume(gatherer->context, &open->gathering);
    g_array_unref(open->gathering.members);
    g_hash_table_remove(gatherer->open, open);
}

static struct open_gathering *attend(Gatherer *gatherer, struct key key, struct gathering gathering,
                                     const struct attendance *member)
{
    struct open_gathering *open = KEYED_ENTRY(struct open_gathering, gatherer->open, key);
    if (!open->gathering.members) {
        open->gathering = gathering;
        open->gathering.members = g_array_new(false, false, sizeof *member);
    }
    g_array_append_val(open->gathering.members, *member);
    return open;
}

static void finish_member(Gatherer *gatherer, struct open_gathering *open)
{
    if (++open->finished >= open->gathering.size)
        give(gatherer, open);
}

static struct attendance attendance_of(struct rank own, const struct sighting *sighting)
{
    return (struct attendance){.arrival = sighting->stay,
                               .stay = sighting->stay,
                               .note_ns = sighting->time_ns,
                               .ready_ns = sighting->stay.begin_ns,
                               .rank = own.rank};
}

static void take_collective(Gatherer *gatherer, struct rank own, const struct sighting *sighting)
{
    struct key key = KEY(sighting->sequence, sighting->group, BOTH(GATHERING_COLLECTIVE, own.job));
    struct key own_key = KEY(key.words[0], key.words[1], key.words[2], own.rank);
    if (sighting->type == INSTR_NOTE_COLLECTIVE_DONE) {
        struct started *started = keyed_find(gatherer->started, own_key);
        struct open_gathering *open = keyed_find(gatherer->open, key);
        if (started && open && started->index < open->gathering.members->len) {
            gathering_member(&open->gathering, started->index)->stay = sighting->stay;
            finish_member(gatherer, open);
        }
        g_hash_table_remove(gatherer->started, &own_key);
        return;
    }
    struct attendance member = attendance_of(own, sighting);
    member.gives = sighting->bytes || sighting->operation == INSTR_OPERATION_BARRIER;
    member.gets = sighting->received_bytes || sighting->operation == INSTR_OPERATION_BARRIER;
    member.is_root = sighting->peer == (int32_t)own.rank;
    member.request = sighting->request;
    if (member.request)
        member.stay.end = STAY_UNSEEN;
    enum instr_pattern pattern =
        sighting->flags & INSTR_TWO_GROUPS ? INSTR_LOOSE : collective_pattern(sighting->operation);
    struct open_gathering *open =
        attend(gatherer, key,
               (struct gathering){GATHERING_COLLECTIVE, pattern, own.job, sighting->group,
                                  .size = sighting->size},
               &member);
    if (sighting->request)
        KEYED_ENTRY(struct started, gatherer->started, own_key)->index =
            open->gathering.members->len - 1;
    else
        finish_member(gatherer, open);
}

static void take_barrier(Gatherer *gatherer, struct rank own, const struct sighting *sighting)
{
    const struct node *node = trace_thread(gatherer->trace, sighting->stay.thread)->node;
    struct key key =
        KEY(sighting->barrier.number, sighting->group, BOTH(GATHERING_BARRIER, node->head.number));
    struct attendance member = attendance_of(own, sighting);
    member.ready_ns = sighting->barrier.ready_ns;
    member.busy_ns = sighting->barrier.busy_ns;
    struct gathering gathering = {GATHERING_BARRIER, INSTR_ALL_TO_ALL, .group = sighting->group,
                                  .size = sighting->size};
    finish_member(gatherer, attend(gatherer, key, gathering, &member));
}

/* A rank's first note on the world is from MPI_Init, unless that was dropped. */
static void take_world(Gatherer *gatherer, struct rank own, const struct sighting *sighting,
                       bool is_first)
{
    enum gathering_kind kind = is_first ? GATHERING_INIT : GATHERING_FINALIZE;
    struct attendance member = attendance_of(own, sighting);
    struct gathering gathering = {kind, INSTR_LOOSE, own.job, INSTR_WORLD, .size = sighting->size};
    finish_member(gatherer, attend(gatherer, KEY(0, 0, BOTH(kind, own.job)), gathering, &member));
}

/* Whether this is the first that it is asked about the rank. */
static bool is_new(Gatherer *gatherer, struct rank own)
{
    struct key key = KEY(0, 0, BOTH(GATHERING_INIT, own.job), own.rank);
    return !KEYED_ENTRY(struct started, gatherer->started, key)->index++;
}

/* MPI has refused the collective, and the next one has its instance. */
static bool is_refused(const struct sighting *sighting, const struct sighting *end)
{
    return sighting + 1 < end && sighting[1].type == INSTR_NOTE_CANCELLED &&
           sighting[1].peer == INSTR_NO_PEER && sighting[1].stay.thread == sighting->stay.thread &&
           sighting[1].stay.begin_ns == sighting->stay.begin_ns;
}

void gatherer_take(Gatherer *gatherer, struct rank own, const struct sighting *sightings,
                   size_t count)
{
    bool has_talked = false;
    for (const struct sighting *sighting = sightings; sighting < sightings + count; sighting++) {
        uint32_t type = sighting->type;
        if (type >= INSTR_NOTE_SEND && type < INSTR_END_OF_MESSAGE_NOTES && !has_talked) {
            has_talked = true;
            is_new(gatherer, own);
        }
        if ((type == INSTR_NOTE_COLLECTIVE || type == INSTR_NOTE_COLLECTIVE_DONE) &&
            sighting->sequence && !is_refused(sighting, sightings + count))
            take_collective(gatherer, own, sighting);
        else if (type == INSTR_NOTE_BARRIER_ARRIVE)
            take_barrier(gatherer, own, sighting);
        else if (type == INSTR_NOTE_WORLD)
            take_world(gatherer, own, sighting, is_new(gatherer, own));
    }
}

void gatherer_finish(Gatherer *gatherer)
{
    g_autoptr(GPtrArray) left = keyed_sorted(gatherer->open);
    FOR_EACH (struct open_gathering, open, left)
        give(gatherer, open);
    g_hash_table_unref(gatherer->open);
    g_hash_table_unref(gatherer->started);
    g_free(gatherer);
}
