/* How to get from a frame to its caller's, by the module's .eh_frame. Nothing in it is trusted. */
#ifndef RUNTIME_SAMPLE_FRAME_RULES_H
#define RUNTIME_SAMPLE_FRAME_RULES_H

#include "machine.h"
#include "modules.h"

/* The frame address is the stack pointer as it was before the call. */
enum rule_kind {
    RULE_UNCHANGED,
    RULE_UNDEFINED,
    RULE_SAVED,           /* at the frame address plus the operand */
    RULE_OFFSET,          /* the frame address plus the operand */
    RULE_REGISTER,        /* the register `base` plus the operand */
    RULE_SAVED_AT_RESULT, /* of an expression; the operand is its distance from frame_index */
    RULE_RESULT,
};

struct rule {
    uint8_t kind;
    uint8_t base;
    int32_t operand;
};

struct frame_rules {
    bool is_signal_frame;
    uint32_t changed; /* a bit for each register whose rule is not RULE_UNCHANGED */
    struct rule frame_address;
    struct rule registers[REGISTERS];
};

/* False if the module says nothing of this address that we understand. */
bool frame_rules_find(const struct module *module, uint64_t pc, struct frame_rules *rules);

#endif
