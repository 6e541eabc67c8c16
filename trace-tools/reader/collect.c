#include "collect.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_rings(int to, uint64_t offset, const Scanner *buffers)
{
    off_t next = sizeof buffers->header;
    if (lseek(to, (off_t)offset, SEEK_SET) < 0)
        return false;
    while ((uint64_t)next < buffers->end)
        if (sendfile(to, buffers->fd, &next, buffers->end - (uint64_t)next) <= 0)
            return false;
    return fdatasync(to) == 0;
}

static bool same_owner(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_uid == b.st_uid;
}

/* Two readers that collect at once write the same bytes to the same place. */
void collect_buffers(const Scanner *node, const Scanner *buffers)
{
    int fd = same_owner(node->fd, buffers->fd) ? open(node->path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    struct instr_file_header header = node->header;
    header.committed = instr_seal(node->end + buffers->end - sizeof header);
    header.status = buffers->header.status;
    header.status.buffers_elsewhere = false;
    if (copy_rings(fd, node->end, buffers) &&
        pwrite(fd, &header, sizeof header, 0) == sizeof header && fdatasync(fd) == 0)
        unlink(buffers->path);
    close(fd);
}
