#include "delays.h"

#include "gatherings.h"
#include "keyed.h"
#include "messages.h"
#include "output/format.h"
#include "rounds.h"

/* A call that completes several operations waits once: for the last data, then for receivers. */
struct shared_call {
    struct key key;
    uint32_t parts_seen;
    struct delay for_data, for_receiver;
};

struct fork {
    struct key key;
    struct stay stay;
};

/* For whom a non-blocking collective that never ended is waiting. */
struct absence {
    struct key key; /* the member's node, and its request */
    uint32_t node;
};

struct finder {
    Trace *trace;
    delay_consumer *consume;
    void *context;
    Ranks *ranks;
    Matcher *matcher;
    Gatherer *gatherer;
    GHashTable *shared_calls, *forks, *absences;
    GHashTable *in_teams; /* keys: a thread, and a team in which it has begun and not ended */
    struct sighting *last_wakes; /* for each thread */
    GArray *stuck;               /* struct sighting, with the job as its group */
    uint64_t lone_receives, partial_collectives;
};

static void give(const struct finder *finder, const struct delay *delay)
{
    if (delay->end_ns > delay->begin_ns || delay->is_unfinished)
        finder->consume(finder->context, delay);
}

static struct delay whole_stay(enum delay_kind kind, const struct stay *stay)
{
    return (struct delay){.kind = kind,
                          .thread = stay->thread,
                          .path = stay->path,
                          .begin_ns = stay->begin_ns,
                          .end_ns = stay->end_ns,
                          .is_unfinished = stay->end == STAY_UNFINISHED,
                          .cause_node = INSTR_NO_NODE,
                          .cause_thread = NO_THREAD,
                          .cause_ns = stay->end_ns};
}

static void blame(struct delay *delay, const struct thread *thread)
{
    delay->cause_thread = thread ? thread->index : NO_THREAD;
    delay->cause_node = thread ? thread->node->head.number : delay->cause_node;
}

/* It is empty if the cause came too early or too late to be one. */
static struct delay until(const struct finder *finder, enum delay_kind kind,
                          const struct stay *stay, const struct stay *cause, uint64_t cause_ns)
{
    struct delay delay = whole_stay(kind, stay);
    bool is_cause = cause->end && cause_ns > stay->begin_ns && cause_ns <= stay->end_ns;
    delay.cause_ns = delay.end_ns = is_cause ? cause_ns : stay->begin_ns;
    delay.is_unfinished = false;
    delay.cause_path = cause->path;
    blame(&delay, is_cause ? trace_thread(finder->trace, cause->thread) : NULL);
    return delay;
}

static void give_shared(const struct finder *finder, struct shared_call *call)
{
    give(finder, &call->for_data);
    call->for_receiver.begin_ns = MAX(call->for_receiver.begin_ns, call->for_data.end_ns);
    give(finder, &call->for_receiver);
}

static void offer(const struct finder *finder, const struct stay *stay, const struct delay *delay)
{
    if (stay->parts <= 1)
        return give(finder, delay);
    struct key key = KEY(stay->thread, stay->begin_ns, stay->end_ns);
    struct shared_call *call = KEYED_ENTRY(struct shared_call, finder->shared_calls, key);
    struct delay *longest =
        delay->kind == DELAY_LATE_RECEIVER ? &call->for_receiver : &call->for_data;
    if (delay->end_ns > longest->end_ns)
        *longest = *delay;
    if (++call->parts_seen == stay->parts) {
        give_shared(finder, call);
        g_hash_table_remove(finder->shared_calls, call);
    }
}

static void offer_message(const struct finder *finder, const struct message *message,
                          enum delay_kind kind, const struct stay *stay, const struct stay *cause)
{
    if (stay->end != STAY_ENDED)
        return;
    struct delay delay = until(finder, kind, stay, cause, cause->begin_ns);
    delay.has_tag = true;
    delay.tag = message->tag;
    offer(finder, stay, &delay);
}

static void take_message(void *context, const struct message *message)
{
    struct finder *finder = context;
    finder->lone_receives += !message->from.thread && !message->to.thread->is_set_aside;
    offer_message(finder, message, DELAY_LATE_SENDER, &message->probed, &message->from.call);
    offer_message(finder, message, DELAY_LATE_SENDER, &message->to.call, &message->from.call);
    offer_message(finder, message, DELAY_LATE_RECEIVER, &message->sent,
                  message->is_buffered ? &(struct stay){0} : &message->posted);
}

static int ready_earlier(const void *first, const void *second)
{
    const struct attendance *a = first, *b = second;
    return (a->ready_ns > b->ready_ns) - (a->ready_ns < b->ready_ns);
}

/* Of sorted members; the first if there is none. */
static const struct attendance *last_ready_by(const struct gathering *gathering, uint64_t time_ns)
{
    guint low = 0, high = gathering->members->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        *(gathering_member(gathering, middle)->ready_ns <= time_ns ? &low : &high) = middle;
    }
    return gathering_member(gathering, low);
}

/* The node of the lowest rank that never came, where that can be told. */
static uint32_t absent_node(const struct finder *finder, const struct gathering *gathering)
{
    g_autoptr(GHashTable) came = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < gathering->members->len; i++)
        g_hash_table_add(came, GUINT_TO_POINTER(gathering_member(gathering, i)->rank));
    return ranks_lowest_absent(finder->ranks, gathering->job, gathering->group, came);
}

/* The first that has begun in the barrier's team, and never came to the barrier. */
static const struct thread *absent_thread(const struct finder *finder,
                                          const struct gathering *barrier)
{
    const Trace *trace = finder->trace;
    g_autoptr(GHashTable) came = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < barrier->members->len; i++)
        g_hash_table_add(came, GUINT_TO_POINTER(gathering_member(barrier, i)->stay.thread));
    const struct node *node = trace_thread(trace, gathering_member(barrier, 0)->stay.thread)->node;
    for (guint i = trace_find_thread(trace, node->head.number, 0)->index;
         i < trace->every_thread->len && trace_thread(trace, i)->node == node; i++)
        if (keyed_find(finder->in_teams, KEY(i, barrier->group)) &&
            !g_hash_table_contains(came, GUINT_TO_POINTER(i)))
            return trace_thread(trace, i);
    return NULL;
}

static void give_unfinished(const struct finder *finder, struct delay delay, uint32_t cause_node,
                            const struct thread *cause)
{
    /* It may have waited long after its last event, so the cause is shown where that ended up. */
    if (trace_thread(finder->trace, delay.thread)->node->status.end == INSTR_END_UNKNOWN)
        delay.cause_ns = UINT64_MAX;
    delay.cause_node = cause_node;
    blame(&delay, cause ? cause : trace_find_thread(finder->trace, cause_node, 0));
    give(finder, &delay);
}

static struct key absence_key(const struct finder *finder, const struct stay *stay,
                              uint64_t request)
{
    return KEY(trace_thread(finder->trace, stay->thread)->node->head.number, request);
}

/* A member has waited for a late root, or else for the last to come while it was there. */
static void take_gathering(void *context, const struct gathering *gathering)
{
    static const enum delay_kind kinds[] = {[GATHERING_COLLECTIVE] = DELAY_COLLECTIVE,
                                            [GATHERING_BARRIER] = DELAY_BARRIER,
                                            [GATHERING_INIT] = DELAY_START,
                                            [GATHERING_FINALIZE] = DELAY_FINALIZE};
    struct finder *finder = context;
    enum delay_kind kind = kinds[gathering->kind];
    bool is_partial = gathering->members->len < gathering->size;
    bool is_of_threads = gathering->kind == GATHERING_BARRIER;
    uint32_t absent = is_partial && !is_of_threads ? absent_node(finder, gathering) : INSTR_NO_NODE;
    const struct thread *straggler =
        is_partial && is_of_threads ? absent_thread(finder, gathering) : NULL;
    finder->partial_collectives +=
        is_partial && (kind == DELAY_COLLECTIVE || kind == DELAY_BARRIER);
    g_array_sort(gathering->members, ready_earlier);
    const struct attendance *root = NULL;
    for (guint i = 0; gathering->pattern == INSTR_ROOT_TO_ALL && i < gathering->members->len; i++)
        if (gathering_member(gathering, i)->is_root)
            root = gathering_member(gathering, i);

    for (guint i = 0; i < gathering->members->len; i++) {
        const struct attendance *member = gathering_member(gathering, i);
        const struct stay *stay = &member->stay;
        if (is_partial && stay->end == STAY_UNSEEN)
            KEYED_ENTRY(struct absence, finder->absences,
                        absence_key(finder, stay, member->request))
                ->node = absent;
        if (stay->end < STAY_UNFINISHED)
            continue;
        bool root_is_late =
            root && root->ready_ns > stay->begin_ns && root->ready_ns <= stay->end_ns;
        const struct attendance *cause =
            root_is_late ? root : last_ready_by(gathering, stay->end_ns);
        bool hangs = stay->end == STAY_UNFINISHED && is_partial;
        struct delay delay = hangs ? whole_stay(kind, stay)
                                   : until(finder, kind, stay, &cause->arrival, cause->ready_ns);
        delay.begin_ns += member->busy_ns;
        if (hangs)
            give_unfinished(finder, delay, absent, straggler);
        else if (cause != member)
            offer(finder, stay, &delay);
    }
}

static const struct thread *thread_by_tid(const Trace *trace, const struct node *node, uint64_t tid)
{
    const struct thread *first = trace_find_thread(trace, node->head.number, 0);
    for (guint i = first->index;
         i < trace->every_thread->len && trace_thread(trace, i)->node == node; i++)
        if (trace_thread(trace, i)->tid == tid)
            return trace_thread(trace, i);
    return NULL;
}

static void take_lock_wait(const struct finder *finder, const struct node *node,
                           const struct sighting *sighting)
{
    static const enum delay_kind kinds[INSTR_WAIT_KINDS] = {
        [INSTR_WAIT_MUTEX] = DELAY_LOCK,          [INSTR_WAIT_RWLOCK] = DELAY_LOCK,
        [INSTR_WAIT_CONDITION] = DELAY_CONDITION, [INSTR_WAIT_BARRIER] = DELAY_BARRIER,
        [INSTR_WAIT_SEMAPHORE] = DELAY_SEMAPHORE, [INSTR_WAIT_JOIN] = DELAY_JOIN};
    struct delay delay = whole_stay(kinds[sighting->lock.kind], &sighting->stay);
    delay.has_object = true;
    delay.object = sighting->group;
    const struct thread *waker =
        trace_find_thread(finder->trace, node->head.number, sighting->lock.waker - 1);
    if (waker && waker->number + 1 == sighting->lock.waker) {
        blame(&delay, waker);
        /* The waiter's own figure is too late if it was preempted while it took its note. */
        const struct sighting *wake = &finder->last_wakes[waker->index];
        bool is_seen = wake->group == sighting->group && wake->time_ns > delay.begin_ns &&
                       wake->time_ns <= sighting->lock.wake_ns;
        delay.cause_ns = is_seen ? wake->time_ns : sighting->lock.wake_ns;
        delay.cause_path = is_seen ? wake->stay.path : 0;
    } else if (delay.is_unfinished) {
        blame(&delay,
              thread_by_tid(finder->trace, node,
                            delay.kind == DELAY_JOIN ? delay.object : sighting->lock.holder_tid));
    }
    give(finder, &delay);
}

static void take_team_note(const struct finder *finder, const struct node *node,
                           const struct sighting *sighting)
{
    struct key key = KEY(node->head.number, sighting->group);
    const struct fork *fork = keyed_find(finder->forks, key);
    struct key own_key = KEY(sighting->stay.thread, sighting->group);
    if (sighting->type == INSTR_NOTE_TEAM_BEGIN)
        KEYED_ENTRY(struct key, finder->in_teams, own_key);
    else if (sighting->type == INSTR_NOTE_TEAM_END)
        g_hash_table_remove(finder->in_teams, &own_key);

    if (sighting->type == INSTR_NOTE_TEAM_FORK) {
        KEYED_ENTRY(struct fork, finder->forks, key)->stay = sighting->stay;
    } else if (sighting->type == INSTR_NOTE_TEAM_JOIN) {
        g_hash_table_remove(finder->forks, &key);
    } else if (sighting->type == INSTR_NOTE_TEAM_BEGIN && fork &&
               fork->stay.thread != sighting->stay.thread) {
        struct stay idle = sighting->stay;
        idle.begin_ns = 0;
        struct delay delay = until(finder, DELAY_START, &idle, &fork->stay, fork->stay.begin_ns);
        give(finder, &delay);
    }
}

static void take_sightings(void *context, struct sighting *sightings, size_t count)
{
    struct finder *finder = context;
    const struct node *node = trace_thread(finder->trace, sightings->stay.thread)->node;
    struct rank own = ranks_take(finder->ranks, sightings, count);
    matcher_take(finder->matcher, own, sightings, count);
    gatherer_take(finder->gatherer, own, sightings, count);
    for (struct sighting *sighting = sightings; sighting < sightings + count; sighting++) {
        if (sighting->type == INSTR_NOTE_WAITED) {
            take_lock_wait(finder, node, sighting);
        } else if (sighting->type == INSTR_NOTE_WAKE) {
            finder->last_wakes[sighting->stay.thread] = *sighting;
        } else if (sighting->type >= INSTR_OPENMP_NOTES) {
            take_team_note(finder, node, sighting);
        } else if (sighting->type == INSTR_NOTE_AWAIT) {
            sighting->group = own.job;
            g_array_append_val(finder->stuck, *sighting);
        }
    }
}

static void give_stuck(const struct finder *finder, const struct sighting *sighting)
{
    bool is_message = sighting->awaited != INSTR_AWAITS_COLLECTIVE;
    struct delay delay = whole_stay(!is_message                              ? DELAY_COLLECTIVE
                                    : sighting->awaited == INSTR_AWAITS_SEND ? DELAY_LATE_RECEIVER
                                                                             : DELAY_LATE_SENDER,
                                    &sighting->stay);
    delay.has_tag = is_message && sighting->tag >= 0;
    delay.tag = sighting->tag;
    const struct absence *absence =
        keyed_find(finder->absences, absence_key(finder, &sighting->stay, sighting->request));
    give_unfinished(
        finder, delay,
        is_message ? ranks_node_number(finder->ranks, (uint32_t)sighting->group, sighting->peer)
        : absence  ? absence->node
                   : INSTR_NO_NODE,
        NULL);
}

static void tell_count(GPtrArray *gaps, uint64_t count, const char *what)
{
    if (count)
        g_ptr_array_add(gaps, g_strdup_printf("%s: %s.", what, FORMATTED(format_count, count)));
}

static void tell_of_windows_and_files(const Trace *trace, GPtrArray *gaps)
{
    bool has_any = false;
    FOR_EACH (struct function, function, trace->functions)
        has_any |= g_str_has_prefix(function->name, "MPI_Win_") ||
                   g_str_has_prefix(function->name, "MPI_File_");
    if (has_any)
        g_ptr_array_add(gaps, g_strdup("Waiting inside MPI_Win_* and MPI_File_* counts as work; "
                                       "`instr report --by node` shows who came late to them."));
}

void delays_read(Trace *trace, CallPaths *paths, GPtrArray *gaps, delay_consumer *consume,
                 void *context)
{
    g_autoptr(Ranks) ranks = ranks_new(trace);
    g_autoptr(GHashTable) shared_calls = keyed_new();
    g_autoptr(GHashTable) forks = keyed_new();
    g_autoptr(GHashTable) absences = keyed_new();
    g_autoptr(GHashTable) in_teams = keyed_new();
    g_autoptr(GArray) stuck = g_array_new(false, false, sizeof(struct sighting));
    g_autofree struct sighting *last_wakes = g_new0(struct sighting, trace->every_thread->len);
    struct finder finder = {trace,
                            consume,
                            context,
                            ranks,
                            .shared_calls = shared_calls,
                            .forks = forks,
                            .absences = absences,
                            .in_teams = in_teams,
                            .last_wakes = last_wakes,
                            .stuck = stuck};
    finder.matcher = matcher_new(trace, ranks, take_message, &finder);
    finder.gatherer = gatherer_new(trace, take_gathering, &finder);
    rounds_read(trace, DELAY_NOTE_GROUPS, paths, take_sightings, &finder);
    matcher_finish(finder.matcher);
    gatherer_finish(finder.gatherer);
    g_autoptr(GPtrArray) left = keyed_sorted(shared_calls);
    FOR_EACH (struct shared_call, call, left)
        give_shared(&finder, call);
    for (guint i = 0; i < stuck->len; i++)
        give_stuck(&finder, &g_array_index(stuck, struct sighting, i));

    ranks_tell_gaps(ranks, gaps);
    tell_of_windows_and_files(trace, gaps);
    tell_count(gaps, finder.lone_receives,
               "Receives whose send is not in the trace, and whose waits are not counted");
    tell_count(gaps, finder.partial_collectives,
               "Collectives and barriers that lack a member, and whose waits may be longer");
}
