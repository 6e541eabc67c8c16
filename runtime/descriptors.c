/*
 * To the program, our descriptors are numbers that are not open. They survive a daemon that closes
 * everything, which matters when it has no right to open the file again.
 */
#include "interpose.h"
#include "node.h"
#include "sys.h"
#include "watch/file_names.h"

#include <limits.h>

INTERPOSE(FIRST_GLIBC, int, close, (int fd))
{
    file_names_forget(fd);
    if (!node_has_descriptor(fd))
        return REAL(close)(fd);
    errno = EBADF;
    return -1;
}

/* Closes the part of the range that is below our highest descriptor, and returns the rest's start.
 */
static unsigned close_around_ours(unsigned first, unsigned last, int flags)
{
    int ours[NODE_DESCRIPTORS];
    size_t count = node_descriptors(ours);
    for (size_t i = 0; i < count; i++) {
        unsigned fd = (unsigned)ours[i];
        if (fd < first || fd > last)
            continue;
        if (first < fd && sys(SYS_close_range, first, fd - 1, flags) < 0)
            break;
        first = fd + 1;
    }
    return first;
}

INTERPOSE("2.34", int, close_range, (unsigned first, unsigned last, int flags))
{
    unsigned rest = close_around_ours(first, last, flags);
    return rest != first && rest > last ? 0 : REAL(close_range)(rest, last, flags);
}

INTERPOSE("2.34", void, closefrom, (int first))
{
    REAL(closefrom)((int)close_around_ours(first < 0 ? 0 : (unsigned)first, INT_MAX, 0));
}

static void make_way(int fd)
{
    file_names_forget(fd);
    if (node_has_descriptor(fd) && node_is_ours()) {
        uint64_t mask = signals_block();
        node_move_descriptor(fd);
        signals_restore(mask);
    }
}

INTERPOSE(FIRST_GLIBC, int, dup2, (int from, int to))
{
    make_way(to);
    return REAL(dup2)(from, to);
}

INTERPOSE(EARLY_GLIBC("2.9"), int, dup3, (int from, int to, int flags))
{
    make_way(to);
    return REAL(dup3)(from, to, flags);
}
