#include "expression.h"

#include "sys.h"

enum operation {
    DEREF = 0x06,
    CONST1U = 0x08,
    CONST8S = 0x0F,
    CONSTU,
    CONSTS,
    DROP = 0x13,
    AND = 0x1A,
    MINUS = 0x1C,
    MUL = 0x1E,
    PLUS = 0x22,
    PLUS_UCONST,
    SHL,
    GE = 0x2A,
    LIT0 = 0x30,
    LIT31 = 0x4F,
    BREG0 = 0x70,
};

/* The operations that take nothing from the stack. */
static bool read_operand(unsigned code, struct dwarf_bytes *bytes,
                         const struct registers *registers, uint64_t *value)
{
    if (code >= LIT0 && code <= LIT31) {
        *value = code - LIT0;
    } else if (code >= BREG0 && code < BREG0 + REGISTERS) {
        *value = registers->values[code - BREG0] + dwarf_sleb(bytes);
    } else if (code >= CONST1U && code <= CONST8S) {
        unsigned size = 1U << (code - CONST1U) / 2;
        *value = code & 1 ? (uint64_t)dwarf_signed(bytes, size) : dwarf_unsigned(bytes, size);
    } else if (code == CONSTU || code == CONSTS) {
        *value = code == CONSTS ? (uint64_t)dwarf_sleb(bytes) : dwarf_uleb(bytes);
    } else {
        return false;
    }
    return true;
}

static bool combine(unsigned code, uint64_t *left, uint64_t right)
{
    if (code == AND)
        *left &= right;
    else if (code == MINUS)
        *left -= right;
    else if (code == MUL)
        *left *= right;
    else if (code == PLUS)
        *left += right;
    else if (code == SHL)
        *left <<= right % 64;
    else if (code == GE)
        *left = (int64_t)*left >= (int64_t)right;
    else
        return code == DROP;
    return true;
}

bool expression_evaluate(struct dwarf_bytes bytes, const struct registers *registers,
                         struct peeker *peeker, uint64_t *value)
{
    uint64_t stack[8] = {*value}, *top = stack;
    for (bytes = dwarf_take(&bytes, dwarf_uleb(&bytes)); dwarf_has_more(&bytes);) {
        unsigned code = (unsigned)dwarf_unsigned(&bytes, 1);
        if (code == DEREF) {
            bytes.failed |= !peek_word(peeker, *top, top);
        } else if (code == PLUS_UCONST) {
            *top += dwarf_uleb(&bytes);
        } else if (top + 1 < stack + COUNT_OF(stack) &&
                   read_operand(code, &bytes, registers, top + 1)) {
            top++;
        } else if (top > stack && combine(code, top - 1, *top)) {
            top--;
        } else {
            return false;
        }
    }
    *value = *top;
    return !bytes.failed;
}
