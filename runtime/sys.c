#include "sys.h"

#include <time.h>

static void discard_signal(int number)
{
    uint64_t set = signal_bit(number);
    struct timespec no_wait = {0, 0};
    sys(SYS_rt_sigtimedwait, &set, NULL, &no_wait, sizeof set);
}

int sys_write_all(int fd, const void *data, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)data + done;
        long written = offset < 0 ? sys(SYS_write, fd, rest, size - done)
                                  : sys(SYS_pwrite64, fd, rest, size - done, offset + done);
        if (written == -EFBIG || written == -EPIPE)
            discard_signal(written == -EFBIG ? SIGXFSZ : SIGPIPE);
        if (written > 0)
            done += (size_t)written;
        else if (written != -EINTR)
            return written ? (int)written : -ENOSPC;
    }
    return 0;
}

void sys_read_text(const char *path, char *text, size_t size)
{
    int fd = sys_open(path, O_RDONLY);
    long length = fd < 0 ? 0 : sys(SYS_read, fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        sys(SYS_close, fd);
}
