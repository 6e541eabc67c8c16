#include "unwind.h"

#include "expression.h"
#include "sys.h"

/* The best guess for code that has no tables, such as generated code. */
static const struct frame_rules by_frame_pointer = {
    .changed = 1U << FRAME_POINTER | 1U << RETURN_ADDRESS,
    .frame_address = {RULE_REGISTER, FRAME_POINTER, 16},
    .registers = {[FRAME_POINTER] = {RULE_SAVED, 0, -16}, [RETURN_ADDRESS] = {RULE_SAVED, 0, -8}},
};

static void arrive_at(struct unwinder *unwinder, uint64_t address)
{
    struct unwind_cache *cache = unwinder->cache;
    struct known_address *known = &cache->known[(address ^ address >> 8) % COUNT_OF(cache->known)];
    struct module *module = unwinder->module;
    if (!module || !span_holds(module->addresses, address)) {
        module = known->module;
        if (!module || known->address != address || !module_is_loaded(module, &unwinder->peeker))
            module = module_at(address, &unwinder->peeker);
    }
    if (known->address != address || known->module != module || !module) {
        known->address = address;
        known->module = module;
        if (!module || !frame_rules_find(module, address, &known->rules))
            known->rules = by_frame_pointer;
    }
    unwinder->address = address;
    unwinder->module = module;
    unwinder->rules = &known->rules;
}

void unwind_begin(struct unwinder *unwinder, const ucontext_t *context, struct unwind_cache *cache)
{
    *unwinder = (struct unwinder){.cache = cache};
    machine_read_registers(&unwinder->registers, context);
    arrive_at(unwinder, unwinder->registers.pc);
}

/* `value` holds the frame address at first. */
static inline bool follow(struct unwinder *unwinder, struct rule rule, uint64_t *value)
{
    const struct module *module = unwinder->module;
    switch (rule.kind) {
    case RULE_SAVED:
        return peek_word(&unwinder->peeker, *value + rule.operand, value);
    case RULE_OFFSET:
        *value += rule.operand;
        return true;
    case RULE_REGISTER:
        *value = unwinder->registers.values[rule.base % REGISTERS] + rule.operand;
        return rule.base < REGISTERS;
    case RULE_SAVED_AT_RESULT:
    case RULE_RESULT:
        return expression_evaluate(dwarf_bytes_at(module, module->frame_index + rule.operand),
                                   &unwinder->registers, &unwinder->peeker, value) &&
               (rule.kind == RULE_RESULT || peek_word(&unwinder->peeker, *value, value));
    default:
        return false;
    }
}

bool unwind_step(struct unwinder *unwinder)
{
    const struct frame_rules *rules = unwinder->rules;
    struct registers *registers = &unwinder->registers;
    uint64_t callee_pc = registers->pc, callee_stack = registers->values[STACK_POINTER];
    uint64_t frame_address = 0, restored[REGISTERS];
    if (!follow(unwinder, rules->frame_address, &frame_address))
        return false;
    for (uint32_t left = rules->changed; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        restored[i] = frame_address;
        /* An epilogue's rules may be stale for registers that no caller needs. */
        if (!follow(unwinder, rules->registers[i], &restored[i]))
            restored[i] = 0;
    }
    registers->values[STACK_POINTER] = frame_address;
    for (uint32_t left = rules->changed; left; left &= left - 1)
        registers->values[__builtin_ctz(left)] = restored[__builtin_ctz(left)];

    uint64_t pc = registers->pc = machine_plain_address(registers->values[RETURN_ADDRESS]);
    uint64_t stack = registers->values[STACK_POINTER];
    bool was_interrupted = rules->is_signal_frame;
    if (!pc || (stack < callee_stack && !was_interrupted) ||
        (stack == callee_stack && pc == callee_pc))
        return false;
    arrive_at(unwinder, was_interrupted ? pc : pc - 1);
    return unwinder->module || peek_is_readable(&unwinder->peeker, unwinder->address, 1);
}
