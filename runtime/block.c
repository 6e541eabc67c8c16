#include "block.h"

#include "settings.h"
#include "space.h"

#include <string.h>

_Static_assert(offsetof(struct buffer, body) - offsetof(struct buffer, block) ==
                   sizeof(struct instr_block) + sizeof(struct instr_events_head),
               "a block is written in one piece");

size_t block_room(const struct buffer *buffer)
{
    size_t room = space_largest_block() - sizeof buffer->block - sizeof buffer->head;
    size_t size = room < sizeof buffer->body ? room : sizeof buffer->body;
    size_t taken =
        (size_t)(buffer->packer.out - buffer->body) + INSTR_MAX_NOTE + 2 * INSTR_ALIGNMENT;
    return size > taken ? (size - taken) / INSTR_MAX_PACKED_SLOT : 0;
}

bool block_begin(struct buffer *buffer, uint64_t position)
{
    struct instr_packer *packer = &buffer->packer;
    struct instr_events_head *head = &buffer->head;
    head->first_position = position;
    head->start_ns = packer->time_ns;
    head->depth = buffer->paused ? 0 : packer->depth;
    head->frames = instr_frames_named(head->depth);
    packer->events = 0;
    packer->note_groups = 0;
    packer->out = buffer->body;
    for (uint32_t i = head->depth - head->frames; i < head->depth; i++)
        packer->out = instr_put_varint(packer->out, packer->stack[i]);
    buffer->sieve.young = 0;
    /* Only here is the whole stack known. */
    return buffer->fold.is_active || !space_wants_totals() || !node_has_its_mappings() ||
           fold_begin(&buffer->fold, buffer->owner, head, packer->stack);
}

/* A cell comes before the fold, whose position then tells a reader whether the flag is true yet. */
static bool deliver(struct buffer *buffer)
{
    bool folds = buffer->fold.is_active && node_has_its_mappings();
    buffer->head.flags = folds ? INSTR_EVENTS_FOLDED : 0;
    if (!folds || settings.mode != INSTR_MODE_PROFILE) {
        instr_block_finish(&buffer->block);
        bool is_in_flight = folds || settings.mode == INSTR_MODE_FLIGHT;
        if (!(is_in_flight ? space_keep_newest : space_append)(&buffer->block))
            return false;
    }
    return !folds || fold_block(&buffer->fold, &buffer->head, buffer->body, buffer->packer.out);
}

static bool write_and_begin(struct buffer *buffer, size_t slot)
{
    struct instr_events_head *head = &buffer->head;
    head->end_position = buffer->ring->position + slot;
    head->end_ns = buffer->packer.time_ns;
    head->events = buffer->packer.events;
    head->note_groups = (uint16_t)buffer->packer.note_groups;
    memcpy(head->thread_name, buffer->ring->thread_name, sizeof head->thread_name);
    buffer->block = (struct instr_block){
        .kind = INSTR_BLOCK_EVENTS,
        .head_size = sizeof *head,
        .body_size = (uint32_t)(buffer->packer.out - buffer->body),
    };
    if (!deliver(buffer))
        return false;
    if (buffer->work)
        buffer->work = INSTR_RECORD_FLUSH;
    return block_begin(buffer, head->end_position);
}

/* Cuts the block before its last `count` entries, and moves them to the next. */
static bool write_holding(struct buffer *buffer, size_t slot, uint32_t count)
{
    struct instr_sieve *sieve = &buffer->sieve;
    struct instr_packer *packer = &buffer->packer;
    const struct instr_young_call *held = sieve->calls + sieve->young - count, first = *held;
    const struct instr_packer whole = *packer;
    size_t size = (size_t)(whole.out - first.out);
    memcpy(buffer->held, first.out, size);
    packer->out = first.out;
    packer->time_ns = first.before_ns;
    packer->events = first.events;
    packer->depth -= count;
    bool written = write_and_begin(buffer, slot);
    packer->depth = whole.depth;
    if (!written)
        return false;

    for (sieve->young = 0; sieve->young < count; sieve->young++) {
        struct instr_young_call call = held[sieve->young];
        call.out = packer->out + (call.out - first.out);
        call.events -= first.events;
        sieve->calls[sieve->young] = call;
    }
    memcpy(packer->out, buffer->held, size);
    packer->out += size;
    packer->time_ns = whole.time_ns;
    packer->events = whole.events - first.events;
    packer->note_groups = whole.note_groups;
    return true;
}

bool block_write(struct buffer *buffer, size_t slot, bool may_hold)
{
    const struct instr_sieve *sieve = &buffer->sieve;
    const struct instr_packer *packer = &buffer->packer;
    uint32_t count = may_hold ? instr_sieve_short_calls(sieve, sieve->young, packer->time_ns) : 0;
    while (count && packer->out - sieve->calls[sieve->young - count].out > BUFFER_MOST_HELD)
        count--;
    return count ? write_holding(buffer, slot, count) : write_and_begin(buffer, slot);
}
