#include "communicators.h"

#include "stock.h"

enum {
    ID_BITS = 49, /* seven bytes in a note */
    LONGEST_NAME = 128,
};

static struct stock stock = EMPTY_STOCK;
static struct map by_handle;
/* How many communicators were made from the same members, where there is no common parent. */
static struct map times_made;
static struct communicator *world;

static uint64_t mix(uint64_t id, uint64_t number)
{
    id = (id ^ id >> 31) * UINT64_C(0xBF58476D1CE4E5B9) + number;
    id = (id ^ id >> 29) * UINT64_C(0x94D049BB133111EB);
    return (id ^ id >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - ID_BITS) | 2;
}

static int world_rank(word group, int rank)
{
    int translated = UNDEFINED;
    PMPI(Group_translate_ranks, group, 1, &rank, world->peer_group, &translated);
    return translated < 0 ? INSTR_NO_PEER : translated;
}

int communicator_peer(struct communicator *communicator, int rank)
{
    enum {
        BIAS = 1 - INSTR_NO_PEER /* so that 0 is free */
    };
    if (communicator == world)
        return rank;
    if (unlikely(!communicator->peer_ranks) &&
        !(communicator->peer_ranks = memory_map((size_t)communicator->peers * sizeof(int))))
        return world_rank(communicator->peer_group, rank);
    int *known = &communicator->peer_ranks[rank];
    if (unlikely(!*known))
        *known = world_rank(communicator->peer_group, rank) + BIAS;
    return *known - BIAS;
}

/* Of the world ranks of its first `count` members. */
static uint64_t group_digest(word group, int count)
{
    uint64_t digest = 0;
    for (int rank = 0; rank < count; rank++)
        digest = mix(digest, (uint64_t)world_rank(group, rank));
    return digest;
}

static void note_name(struct communicator *communicator, const char *name)
{
    uint8_t bytes[INSTR_MAX_VARINT + LONGEST_NAME];
    uint8_t *end = instr_put_varint(bytes, communicator->id);
    for (size_t i = 0; i < LONGEST_NAME && name[i]; i++)
        *end++ = (uint8_t)name[i];
    services->note_record(INSTR_NOTE_COMMUNICATOR_NAME, bytes, (size_t)(end - bytes));
}

enum identity {
    AS_IT_IS,
    BY_FIRST_MEMBER,
    BY_ALL_MEMBERS,
};

static uint64_t complete_id(const struct communicator *made, word local_group, enum identity by)
{
    if (by == AS_IT_IS || made->id == INSTR_UNKNOWN_COMMUNICATOR)
        return made->id;
    /* A sum, which is the same from both sides. */
    uint64_t members = group_digest(local_group, by == BY_ALL_MEMBERS ? made->size : 1);
    if (made->has_two_groups)
        members += group_digest(made->peer_group, by == BY_ALL_MEMBERS ? made->peers : 1);
    uint64_t id = mix(made->id, members);
    if (by == BY_FIRST_MEMBER)
        return id;
    uint64_t *times = map_add(&times_made, id);
    return times ? mix(id, ++*times) : INSTR_UNKNOWN_COMMUNICATOR;
}

static void describe(struct call *call, struct communicator *made, word handle, enum identity by)
{
    int has_two_groups = 0;
    word local_group = 0;
    PMPI(Comm_test_inter, handle, &has_two_groups);
    PMPI(Comm_rank, handle, &made->rank);
    PMPI(Comm_group, handle, &local_group);
    PMPI(Group_size, local_group, &made->size);
    if (has_two_groups)
        PMPI(Comm_remote_group, handle, &made->peer_group);
    else
        made->peer_group = local_group;
    PMPI(Group_size, made->peer_group, &made->peers);
    made->has_two_groups = has_two_groups;
    made->is_described = true;
    made->id = complete_id(made, local_group, by);

    bool is_second = has_two_groups && world_rank(local_group, 0) > world_rank(made->peer_group, 0);
    struct instr_message is = {.communicator = made->id,
                               .parent = made->parent,
                               .size = (uint64_t)communicator_size(made),
                               .position = (uint64_t)made->rank + (is_second ? made->peers : 0),
                               .flags = has_two_groups ? INSTR_TWO_GROUPS : 0};
    if (has_two_groups)
        PMPI(Group_free, &local_group);
    if (made == world || made->id == INSTR_UNKNOWN_COMMUNICATOR)
        return;
    if (call)
        note_at_end(call, INSTR_NOTE_COMMUNICATOR, &is);
    else
        note(INSTR_NOTE_COMMUNICATOR, &is);
    if (handle == abi.self)
        note_name(made, "MPI_COMM_SELF");
}

static struct communicator *add(word handle, uint64_t id, uint64_t parent)
{
    if (!handle || handle == abi.no_communicator)
        return NULL;
    communicator_release((struct communicator *)map_take(&by_handle, handle));
    struct communicator *made = stock_take(&stock, sizeof *made);
    uint64_t *place = made ? map_add(&by_handle, handle) : NULL;
    if (!place)
        return NULL;
    *place = (uint64_t)made;
    *made = (struct communicator){.id = id, .parent = parent, .users = 1};
    order_start(&made->order);
    return made;
}

bool communicators_start(void)
{
    world = add(abi.world, INSTR_WORLD, 0);
    if (world)
        describe(NULL, world, abi.world, AS_IT_IS);
    return world && add(abi.self, mix(0, (uint64_t)world->rank), 0);
}

int communicators_own_rank(void)
{
    return world->rank;
}

struct communicator *communicator_use(word handle)
{
    handle = handle_of(handle);
    struct communicator *found = world;
    if (handle != abi.world) {
        const uint64_t *place = map_find(&by_handle, handle);
        found = place ? (struct communicator *)*place : add(handle, INSTR_UNKNOWN_COMMUNICATOR, 0);
        if (!found)
            return NULL;
        if (unlikely(!found->is_described))
            describe(NULL, found, handle, AS_IT_IS);
    }
    found->users++;
    return found;
}

void communicator_release(struct communicator *communicator)
{
    if (!communicator || likely(--communicator->users))
        return;
    if (communicator->is_described)
        PMPI(Group_free, &communicator->peer_group);
    if (communicator->peer_ranks)
        sys(SYS_munmap, communicator->peer_ranks, (size_t)communicator->peers * sizeof(int));
    order_clear(&communicator->order);
    stock_return(&stock, communicator);
}

static void make(struct call *call, word handle, uint64_t id, uint64_t parent, enum identity by)
{
    struct communicator *made = add(handle, id, parent);
    /* MPI can say nothing of an immediate duplicate yet. */
    if (made && !(call->traits & IMMEDIATE))
        describe(call, made, handle, by);
}

void communicator_derive(struct call *call, const struct communicator *parent, uint64_t instance,
                         word handle)
{
    make(call, handle, parent->id ? mix(parent->id, instance) : 0, parent->id, BY_FIRST_MEMBER);
}

/* Only the new members call it, so it is none of the parent's collectives. */
int handle_create_group(struct call *call)
{
    struct communicator *parent = communicator_use(call->arguments[0]);
    int tag = (int)call->arguments[2], result = forward(call);
    if (parent && result == SUCCESS)
        make(call, handle_at(*last_argument(call), 0),
             parent->id ? mix(parent->id, ~(uint64_t)tag) : 0, parent->id, BY_ALL_MEMBERS);
    communicator_release(parent);
    return result;
}

/* The two groups come from different parents, and only their leaders need to give the tag. */
int handle_create_bridge(struct call *call)
{
    int result = forward(call);
    if (result == SUCCESS)
        make(call, handle_at(*last_argument(call), 0), mix(0, UINT64_MAX), 0, BY_ALL_MEMBERS);
    return result;
}

int handle_set_name(struct call *call)
{
    int result = forward(call);
    struct communicator *named = result == SUCCESS ? communicator_use(call->arguments[0]) : NULL;
    if (named && named->id)
        note_name(named, (const char *)call->arguments[1]);
    communicator_release(named);
    return result;
}

/* Its attributes' callbacks may still use it, and another thread may get its handle at once. */
int handle_free(struct call *call)
{
    word handle = call->arguments[0] ? handle_at(call->arguments[0], 0) : 0;
    struct communicator *freed = communicator_use(handle);
    int result = forward(call);
    const uint64_t *place = map_find(&by_handle, handle);
    if (result == SUCCESS && place && *place == (uint64_t)freed)
        communicator_release((struct communicator *)map_take(&by_handle, handle));
    communicator_release(freed);
    return result;
}
