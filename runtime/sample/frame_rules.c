#include "frame_rules.h"

#include "dwarf_bytes.h"
#include "sys.h"

/* The numbers are DWARF's. The runtime is built without its headers. */
enum pointer_encoding {
    POINTER_ULEB = 0x01,
    POINTER_SIZE_BITS = 0x07,
    POINTER_SIGNED = 0x08,
    POINTER_FROM_HERE = 0x10,
    POINTER_BASE_BITS = 0x70,
    POINTER_INDEX_ENTRY = 0x3B, /* four bytes, from the index's start */
};

enum instruction {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE = 0x2D,
    GNU_ARGS_SIZE,
    /* These hold an operand in their low bits. */
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xC0,
};

/* Runs a function's instructions up to an address. */
struct interpreter {
    const struct module *module;
    uint64_t code_factor;
    int64_t data_factor;
    unsigned encoding;
    bool has_extras;
    uint64_t location;
    struct frame_rules *rules, initial, remembered[4];
    size_t depth;
    struct rule ignored;
};

static uint64_t read_pointer(struct dwarf_bytes *bytes, unsigned encoding)
{
    uint64_t base = (encoding & POINTER_BASE_BITS) == POINTER_FROM_HERE ? bytes->next : 0;
    unsigned format = encoding & POINTER_SIZE_BITS, size = format ? 1U << (format - 1) : 8;
    if (encoding & POINTER_SIGNED)
        return base + (format == POINTER_ULEB ? dwarf_sleb(bytes) : dwarf_signed(bytes, size));
    return base + (format == POINTER_ULEB ? dwarf_uleb(bytes) : dwarf_unsigned(bytes, size));
}

/* The address of the last function's entry that starts at or before `pc`, or 0. */
static uint64_t search_index(const struct module *module, uint64_t pc)
{
    struct dwarf_bytes index = dwarf_bytes_at(module, module->frame_index);
    uint64_t head = dwarf_unsigned(&index, 4);
    read_pointer(&index, head >> 8 & 0xFF);
    uint64_t low = 0, high = (uint32_t)read_pointer(&index, head >> 16 & 0xFF);
    const struct {
        int32_t start, entry;
    } *table = (const void *)dwarf_take(&index, high * sizeof *table).next;
    if (index.failed || (head & 0xFF) != 1 || head >> 24 != POINTER_INDEX_ENTRY)
        return 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (module->frame_index + table[middle].start <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? module->frame_index + table[low - 1].entry : 0;
}

static struct dwarf_bytes entry_at(const struct module *module, uint64_t address)
{
    struct dwarf_bytes bytes = dwarf_bytes_at(module, address);
    return dwarf_take(&bytes, dwarf_unsigned(&bytes, 4));
}

/* Reads what several functions' entries share, up to its instructions. */
static bool read_common_entry(struct interpreter *state, struct dwarf_bytes *bytes)
{
    uint64_t id = dwarf_unsigned(bytes, 4);
    dwarf_unsigned(bytes, 1); /* the version */
    const char *letters = (const char *)bytes->next;
    while (dwarf_unsigned(bytes, 1)) {
    }
    state->code_factor = dwarf_uleb(bytes);
    state->data_factor = dwarf_sleb(bytes);
    if (id || dwarf_uleb(bytes) != RETURN_ADDRESS || bytes->failed)
        return false;
    state->has_extras = *letters == 'z';
    if (!state->has_extras)
        return !*letters;
    struct dwarf_bytes extras = dwarf_take(bytes, dwarf_uleb(bytes));
    while (*++letters) {
        if (*letters == 'R')
            state->encoding = (unsigned)dwarf_unsigned(&extras, 1);
        else if (*letters == 'P')
            read_pointer(&extras, (unsigned)dwarf_unsigned(&extras, 1));
        else if (*letters == 'L')
            dwarf_unsigned(&extras, 1);
        else if (*letters == 'S')
            state->rules->is_signal_frame = true;
    }
    return !extras.failed;
}

static struct rule *rule_of(struct interpreter *state, uint64_t number)
{
    return number < REGISTERS ? &state->rules->registers[number] : &state->ignored;
}

static uint8_t read_base(struct dwarf_bytes *bytes)
{
    uint64_t number = dwarf_uleb(bytes);
    return number < REGISTERS ? (uint8_t)number : REGISTERS;
}

static int32_t read_offset(const struct interpreter *state, struct dwarf_bytes *bytes,
                           bool is_signed)
{
    uint64_t factored = is_signed ? (uint64_t)dwarf_sleb(bytes) : dwarf_uleb(bytes);
    return (int32_t)(factored * (uint64_t)state->data_factor);
}

static struct rule read_expression(const struct interpreter *state, struct dwarf_bytes *bytes,
                                   enum rule_kind kind)
{
    int32_t distance = (int32_t)(bytes->next - state->module->frame_index);
    dwarf_take(bytes, dwarf_uleb(bytes));
    return (struct rule){kind, 0, distance};
}

/* The instructions whose first operand is a register. */
static bool define_register(struct interpreter *state, struct dwarf_bytes *bytes, unsigned code,
                            uint64_t number)
{
    struct rule *rule = rule_of(state, number);
    if (code == OFFSET || code == OFFSET_EXTENDED || code == OFFSET_EXTENDED_SF)
        *rule = (struct rule){RULE_SAVED, 0, read_offset(state, bytes, code == OFFSET_EXTENDED_SF)};
    else if (code == VAL_OFFSET || code == VAL_OFFSET_SF)
        *rule = (struct rule){RULE_OFFSET, 0, read_offset(state, bytes, code == VAL_OFFSET_SF)};
    else if (code == RESTORE || code == RESTORE_EXTENDED)
        *rule = state->initial.registers[number % REGISTERS];
    else if (code == UNDEFINED || code == SAME_VALUE)
        *rule = (struct rule){.kind = code == UNDEFINED ? RULE_UNDEFINED : RULE_UNCHANGED};
    else if (code == REGISTER)
        *rule = (struct rule){RULE_REGISTER, read_base(bytes), 0};
    else if (code == EXPRESSION || code == VAL_EXPRESSION)
        *rule =
            read_expression(state, bytes, code == EXPRESSION ? RULE_SAVED_AT_RESULT : RULE_RESULT);
    else
        return false;
    return true;
}

static bool step(struct interpreter *state, struct dwarf_bytes *bytes)
{
    struct rule *frame = &state->rules->frame_address;
    unsigned byte = (unsigned)dwarf_unsigned(bytes, 1), low_bits = byte % ADVANCE_LOC;
    unsigned code = byte < ADVANCE_LOC ? byte : byte - low_bits;
    switch (code) {
    case NOP:
    case NEGATE_RA_STATE:
        return true;
    case GNU_ARGS_SIZE:
        dwarf_uleb(bytes);
        return true;
    case SET_LOC:
        state->location = read_pointer(bytes, state->encoding);
        return true;
    case ADVANCE_LOC:
        state->location += low_bits * state->code_factor;
        return true;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        state->location += dwarf_unsigned(bytes, 1U << (code - ADVANCE_LOC1)) * state->code_factor;
        return true;
    case REMEMBER_STATE:
        if (state->depth == COUNT_OF(state->remembered))
            return false;
        state->remembered[state->depth++] = *state->rules;
        return true;
    case RESTORE_STATE:
        if (!state->depth)
            return false;
        *state->rules = state->remembered[--state->depth];
        return true;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
        frame->kind = RULE_REGISTER;
        frame->base = read_base(bytes);
        if (code != DEF_CFA_REGISTER)
            frame->operand =
                code == DEF_CFA ? (int32_t)dwarf_uleb(bytes) : read_offset(state, bytes, true);
        return true;
    case DEF_CFA_OFFSET:
        frame->operand = (int32_t)dwarf_uleb(bytes);
        return true;
    case DEF_CFA_OFFSET_SF:
        frame->operand = read_offset(state, bytes, true);
        return true;
    case DEF_CFA_EXPRESSION:
        *frame = read_expression(state, bytes, RULE_RESULT);
        return true;
    case OFFSET:
    case RESTORE:
        return define_register(state, bytes, code, low_bits);
    default:
        return define_register(state, bytes, code, dwarf_uleb(bytes));
    }
}

static bool run_up_to(struct interpreter *state, struct dwarf_bytes *bytes, uint64_t pc)
{
    while (dwarf_has_more(bytes) && state->location <= pc)
        if (!step(state, bytes))
            return false;
    return !bytes->failed;
}

bool frame_rules_find(const struct module *module, uint64_t pc, struct frame_rules *rules)
{
    struct interpreter state = {.module = module, .rules = rules};
    *rules = (struct frame_rules){0};
    struct dwarf_bytes own = entry_at(module, search_index(module, pc));
    uint64_t link = own.next;
    struct dwarf_bytes common = entry_at(module, link - dwarf_unsigned(&own, 4));
    if (own.failed || !read_common_entry(&state, &common))
        return false;
    state.location = read_pointer(&own, state.encoding);
    if (pc - state.location >= read_pointer(&own, state.encoding & ~POINTER_BASE_BITS))
        return false;
    if (state.has_extras)
        dwarf_take(&own, dwarf_uleb(&own));
    if (!run_up_to(&state, &common, pc))
        return false;
    state.initial = *rules;
    if (!run_up_to(&state, &own, pc))
        return false;
    for (int i = 0; i < REGISTERS; i++)
        rules->changed |= (uint32_t)(rules->registers[i].kind != RULE_UNCHANGED) << i;
    return true;
}
