#include "recover.h"

#include "instr_sieve.h"

#include <string.h>

enum {
    MOST_SLOTS = 1 << 18
};

/* A ring while its slots are packed again. */
struct replay {
    const struct instr_ring *ring;
    size_t slots;
    const struct node *node;
    uint32_t named;  /* of the calls open at its start; a ring of version 1 names none */
    uint32_t hidden; /* the outer calls whose ids are not known */
    uint32_t *ids;   /* of the others */
    struct instr_packer packer;
    struct instr_sieve *sieve; /* or NULL */
};

static const struct instr_ring *as_ring(struct bytes bytes, size_t *slots)
{
    size_t size = (size_t)(bytes.end - bytes.next);
    if (size < sizeof(struct instr_ring) + sizeof(uint64_t))
        return NULL;
    *slots =
        (size_t)1 << (g_bit_storage((size - sizeof(struct instr_ring)) / sizeof(uint64_t)) - 1);
    return *slots <= MOST_SLOTS ? (const void *)bytes.next : NULL;
}

/* Slots have no checksum, so each must fit what came before it. */
static bool is_plausible(uint64_t slot, const struct instr_packer *packer, const struct node *node)
{
    uint32_t code = (uint32_t)slot, value = code & INSTR_MAX_ID;
    switch (code >> INSTR_SLOT_VALUE_BITS) {
    case 0:
    case INSTR_RECORD_STAND_IN:
        return code == INSTR_SLOT_EXIT ? packer->depth > 0
                                       : value - INSTR_FIRST_ID < node->functions->len;
    case INSTR_RECORD_UNWIND:
    case INSTR_RECORD_SUSPEND:
        return value < packer->depth;
    default:
        return true;
    }
}

static size_t pack_one(struct replay *replay, const uint64_t *slots, size_t index, size_t size)
{
    struct instr_packer *packer = &replay->packer;
    uint32_t depth = packer->depth;
    if (!is_plausible(slots[index], packer, replay->node))
        return 0;
    size_t used = replay->sieve ? instr_sieve_at(replay->sieve, packer, slots, index, size)
                                : instr_pack_at(packer, slots, index, size);
    replay->hidden = MIN(replay->hidden, packer->depth);
    if (packer->depth > depth)
        replay->ids[depth - replay->hidden] = (uint32_t)slots[index] & INSTR_MAX_ID;
    return used;
}

static size_t pack_plausible(struct replay *replay, size_t index, size_t limit)
{
    for (size_t used = 1; used && index < limit; index += used)
        used = pack_one(replay, replay->ring->slots, index, replay->slots);
    return index;
}

static struct instr_events_head begin_block(struct replay *replay, size_t index, uint8_t *body)
{
    struct instr_packer *packer = &replay->packer;
    uint32_t known = packer->depth - replay->hidden;
    struct instr_events_head head = {.thread = replay->ring->thread,
                                     .tid = replay->ring->tid,
                                     .first_position = replay->ring->position + index,
                                     .start_ns = packer->time_ns,
                                     .depth = packer->depth,
                                     .frames = instr_frames_named(known)};
    memcpy(head.thread_name, replay->ring->thread_name, sizeof head.thread_name);
    packer->out = body;
    packer->events = packer->note_groups = 0;
    for (uint32_t i = known - head.frames; i < known; i++)
        packer->out = instr_put_varint(packer->out, replay->ids[i]);
    return head;
}

/* The times of their entries went with the process, and are a little too late here. */
static void enter_held_calls(struct replay *replay, uint32_t held)
{
    for (; held; held--) {
        uint64_t slot = replay->ids[replay->packer.depth - replay->hidden];
        uint64_t epoch_ns = replay->packer.epoch_ns;
        replay->packer.epoch_ns = 0;
        pack_one(replay, &slot, 0, 1);
        replay->packer.epoch_ns = epoch_ns;
    }
}

/* `written` slots are in blocks or totals already, and are packed only to learn the state. */
static bool add_rest(struct replay *replay, struct thread *thread, uint64_t written)
{
    const struct instr_ring *ring = replay->ring;
    size_t most_events = replay->slots + INSTR_MAX_FRAMES;
    g_autofree uint8_t *body = replay->packer.out =
        g_malloc(most_events * INSTR_MAX_PACKED_SLOT + INSTR_MAX_NOTE + BODY_SLACK);
    size_t start = pack_plausible(replay, 0, MIN(written, replay->slots));
    uint32_t held = written ? 0 : MIN(ring->held, replay->named);
    replay->packer.depth -= held;
    struct block_ref ref = {.head = begin_block(replay, start, body)};

    g_autofree struct instr_sieve *sieve = NULL;
    if (replay->node->head.min_duration_ns) {
        sieve = replay->sieve = g_new0(struct instr_sieve, 1);
        sieve->shortest_ns = replay->node->head.min_duration_ns;
    }
    enter_held_calls(replay, held);
    /* If the ring ends sooner, it is an older copy, and gives only a stack. */
    size_t end = start < written ? start : pack_plausible(replay, start, replay->slots);
    ref.head.flags = start < written ? INSTR_EVENTS_FOLDED : 0;
    ref.head.end_position = ring->position + end;
    ref.head.end_ns = replay->packer.time_ns;
    ref.head.events = replay->packer.events;
    ref.head.note_groups = (uint16_t)replay->packer.note_groups;
    ref.recovered = block_of_body((struct bytes){body, replay->packer.out});
    thread_add_block(thread, &ref);
    return end == replay->slots || written >= replay->slots ||
           ring->slots[end] == instr_slot(ring->stamp + (uint32_t)end, INSTR_SLOT_EMPTY);
}

bool ring_recover(struct bytes bytes, struct section *section)
{
    size_t slots;
    const struct instr_ring *ring = as_ring(bytes, &slots);
    if (!ring || ring->checksum != instr_ring_checksum(ring))
        return ring && ring->checksum == INSTR_RING_IDLE;
    struct thread *thread = section_thread(section, ring->thread);
    uint64_t position = MAX(thread_position(thread), thread->folded_position);
    uint64_t written = position > ring->position ? position - ring->position : 0;
    /* Totals say nothing of the stack, so that of a lap that has just been folded is still news. */
    if (written >= slots && (thread_position(thread) > ring->position || !section->node->running))
        return true;

    bool has_frames = (size_t)(bytes.end - bytes.next) >= instr_ring_bytes(slots);
    uint32_t named = has_frames ? instr_frames_named(ring->depth) : 0;
    g_autofree uint32_t *ids = g_new(uint32_t, named + slots);
    memcpy(ids, ring->slots + slots, named * sizeof *ids);
    struct replay replay = {
        .ring = ring,
        .slots = slots,
        .node = section->node,
        .named = named,
        .hidden = ring->depth - named,
        .ids = ids,
        .packer = {.depth = ring->depth, .epoch_ns = ring->epoch_ns, .time_ns = ring->time_ns}};
    return add_rest(&replay, thread, written);
}
