/* What sampling must know of the processor. Registers have their DWARF numbers. */
#ifndef RUNTIME_SAMPLE_MACHINE_H
#define RUNTIME_SAMPLE_MACHINE_H

#include <stdint.h>
#include <ucontext.h>

enum {
#if defined(__x86_64__)
    FRAME_POINTER = 6,
    STACK_POINTER = 7,
    RETURN_ADDRESS = 16,
    REGISTERS = 17,
#else
    FRAME_POINTER = 29,
    RETURN_ADDRESS = 30,
    STACK_POINTER = 31,
    REGISTERS = 32,
#endif
};

struct registers {
    uint64_t pc;
    uint64_t values[REGISTERS];
};

void machine_read_registers(struct registers *registers, const ucontext_t *context);
/* A return address without the signature that pointer authentication adds. */
uint64_t machine_plain_address(uint64_t address);

void machine_call_on_stack(void *argument, void (*function)(void *argument), void *stack_top);
/* Where a handler that was installed behind libc's back returns to. */
void machine_return_from_signal(void);

#endif
