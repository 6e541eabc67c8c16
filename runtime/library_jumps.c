/*
 * The rewriter follows each setjmp that it sees. This follows those of libraries that are not
 * instrumented, such as an interpreter's, out of whose traced callbacks errors jump.
 */
#include "interpose.h"
#include "probe.h"

/* So that what an unused buffer happens to hold is no place. */
#define PLACE_KEY 0x696E737400000000UL

/* The kernel's signal mask fills only the first word, and a shadow stack's pointer the third.
 * The fourth still lies within the short buffer of pthread_cleanup_push. */
static unsigned long *place_in(struct __jmp_buf_tag *buffer)
{
    return &buffer->__saved_mask.__val[3];
}

/* These must end in a tail call, or the buffer would save a frame that is gone when it is used. */

INTERPOSE(FIRST_GLIBC, int, _setjmp, (jmp_buf buffer))
{
    *place_in(buffer) = __instr_here() ^ PLACE_KEY;
    return REAL(_setjmp)(buffer);
}

INTERPOSE(FIRST_GLIBC, int, __sigsetjmp, (jmp_buf buffer, int save_mask))
{
    *place_in(buffer) = __instr_here() ^ PLACE_KEY;
    return REAL(__sigsetjmp)(buffer, save_mask);
}

/* A buffer may have been filled without us, so a place counts only if it names this stack. */
static void leave_for(struct __jmp_buf_tag *buffer)
{
    unsigned long place = *place_in(buffer) ^ PLACE_KEY;
    if (place >> 32 == __instr_here() >> 32)
        __instr_back_at(place);
}

#define INTERPOSE_LONGJMP(glibc_version, function)                        \
    INTERPOSE(glibc_version, void, function, (jmp_buf buffer, int value)) \
    {                                                                     \
        leave_for(buffer);                                                \
        REAL(function)(buffer, value);                                    \
    }

INTERPOSE_LONGJMP(FIRST_GLIBC, longjmp)
INTERPOSE_LONGJMP(FIRST_GLIBC, _longjmp)
INTERPOSE_LONGJMP(FIRST_GLIBC, siglongjmp)
INTERPOSE_LONGJMP(EARLY_GLIBC("2.11"), __longjmp_chk)
