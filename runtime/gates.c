#include "gates.h"

#include "cursor.h"
#include "file.h"
#include "interpose.h"
#include "memory.h"

#define GATES_BYTES (MOST_GATES * sizeof(struct instr_gate))
#define BASE_OF(gates) ((char *)((uintptr_t)(gates) - (uintptr_t)INT32_MIN))

/* For a thread that has none yet. They are all open, and it does not come back to them. */
static struct instr_gate nobodys[MOST_GATES];

EXPORTED THREAD_LOCAL char *__instr_gates = BASE_OF(nobodys);

bool gates_reserve(struct gates *gates)
{
    if (!gates->own) {
        gates->own = memory_map(2 * GATES_BYTES);
        gates->open = gates->own + MOST_GATES;
    }
    if (!gates->own)
        node_stop(-ENOMEM);
    return gates->own;
}

static size_t page_of(uint32_t number)
{
    return number * sizeof(struct instr_gate) >> __builtin_ctzl(file_page_size());
}

bool gates_is_in_file(const struct gates *gates, uint32_t number)
{
    return gates->is_in_file[page_of(number)];
}

bool gates_put_in_file(struct gates *gates, uint32_t number, uint32_t owner)
{
    size_t page = page_of(number);
    if (!gates->is_in_file[page])
        gates->is_in_file[page] =
            node_add_gates(owner, (char *)gates->own + page * file_page_size());
    return gates->is_in_file[page];
}

void gates_use(struct instr_gate *gates)
{
    *(char *volatile *)&__instr_gates = BASE_OF(gates ? gates : nobodys);
}

bool gates_forget(struct gates *gates, const void *address)
{
    if (!gates->own || (address && (uintptr_t)address - (uintptr_t)gates->own >= GATES_BYTES))
        return false;
    file_replace_mapping(gates->own, GATES_BYTES, true);
    return true;
}

static int64_t read_word(const struct instr_gate *gate)
{
    return *(const volatile int64_t *)&gate->word;
}

static bool change_word(struct instr_gate *gate, int64_t before, int64_t after)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    bool changed = exchange_slot((uint64_t *)&gate->word, (uint64_t)before, (uint64_t)after);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return changed;
}

bool gate_pass(struct instr_gate *gate)
{
    for (int64_t word; instr_gate_left(word = read_word(gate));)
        if (change_word(gate, word, word - INSTR_ONE_CALL))
            return true;
    return false;
}

#define AS_MANY_AS_NOW UINT32_MAX

static uint32_t set_gate(struct instr_gate *gate, uint32_t calls, uint32_t left, bool is_filtered)
{
    for (;;) {
        int64_t word = read_word(gate);
        uint64_t count = instr_gate_calls(word, gate->era) + calls;
        uint32_t new_left = left == AS_MANY_AS_NOW ? instr_gate_left(word) : left;
        if (change_word(gate, word, instr_gate_word(count, new_left, is_filtered))) {
            gate->era = (uint32_t)(count >> INSTR_ERA_BITS);
            return (uint32_t)count;
        }
    }
}

uint32_t gate_refill(struct instr_gate *gate, uint32_t calls, uint32_t left)
{
    return set_gate(gate, calls, left, false);
}

void gate_count(struct instr_gate *gate)
{
    set_gate(gate, 1, AS_MANY_AS_NOW, false);
}

void gate_filter_out(struct instr_gate *gate)
{
    set_gate(gate, 0, INT32_MAX, true);
}

/* The open gates have a field to spare for what was seen last time. */
struct gate_survey gates_open_quiet(struct gates *gates)
{
    struct gate_survey survey = {0};
    size_t in_a_page = file_page_size() / sizeof *gates->own;
    for (size_t page = 0; page < MOST_GATES / in_a_page; page++) {
        for (size_t i = page * in_a_page; gates->is_in_file[page] && i < (page + 1) * in_a_page;
             i++) {
            int64_t word = read_word(&gates->own[i]);
            if (!instr_gate_left(word) || word & INSTR_GATE_FILTERED)
                continue;
            survey.closed++;
            if (gates->open[i].era == (word & INSTR_GRANTED_MASK))
                instr_gate_open(&gates->own[i]);
            gates->open[i].era = word & INSTR_GRANTED_MASK;
        }
        survey.pages += gates->is_in_file[page];
    }
    return survey;
}
