#include "machine.h"

#define HIDDEN_FUNCTION(name) \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name ":\n"

/* Unwinders know the return from a signal by its very bytes, if no function covers the one before.
 */
#if defined(__x86_64__)

/* clang-format off */
__asm__(".pushsection .text\n"
        HIDDEN_FUNCTION(machine_call_on_stack)
        "push %rbp; mov %rsp, %rbp; mov %rdx, %rsp; call *%rsi; leave; ret\n"
        HIDDEN_FUNCTION(machine_return_from_signal)
        "movq $15, %rax; syscall\n"
        ".popsection");
/* clang-format on */

void machine_read_registers(struct registers *registers, const ucontext_t *context)
{
    static const uint8_t places[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTERS; i++)
        registers->values[i] = (uint64_t)context->uc_mcontext.gregs[places[i]];
    registers->pc = registers->values[RETURN_ADDRESS];
}

uint64_t machine_plain_address(uint64_t address)
{
    return address;
}

#else

/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        HIDDEN_FUNCTION(machine_call_on_stack)
        "stp x29, x30, [sp, -16]!; mov x29, sp; mov sp, x2; blr x1\n"
        "mov sp, x29; ldp x29, x30, [sp], 16; ret\n"
        HIDDEN_FUNCTION(machine_return_from_signal)
        "mov x8, 139; svc 0\n"
        ".popsection");
/* clang-format on */

void machine_read_registers(struct registers *registers, const ucontext_t *context)
{
    for (int i = 0; i < STACK_POINTER; i++)
        registers->values[i] = context->uc_mcontext.regs[i];
    registers->values[STACK_POINTER] = context->uc_mcontext.sp;
    registers->pc = context->uc_mcontext.pc;
}

uint64_t machine_plain_address(uint64_t address)
{
    return address & UINT64_MAX >> 16;
}

#endif
