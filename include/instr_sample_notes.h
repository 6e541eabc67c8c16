/*
 * The notes of INSTR_SAMPLE. Each can be understood alone, given the node's names.
 *
 * A module is a program or library as it was loaded at one address. It is a label, whose file is
 * the module's path, with each byte outside printable ASCII, and each '%', spelled %XX. Its name is
 *
 *     START END BIAS SIZE MODIFIED BUILD_ID
 *
 * The first five are decimal: the range of addresses, what the loader added to the addresses in the
 * file, and the file's size and time of change in nanoseconds (0 if unknown). The build id is in
 * hexadecimal, or "-". A module that takes the place of another has a label of its own.
 */
#ifndef INSTR_SAMPLE_NOTES_H
#define INSTR_SAMPLE_NOTES_H

#include "instr_format.h"

#define INSTR_VDSO_PATH "[vdso]"

enum {
    /*
     * Varints: the CPU time in nanoseconds that the sample stands for, its flags, and then two for
     * each frame, innermost first: the id of a module, and an address in that module's file. With
     * id 0 the address is the process's own. A caller's address lies within its call instruction.
     */
    INSTR_NOTE_SAMPLE = INSTR_SAMPLE_NOTES,
    /* A varint: the id of a module that a sample has met for the first time in this node. */
    INSTR_NOTE_MODULE,
};

enum instr_sample_flags {
    INSTR_SAMPLE_BY_TIMER = 1,  /* a POSIX CPU timer took it, and not a perf event */
    INSTR_SAMPLE_IN_KERNEL = 2, /* its time is known to be the kernel's, on behalf of this chain */
    INSTR_SAMPLE_CUT = 4,       /* the chain had more outer frames than fit */
};

#endif
