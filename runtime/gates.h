/*
 * A thread's gates; see instr_totals.h. Its address space is reserved whole, and a page of it is
 * put into the file when a gate on it first has something to keep.
 */
#ifndef RUNTIME_GATES_H
#define RUNTIME_GATES_H

#include "instr_totals.h"

enum {
    MOST_GATES = 1 << 17,
    SMALLEST_PAGE = 4096,
};

struct gates {
    struct instr_gate *own;  /* NULL until they are needed */
    struct instr_gate *open; /* as many again, which let every call through */
    uint8_t is_in_file[MOST_GATES * sizeof(struct instr_gate) / SMALLEST_PAGE];
};

/* What a site holds to lead to a gate, and back. */
static inline uint32_t gate_site(uint32_t number)
{
    return (uint32_t)INT32_MIN + number * (uint32_t)sizeof(struct instr_gate);
}

static inline uint32_t gate_number(uint32_t site)
{
    return (site - (uint32_t)INT32_MIN) / sizeof(struct instr_gate);
}

/* These two need a section, and return false if the recording has stopped. */
bool gates_reserve(struct gates *gates);
bool gates_put_in_file(struct gates *gates, uint32_t number, uint32_t owner);
bool gates_is_in_file(const struct gates *gates, uint32_t number);

/* Has the calling thread's code use these gates: `own` or `open`, or NULL for nobody's. */
void gates_use(struct instr_gate *gates);
/* Puts private zeros in their place. False if `address` is given and is not among them. */
bool gates_forget(struct gates *gates, const void *address);

/* The rest are safe against signal handlers. */

/* Counts a call if the gate is to let it by without a probe. */
bool gate_pass(struct instr_gate *gate);
/* Counts `calls`, and lets `left` more go by. Returns the low bits of the count. */
uint32_t gate_refill(struct instr_gate *gate, uint32_t calls, uint32_t left);
/* Counts one call, and leaves the rest as it is. */
void gate_count(struct instr_gate *gate);
/* Until the next gate_refill. */
void gate_filter_out(struct instr_gate *gate);

struct gate_survey {
    size_t pages, closed;
};

/* For another thread: opens each counting gate that has had no refill since the last time. */
struct gate_survey gates_open_quiet(struct gates *gates);

#endif
