/* A forked daemon may give up the right to create its node file before it has recorded anything. */
#include "flusher.h"
#include "interpose.h"
#include "node.h"
#include "section.h"

static void open_node_now(void)
{
    struct section section;
    if (thread_has_recorded() && !this_cursor->thread && section_open(&section))
        section_close(&section);
}

/* libc changes the user of the threads that it knows. The flusher gets it by starting anew. */
static int after_change(int result)
{
    if (result == 0 && node_is_ours()) {
        uint64_t mask = signals_block();
        flusher_stop();
        flusher_start();
        signals_restore(mask);
    }
    return result;
}

#define AROUND_CHANGE(call) (open_node_now(), after_change(call))

INTERPOSE(FIRST_GLIBC, int, setuid, (uid_t user))
{
    return AROUND_CHANGE(REAL(setuid)(user));
}

INTERPOSE(FIRST_GLIBC, int, seteuid, (uid_t effective))
{
    return AROUND_CHANGE(REAL(seteuid)(effective));
}

INTERPOSE(FIRST_GLIBC, int, setreuid, (uid_t real, uid_t effective))
{
    return AROUND_CHANGE(REAL(setreuid)(real, effective));
}

INTERPOSE(FIRST_GLIBC, int, setresuid, (uid_t real, uid_t effective, uid_t saved))
{
    return AROUND_CHANGE(REAL(setresuid)(real, effective, saved));
}

INTERPOSE(FIRST_GLIBC, int, chroot, (const char *path))
{
    open_node_now();
    return REAL(chroot)(path);
}
