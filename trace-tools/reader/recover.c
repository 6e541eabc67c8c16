#include "recover.h"

#include "instr_ring.h"

#include <string.h>

enum {
    MOST_SLOTS = 1 << 18
};

static const struct instr_ring *as_ring(struct bytes bytes, size_t *slots)
{
    size_t size = (size_t)(bytes.end - bytes.next);
    *slots = (size - sizeof(struct instr_ring)) / sizeof(uint64_t);
    return size >= sizeof(struct instr_ring) && *slots <= MOST_SLOTS ? (const void *)bytes.next
                                                                     : NULL;
}

bool ring_thread(struct bytes bytes, uint32_t *number)
{
    size_t slots;
    const struct instr_ring *ring = as_ring(bytes, &slots);
    if (!ring || ring->checksum != instr_ring_checksum(ring))
        return false;
    *number = ring->thread;
    return true;
}

/* Slots have no checksum, so each must fit what came before it. */
static bool is_plausible(uint64_t slot, const struct instr_packer *packer, const struct node *node)
{
    uint32_t code = (uint32_t)slot, value = code & INSTR_MAX_ID;
    switch (code >> INSTR_SLOT_VALUE_BITS) {
    case 0:
        return code == INSTR_SLOT_EXIT ? packer->depth > 0
                                       : value - INSTR_FIRST_ID < node->functions->len;
    case INSTR_RECORD_UNWIND:
    case INSTR_RECORD_SUSPEND:
        return value < packer->depth;
    default:
        return true;
    }
}

static size_t pack_plausible(struct instr_packer *packer, const struct instr_ring *ring,
                             size_t index, size_t limit, size_t slots, const struct node *node)
{
    while (index < limit && is_plausible(ring->slots[index], packer, node)) {
        size_t used = instr_pack_at(packer, ring->slots, index, slots);
        if (!used)
            break;
        index += used;
    }
    return index;
}

enum recovery ring_recover(struct bytes bytes, struct section *section)
{
    size_t slots;
    uint32_t number;
    const struct instr_ring *ring = as_ring(bytes, &slots);
    if (!ring_thread(bytes, &number))
        return ring && ring->checksum == INSTR_RING_IDLE ? RING_SPENT : RING_DAMAGED;
    struct thread *thread = section_thread(section, number);
    uint64_t position = thread_position(thread);
    uint64_t written = position > ring->position ? position - ring->position : 0;
    if (written >= slots)
        return RING_SPENT;

    g_autofree struct instr_block *block =
        g_malloc(sizeof *block + slots * INSTR_MAX_PACKED_SLOT + BODY_SLACK);
    *block = (struct instr_block){.kind = INSTR_BLOCK_EVENTS};
    uint8_t *body = instr_block_body(block);
    /* The slots that a block holds already are packed only to learn the state after them. */
    struct instr_packer packer = {
        .out = body, .depth = ring->depth, .epoch_ns = ring->epoch_ns, .time_ns = ring->time_ns};
    if (pack_plausible(&packer, ring, 0, written, slots, section->node) != written)
        return RING_DAMAGED;
    struct block_ref ref = {.head = {.thread = number,
                                     .tid = ring->tid,
                                     .first_position = ring->position + written,
                                     .start_ns = packer.time_ns,
                                     .depth = packer.depth}};
    packer.out = body;
    packer.events = packer.note_groups = 0;
    size_t end = pack_plausible(&packer, ring, written, slots, slots, section->node);

    ref.head.end_position = ring->position + end;
    ref.head.end_ns = packer.time_ns;
    ref.head.events = packer.events;
    ref.head.note_groups = (uint16_t)packer.note_groups;
    memcpy(ref.head.thread_name, ring->thread_name, sizeof ring->thread_name);
    block->body_size = (uint32_t)(packer.out - body);
    memset(packer.out, 0, BODY_SLACK);
    ref.recovered = g_memdup2(block, sizeof *block + block->body_size + BODY_SLACK);
    thread_add_block(thread, &ref);

    uint64_t empty = instr_slot(ring->stamp + (uint32_t)end, INSTR_SLOT_EMPTY);
    return end == slots || ring->slots[end] == empty ? RING_CURRENT : RING_DAMAGED;
}
