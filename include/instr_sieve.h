/*
 * INSTR_MIN_DURATION: a packer that takes a call back when it turns out to be short. The runtime
 * uses it on full rings, and the reader on what a dead process left in one.
 */
#ifndef INSTR_SIEVE_H
#define INSTR_SIEVE_H

#include "instr_ring.h"

struct instr_sieve {
    uint64_t shortest_ns;
    uint64_t work_ns; /* the tracer's so far, which makes no call long */
    /* The innermost open calls, which can still be taken back: the packer as it was before each. */
    uint32_t young;
    struct instr_young_call {
        uint8_t *out;
        uint64_t before_ns;
        uint64_t entered_ns;
        uint64_t work_ns;
        uint32_t events;
    } calls[INSTR_MAX_FRAMES];
};

static inline bool instr_sieve_is_short(const struct instr_sieve *sieve, uint32_t index,
                                        uint64_t now_ns)
{
    const struct instr_young_call *call = &sieve->calls[index];
    return now_ns - call->entered_ns < sieve->shortest_ns + (sieve->work_ns - call->work_ns);
}

/* How many of the innermost `count` calls would be short if they ended now. */
static inline uint32_t instr_sieve_short_calls(const struct instr_sieve *sieve, uint32_t count,
                                               uint64_t now_ns)
{
    uint32_t found = 0;
    while (found < count && found < sieve->young &&
           instr_sieve_is_short(sieve, sieve->young - 1 - found, now_ns))
        found++;
    return found;
}

/* After `ended` calls have ended. */
static inline void instr_sieve_ended(struct instr_sieve *sieve, struct instr_packer *packer,
                                     uint32_t ended)
{
    uint64_t now_ns = packer->time_ns;
    uint32_t dropped = instr_sieve_short_calls(sieve, ended, now_ns);
    sieve->young -= dropped;
    if (dropped) {
        const struct instr_young_call *call = &sieve->calls[sieve->young];
        packer->out = call->out;
        packer->time_ns = call->before_ns;
        packer->events = call->events;
        if (sieve->work_ns != call->work_ns)
            instr_pack_record_at(packer, now_ns, INSTR_RECORD_FLUSH,
                                 sieve->work_ns - call->work_ns);
        if (dropped < ended)
            instr_pack_record_at(packer, now_ns, INSTR_RECORD_UNWIND, packer->depth);
    }
    /* The callers of a long call are longer still. */
    if (dropped < ended)
        sieve->young = 0;
}

/* Arguments and metrics go with their call. Any other note keeps the calls around it. */
static inline bool instr_sieve_keeps_callers(uint32_t code)
{
    unsigned type = (uint8_t)(code >> INSTR_SLOT_NOTE_TYPE_SHIFT);
    return !(INSTR_NOTE_GROUP(type) &
             (INSTR_NOTE_GROUP(INSTR_ARGUMENT_NOTES) | INSTR_NOTE_GROUP(INSTR_METRIC_NOTES)));
}

/* In place of instr_pack_at. */
static inline size_t instr_sieve_at(struct instr_sieve *sieve, struct instr_packer *packer,
                                    const uint64_t *slots, size_t index, size_t size)
{
    const struct instr_packer before = *packer;
    size_t used = instr_pack_at(packer, slots, index, size);
    if (!used || packer->events == before.events)
        return used;
    uint32_t code = (uint32_t)slots[index];
    switch (code >> INSTR_SLOT_VALUE_BITS) {
    case 0:
    case INSTR_RECORD_UNWIND:
        if (packer->depth < before.depth) {
            instr_sieve_ended(sieve, packer, before.depth - packer->depth);
            break;
        }
        if (sieve->young == INSTR_MAX_FRAMES)
            sieve->young = 0;
        sieve->calls[sieve->young++] = (struct instr_young_call){
            before.out, before.time_ns, packer->time_ns, sieve->work_ns, before.events};
        break;
    case INSTR_SLOT_TWO_WORDS:
        sieve->work_ns += slots[index + 1];
        break;
    case INSTR_SLOT_NOTE:
    case INSTR_SLOT_SHORT_NOTE:
        if (instr_sieve_keeps_callers(code))
            sieve->young = 0;
        break;
    default:
        sieve->young = 0;
    }
    return used;
}

#endif
