#include "otf2_mpi.h"

#include <inttypes.h>

/* A rank, or a communicator, of one of the runs that are read together. */
struct key {
    uint64_t run_id, number;
};

struct communicator {
    uint32_t number;
    char *name;
    GArray *members; /* uint64_t: the ranks that have used it */
};

struct mpi_records {
    GHashTable *ranks; /* each one too high, so that none is NULL */
    GArray *locations; /* uint64_t: each rank's first */
    GHashTable *by_id;
    GPtrArray *communicators;

    const struct node *node;
    OTF2_EvtWriter *events;
    /* A receive is a blocking one if nothing stands between its two notes. */
    uint64_t posted, posted_ns;
    struct instr_message collective; /* a blocking one, which ends with its call */
    uint32_t collective_depth;       /* the calls that are open from that one on, or 0 */
};

static guint key_hash(const void *key)
{
    return g_int64_hash(&((const struct key *)key)->number);
}

static gboolean key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key)) == 0;
}

static void communicator_free(void *data)
{
    struct communicator *communicator = data;
    g_free(communicator->name);
    g_array_unref(communicator->members);
    g_free(communicator);
}

MpiRecords *mpi_records_new(const Trace *trace)
{
    MpiRecords *records = g_new0(MpiRecords, 1);
    records->ranks = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
    records->by_id = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
    records->locations = g_array_new(false, false, sizeof(uint64_t));
    records->communicators = g_ptr_array_new_with_free_func(communicator_free);
    uint64_t location = 0;
    FOR_EACH_THREAD (thread, trace) {
        struct key key = {thread->node->head.run_id, node_rank(thread->node)};
        if (part_has_notes(part_whole(thread), MESSAGE_NOTE_GROUPS) &&
            !g_hash_table_contains(records->ranks, &key)) {
            g_array_append_val(records->locations, location);
            g_hash_table_insert(records->ranks, g_memdup2(&key, sizeof key),
                                GUINT_TO_POINTER(records->locations->len));
        }
        location++;
    }
    return records;
}

void mpi_records_free(MpiRecords *records)
{
    g_hash_table_unref(records->ranks);
    g_hash_table_unref(records->by_id);
    g_array_unref(records->locations);
    g_ptr_array_unref(records->communicators);
    g_free(records);
}

void mpi_records_begin_thread(MpiRecords *records, const struct node *node, OTF2_EvtWriter *events)
{
    records->node = node;
    records->events = events;
    records->collective_depth = 0;
}

/* OTF2_UNDEFINED_UINT32 if the trace lacks it. */
static uint32_t rank_of(const MpiRecords *records, int64_t peer)
{
    struct key key = {records->node->head.run_id, (uint64_t)peer};
    return GPOINTER_TO_UINT(g_hash_table_lookup(records->ranks, &key)) - 1;
}

static struct communicator *use_communicator(MpiRecords *records, uint64_t id)
{
    struct key key = {records->node->head.run_id, id};
    struct communicator *found = g_hash_table_lookup(records->by_id, &key);
    if (!found) {
        found = g_new(struct communicator, 1);
        *found = (struct communicator){records->communicators->len,
                                       id == INSTR_WORLD ? g_strdup("MPI_COMM_WORLD")
                                                         : g_strdup_printf("%" PRIx64, id),
                                       g_array_new(false, false, sizeof(uint64_t))};
        g_ptr_array_add(records->communicators, found);
        g_hash_table_insert(records->by_id, g_memdup2(&key, sizeof key), found);
    }
    GArray *members = found->members;
    uint64_t own = rank_of(records, node_rank(records->node));
    if (own < records->locations->len &&
        (!members->len || g_array_index(members, uint64_t, members->len - 1) != own))
        g_array_append_val(members, own);
    return found;
}

static OTF2_CollectiveOp operation_of(const struct instr_message *is)
{
#define OTF2_COLLECTIVE_OP_NEIGHBOURS OTF2_COLLECTIVE_OP_ALLTOALLV /* the nearest that it has */
#define OPERATION(constant, word, pattern) OTF2_COLLECTIVE_OP_##constant,
    static const OTF2_CollectiveOp operations[] = {INSTR_COLLECTIVES(OPERATION)};
    return operations[is->operation];
}

static void end_collective(MpiRecords *records, uint64_t time_ns)
{
    const struct instr_message *is = &records->collective;
    OTF2_EvtWriter_MpiCollectiveEnd(records->events, NULL, time_ns, operation_of(is),
                                    use_communicator(records, is->communicator)->number,
                                    rank_of(records, is->peer), is->bytes, is->received_bytes);
    records->collective_depth = 0;
}

void mpi_records_catch_up(MpiRecords *records, const struct event *call)
{
    if (records->posted)
        OTF2_EvtWriter_MpiIrecvRequest(records->events, NULL, records->posted_ns, records->posted);
    records->posted = 0;
    if (!call || !records->collective_depth)
        return;
    if (event_opens(call))
        records->collective_depth++;
    else if (--records->collective_depth == 0)
        end_collective(records, call->time_ns);
}

static void write_transfer(MpiRecords *records, uint64_t time_ns, const struct message_note *note,
                           bool is_blocking)
{
    const struct instr_message *is = &note->is;
    uint32_t peer = rank_of(records, is->peer), tag = (uint32_t)is->tag;
    uint32_t in = use_communicator(records, is->communicator)->number;
    bool sends = note->type == INSTR_NOTE_SEND;
    if (is_blocking)
        (sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(records->events, NULL, time_ns,
                                                                  peer, in, tag, is->bytes);
    else
        (sends ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
            records->events, NULL, time_ns, peer, in, tag, is->bytes, is->request);
}

static void begin_collective(MpiRecords *records, uint64_t time_ns, const struct instr_message *is)
{
    if (is->request) {
        OTF2_EvtWriter_NonBlockingCollectiveRequest(records->events, NULL, time_ns, is->request);
        return;
    }
    if (records->collective_depth)
        end_collective(records, time_ns);
    OTF2_EvtWriter_MpiCollectiveBegin(records->events, NULL, time_ns);
    records->collective = *is;
    records->collective_depth = 1;
}

bool mpi_records_write(MpiRecords *records, uint64_t time_ns, const struct message_note *note)
{
    const struct instr_message *is = &note->is;
    OTF2_EvtWriter *events = records->events;
    bool has_peer = rank_of(records, is->peer) != OTF2_UNDEFINED_UINT32;
    bool is_blocking =
        !is->request || (note->type == INSTR_NOTE_RECEIVE && is->request == records->posted);
    if (note->type == INSTR_NOTE_SEQUENCE || note->type == INSTR_NOTE_AWAIT)
        return true;
    if (is->request == records->posted && note->type == INSTR_NOTE_RECEIVE)
        records->posted = 0;
    mpi_records_catch_up(records, NULL);
    switch (note->type) {
    case INSTR_NOTE_SEND:
    case INSTR_NOTE_RECEIVE:
        if (has_peer)
            write_transfer(records, time_ns, note, is_blocking);
        return has_peer;
    case INSTR_NOTE_POST:
        records->posted = is->request;
        records->posted_ns = time_ns;
        return true;
    case INSTR_NOTE_SENT:
        if (has_peer)
            OTF2_EvtWriter_MpiIsendComplete(events, NULL, time_ns, is->request);
        return has_peer;
    case INSTR_NOTE_CANCELLED:
        if (is->request)
            OTF2_EvtWriter_MpiRequestCancelled(events, NULL, time_ns, is->request);
        return is->request;
    case INSTR_NOTE_COLLECTIVE:
        begin_collective(records, time_ns, is);
        return true;
    case INSTR_NOTE_COLLECTIVE_DONE:
        OTF2_EvtWriter_NonBlockingCollectiveComplete(
            events, NULL, time_ns, operation_of(is),
            use_communicator(records, is->communicator)->number, rank_of(records, is->peer),
            is->bytes, is->received_bytes, is->request);
        return true;
    case INSTR_NOTE_WORLD:
    case INSTR_NOTE_COMMUNICATOR:
        use_communicator(records, note->type == INSTR_NOTE_WORLD ? INSTR_WORLD : is->communicator);
        return true;
    case INSTR_NOTE_COMMUNICATOR_NAME: {
        struct communicator *named = use_communicator(records, is->communicator);
        g_free(named->name);
        named->name = message_note_name(note);
        return true;
    }
    default:
        return false;
    }
}

void mpi_records_define(MpiRecords *records, OTF2_GlobalDefWriter *definitions,
                        string_definer *string, void *context)
{
    if (!records->locations->len)
        return;
    OTF2_GlobalDefWriter_WriteGroup(definitions, 0, string(context, ""),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, records->locations->len,
                                    (uint64_t *)(void *)records->locations->data);
    FOR_EACH (struct communicator, each, records->communicators) {
        OTF2_StringRef name = string(context, each->name);
        OTF2_GlobalDefWriter_WriteGroup(definitions, each->number + 1, name,
                                        OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_GLOBAL_MEMBERS, each->members->len,
                                        (uint64_t *)(void *)each->members->data);
        OTF2_GlobalDefWriter_WriteComm(definitions, each->number, name, each->number + 1,
                                       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
}
