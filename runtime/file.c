#include "file.h"

#include "sys.h"

#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statfs.h>

enum {
    LOWEST_DESCRIPTOR = 3,
    ROOM_AT_THE_TOP = 8
};

/* Returns a duplicate near the top of what select can watch, or else wherever there is room. */
static int duplicate_high(int fd)
{
    struct rlimit limit = {FD_SETSIZE, FD_SETSIZE};
    sys(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    long top = limit.rlim_cur < FD_SETSIZE ? (long)limit.rlim_cur : FD_SETSIZE;
    long high = -1;
    if (top > ROOM_AT_THE_TOP + LOWEST_DESCRIPTOR)
        high = sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, top - ROOM_AT_THE_TOP);
    return (int)(high >= 0 ? high : sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR));
}

/* Takes over `fd`, under a higher number if one is free. */
static int adopt(struct file *file, int fd)
{
    int high = duplicate_high(fd);
    if (high < 0 && fd < LOWEST_DESCRIPTOR) {
        sys(SYS_close, fd);
        return high;
    }
    __atomic_store_n(&file->fd, high < 0 ? fd : high, __ATOMIC_RELAXED);
    if (high >= 0)
        sys(SYS_close, fd);
    return 0;
}

/* The lock belongs to a description that only a mapping holds: no close can drop it, no child
 * inherits it, and it goes with the process's memory. */
void file_show_life(const struct file *file)
{
    struct flock whole_file = {.l_type = F_WRLCK};
    int fd = sys_open(file->path, O_RDWR | O_NOFOLLOW);
    if (fd < 0)
        return;
    sys(SYS_fcntl, fd, F_OFD_SETLK, &whole_file);
    long keeper = sys(SYS_mmap, NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);
    if (keeper >= 0)
        sys(SYS_madvise, keeper, 1, MADV_DONTFORK);
    sys(SYS_close, fd);
}

static bool describes(const struct file *file, int fd, struct stat *status)
{
    return sys(SYS_fstat, fd, status) == 0 && status->st_dev == file->device &&
           status->st_ino == file->inode;
}

bool file_has_descriptor(const struct file *file, int fd)
{
    struct stat status = {0};
    return fd > 0 && fd == __atomic_load_n(&file->fd, __ATOMIC_RELAXED) &&
           describes(file, fd, &status);
}

int file_check(struct file *file)
{
    struct stat status = {0};
    if (file->fd && describes(file, file->fd, &status)) {
        if ((uint64_t)status.st_size < file->size)
            return FILE_TRUNCATED;
        return status.st_nlink || file->may_be_unlinked ? 0 : FILE_DELETED;
    }
    int fd = sys_open(file->path, O_RDWR | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    if (describes(file, fd, &status))
        return adopt(file, fd);
    sys(SYS_close, fd);
    return FILE_DELETED;
}

int file_create(struct file *file)
{
    int fd = sys_open(file->path, O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return fd;
    struct stat status = {0};
    sys(SYS_fstat, fd, &status);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->size = 0;
    file->may_be_unlinked = false;
    return adopt(file, fd);
}

void file_close(struct file *file)
{
    if (file_has_descriptor(file, file->fd))
        sys(SYS_close, file->fd);
    file->fd = 0;
}

void file_move_descriptor(struct file *file)
{
    adopt(file, file->fd);
}

int file_append(struct file *file, const void *data, size_t size, size_t zeros)
{
    /* Written rather than allocated: that works everywhere, and leaves the pages in memory. */
    static char zero_bytes[64 << 10];

    int error = file_overwrite(file, data, size, file->size);
    uint64_t end = file->size + size + zeros;
    for (uint64_t offset = end - zeros; !error && offset < end; offset += sizeof zero_bytes) {
        size_t part = end - offset < sizeof zero_bytes ? end - offset : sizeof zero_bytes;
        error = sys_write_all(file->fd, zero_bytes, part, (int64_t)offset);
    }
    if (!error)
        file->size = end;
    return error;
}

int file_overwrite(struct file *file, const void *data, size_t size, uint64_t offset)
{
    int error = file_check(file);
    return error ? error : sys_write_all(file->fd, data, size, (int64_t)offset);
}

size_t file_page_size(void)
{
    static size_t page_size;
    if (!page_size)
        page_size = getauxval(AT_PAGESZ);
    return page_size;
}

static uint64_t offset_in_page(uint64_t offset)
{
    return offset & (file_page_size() - 1);
}

int file_map_over(struct file *file, uint64_t offset, size_t size, void *address)
{
    long start = sys(SYS_mmap, address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                     file->fd, offset);
    return start < 0 ? (int)start : 0;
}

int file_append_copy(struct file *file, struct file *source, uint64_t offset)
{
    static char chunk[64 << 10];
    int error = file_check(source);
    while (!error && offset < source->size) {
        size_t wanted = source->size - offset < sizeof chunk ? source->size - offset : sizeof chunk;
        long size = sys(SYS_pread64, source->fd, chunk, wanted, offset);
        error = size > 0 ? file_append(file, chunk, (size_t)size, 0) : FILE_TRUNCATED;
        offset += (uint64_t)size;
    }
    return error;
}

bool file_disk_space(const struct file *file, uint64_t *available, uint64_t *total)
{
    struct statfs system = {0};
    sys(SYS_fstatfs, file->fd, &system);
    *available = system.f_bavail * (uint64_t)system.f_frsize;
    *total = system.f_blocks * (uint64_t)system.f_frsize;
    return *total > 0;
}

int file_map(struct file *file, uint64_t offset, size_t size, bool inherited, void **address)
{
    uint64_t lead = offset_in_page(offset);
    long start = sys(SYS_mmap, NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd,
                     offset - lead);
    if (start < 0)
        return (int)start;
    if (!inherited)
        sys(SYS_madvise, start, lead + size, MADV_DONTFORK);
    *address = (char *)start + lead;
    return 0;
}

void file_replace_mapping(void *address, size_t size, bool is_mapped)
{
    uint64_t lead = offset_in_page((uint64_t)address);
    sys(SYS_mmap, (char *)address - lead, lead + size, PROT_READ | PROT_WRITE,
        MAP_PRIVATE | MAP_ANONYMOUS | (is_mapped ? MAP_FIXED : MAP_FIXED_NOREPLACE), -1, 0);
}

bool file_is_safe_to_map(const struct file *file)
{
    /* Local, and overwriting in place. An overlay's writable layer is nearly always one of them. */
    static const long safe[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC, RAMFS_MAGIC,
                                OVERLAYFS_SUPER_MAGIC};
    struct statfs system = {0};
    sys(SYS_fstatfs, file->fd, &system);
    for (size_t i = 0; i < COUNT_OF(safe); i++)
        if (system.f_type == safe[i])
            return true;
    return false;
}
