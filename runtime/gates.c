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

static uint64_t word_of(int32_t left, uint32_t granted)
{
    return (uint64_t)granted << 32 | (uint32_t)left;
}

static struct instr_gate read_gate(const struct instr_gate *gate)
{
    uint64_t word = *(const volatile instr_u64 *)gate;
    return (struct instr_gate){(int32_t)word, (uint32_t)(word >> 32), gate->id, gate->era};
}

static bool change_gate(struct instr_gate *gate, struct instr_gate before, int32_t left,
                        uint32_t granted)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    bool changed = exchange_slot((uint64_t *)(void *)gate, word_of(before.left, before.granted),
                                 word_of(left, granted));
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return changed;
}

bool gate_pass(struct instr_gate *gate)
{
    for (;;) {
        struct instr_gate before = read_gate(gate);
        if (before.left <= 0)
            return false;
        if (change_gate(gate, before, before.left - 1, before.granted))
            return true;
    }
}

/* A negative `left` keeps what is left. */
static uint32_t add_calls(struct instr_gate *gate, uint32_t calls, int32_t left)
{
    for (;;) {
        struct instr_gate before = read_gate(gate);
        uint64_t count = instr_gate_calls(before) + calls;
        int32_t kept = left >= 0 ? left : before.left > 0 ? before.left : 0;
        if (change_gate(gate, before, kept, (uint32_t)count + (uint32_t)kept)) {
            gate->era = (uint32_t)(count >> INSTR_ERA_BITS);
            return (uint32_t)count;
        }
    }
}

uint32_t gate_refill(struct instr_gate *gate, uint32_t calls, uint32_t left)
{
    return add_calls(gate, calls, (int32_t)left);
}

void gate_count(struct instr_gate *gate)
{
    add_calls(gate, 1, -1);
}

/* In an order that keeps the count right after each step. */
void gate_set_filtered(struct instr_gate *gate, bool is_filtered)
{
    gate_refill(gate, 0, 0);
    volatile struct instr_gate *in_order = gate;
    in_order->id = is_filtered ? gate->id | INSTR_GATE_FILTERED : gate->id & ~INSTR_GATE_FILTERED;
    in_order->left = is_filtered ? INT32_MAX : 0;
}
