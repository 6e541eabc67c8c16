/*
 * What a node keeps in place of events: counts of calls, and totals for each call path. Both are
 * mapped from the file, and belong to an *owner*: a thread and those that took over its buffer.
 */
#ifndef INSTR_TOTALS_H
#define INSTR_TOTALS_H

#include "instr_format.h"

/*
 * A function's gate in one thread. The code in front of its probe takes INSTR_ONE_CALL from `word`,
 * and calls the runtime only if that makes it negative. It does so without a lock, so a change by
 * another thread may be undone, but only as a whole.
 */
struct instr_gate {
    int64_t word; /* the calls left, the flag below, and the calls so far plus those left */
    uint32_t id;  /* 0 if it has counted nothing */
    uint32_t era; /* the calls so far, roughly: their bits from INSTR_ERA_BITS on */
};

enum {
    INSTR_ERA_BITS = 26,
    /* The function is filtered out, and the calls that go by are not counted. */
    INSTR_GATE_FILTERED = 1 << 29,
    INSTR_GRANTED_MASK = INSTR_GATE_FILTERED - 1,
    INSTR_ONE_CALL = 1 << 30,
};

/* The head of a block of gates, which start at a page boundary of the file that they were made in.
 */
struct instr_gates_head {
    uint32_t owner;
    uint32_t padding; /* bytes of the body before the gates */
};

static inline int64_t instr_gate_word(uint64_t calls, uint32_t left, bool is_filtered)
{
    uint64_t granted = (calls + (is_filtered ? 0 : left)) & INSTR_GRANTED_MASK;
    return (int64_t)left * INSTR_ONE_CALL + is_filtered * INSTR_GATE_FILTERED + (int64_t)granted;
}

static inline uint32_t instr_gate_left(int64_t word)
{
    return word > 0 ? (uint32_t)(word / INSTR_ONE_CALL) : 0;
}

static inline uint64_t instr_gate_calls(int64_t word, uint32_t era)
{
    uint64_t roughly = (uint64_t)era << INSTR_ERA_BITS;
    uint64_t low = (uint64_t)word - (word & INSTR_GATE_FILTERED ? 0 : instr_gate_left(word));
    return roughly + ((low - roughly) & INSTR_GRANTED_MASK);
}

/* Sends the function's next call to the runtime. For any thread or process, but it may not hold. */
static inline void instr_gate_open(struct instr_gate *gate)
{
    int64_t word = __atomic_load_n(&gate->word, __ATOMIC_RELAXED);
    while (instr_gate_left(word) &&
           !__atomic_compare_exchange_n(
               &gate->word, &word,
               instr_gate_word(instr_gate_calls(word, 0), 0, word & INSTR_GATE_FILTERED), false,
               __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        continue;
}

/*
 * A *stand-in* is a timed call of a counted function. It stands for `weight` calls, itself among
 * them. The counted functions that it calls are timed too, as *nested* stand-ins.
 */
enum instr_role {
    INSTR_ROLE_EXACT,
    INSTR_ROLE_STAND_IN,
    INSTR_ROLE_NESTED,
};

enum {
    INSTR_STAND_IN_BITS = 26,
    INSTR_STAND_IN_MASK = (1 << INSTR_STAND_IN_BITS) - 1,
    /* A time above the first, or far above the time between calls, may be an interrupt's or the
     * first slow call's, and is not taken as typical. */
    INSTR_TYPICAL_NS = 2000,
    INSTR_TYPICAL_SPREAD = 32,
    INSTR_PROBE_NS = 64,
};

/* `interval_ns` is the mean time from one of those calls to the next. */
static inline uint64_t instr_stand_in(enum instr_role role, uint64_t weight, uint64_t interval_ns)
{
    if (interval_ns > INSTR_STAND_IN_MASK)
        interval_ns = INSTR_STAND_IN_MASK;
    return (interval_ns << INSTR_STAND_IN_BITS | (weight & INSTR_STAND_IN_MASK)) << 2 | role;
}

/* 0 is the value for an ordinary call. */
static inline enum instr_role instr_stand_in_role(uint64_t stand_in)
{
    return (enum instr_role)(stand_in & 3);
}

static inline uint64_t instr_stand_in_weight(uint64_t stand_in)
{
    return stand_in ? stand_in >> 2 & INSTR_STAND_IN_MASK : 1;
}

/* What `ns` inside a stand-in come to for all the calls that it stands for. */
static inline uint64_t instr_stand_in_ns(uint64_t stand_in, uint64_t ns)
{
    uint64_t interval_ns = stand_in >> 2 >> INSTR_STAND_IN_BITS;
    bool is_odd = ns > INSTR_TYPICAL_NS || ns > INSTR_TYPICAL_SPREAD * interval_ns + INSTR_PROBE_NS;
    uint64_t typical_ns = is_odd && ns > interval_ns ? interval_ns : ns;
    return ns - typical_ns + instr_stand_in_weight(stand_in) * typical_ns;
}

/*
 * An owner's paths are numbered from 1 through its blocks; 0 is the empty path. Each has two
 * versions. A block of events is folded into the older ones, and then one store of the fold's
 * `step` makes them all count, so a kill finds it folded whole or not at all.
 *
 * A stand-in's path has weighted numbers. Its real time goes to its nearest exact ancestor.
 */
struct instr_path {
    uint32_t parent;
    uint32_t code; /* the id, and above INSTR_PATH_ROLE_SHIFT an instr_role */
    struct instr_path_version {
        uint64_t step; /* it counts if this is neither 0 nor above the fold's */
        uint64_t calls;
        uint64_t self_ns;
    } versions[2];
};

enum {
    INSTR_PATH_ROLE_SHIFT = 28
};

struct instr_paths_head {
    uint32_t owner;
    uint32_t first; /* the number of the first path in the body */
};

/* The body of a fold block, whose head is an instr_paths_head. */
struct instr_fold {
    uint64_t step; /* its lowest bit chooses the version */
    struct instr_fold_version {
        uint64_t position; /* up to which the events of `thread` are folded */
        uint64_t flushes;
        uint64_t flush_ns;
        uint64_t setup_ns;
        uint64_t misplaced; /* calls that found no room for their path, and hang under id 0 */
        uint32_t thread;
        uint32_t threads; /* how many have added to these totals */
    } versions[2];
};

_Static_assert(sizeof(struct instr_gate) == 16, "format");
_Static_assert(sizeof(struct instr_path) == 56, "format");
_Static_assert(sizeof(struct instr_fold) == 104, "format");

#endif
