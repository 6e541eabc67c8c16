#include "peek.h"

#include "sys.h"

enum {
    NO_SUCH_OPERATION = -1
};

static bool page_is_readable(struct peeker *peeker, uint64_t page)
{
    if (!page)
        return false;
    for (size_t i = 0; i < COUNT_OF(peeker->pages); i++)
        if (peeker->pages[i] == page)
            return true;
    /* It reads the mask before it looks at the operation, and no sandbox forbids it. */
    if (sys(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page * PEEKED_PAGE, NULL, sizeof(uint64_t)) !=
        -EINVAL)
        return false;
    peeker->pages[peeker->count++ % COUNT_OF(peeker->pages)] = page;
    return true;
}

bool peek_is_readable(struct peeker *peeker, uint64_t address, size_t size)
{
    if (address + size <= address)
        return false;
    uint64_t last = (address + size - 1) / PEEKED_PAGE;
    for (uint64_t page = address / PEEKED_PAGE; page <= last; page++)
        if (!page_is_readable(peeker, page))
            return false;
    return true;
}
