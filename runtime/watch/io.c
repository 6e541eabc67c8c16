/* The functions that move bytes through a descriptor, or open one. */
#include "file_names.h"
#include "hooks.h"
#include "message.h"
#include "objects.h"
#include "watch.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>

struct io {
    uint32_t name;
    uint64_t began_ns;
};

/* Named first, since another thread may close it as soon as the bytes are through. */
static struct io io_begin(int fd)
{
    uint32_t name = file_name_of_descriptor(fd);
    return (struct io){name, watch_now_ns()};
}

static uint64_t ns_since(uint64_t began_ns)
{
    uint64_t now_ns = watch_now_ns();
    return now_ns > began_ns ? now_ns - began_ns : 0;
}

static void record(enum instr_io_kind kind, uint32_t name, uint64_t ns, ssize_t bytes)
{
    if (name)
        WATCH_RECORD(INSTR_NOTE_IO, kind, name, ns, bytes < 0 ? 0 : (uint64_t)bytes,
                     bytes < 0 ? (uint64_t)errno : 0);
}

static void io_end(struct io io, enum instr_io_kind kind, ssize_t bytes)
{
    record(kind, io.name, ns_since(io.began_ns), bytes);
}

/* `bytes` says how many a `result` that is no error has moved. */
#define COUNTING_HOOK(type, name, kind, bytes, parameters, ...)     \
    HOOK(type, name, parameters)                                    \
    {                                                               \
        struct io io = io_begin(fd);                                \
        type result = NEXT(name)(__VA_ARGS__);                      \
        io_end(io, INSTR_IO_##kind, result < 0 ? result : (bytes)); \
        return result;                                              \
    }
#define IO_HOOK(name, kind, parameters, ...) \
    COUNTING_HOOK(ssize_t, name, kind, result, parameters, fd, __VA_ARGS__)
/* What is only peeked at will be read again. */
#define RECEIVING_HOOK(name, parameters, ...) \
    COUNTING_HOOK(ssize_t, name, READ, flags &MSG_PEEK ? 0 : result, parameters, fd, __VA_ARGS__)

typedef const struct iovec *Pieces;

#define POSITIONED_HOOKS(verb, kind, bits)                                                    \
    IO_HOOK(p##verb##bits, kind, (int fd, void *data, size_t size, off_t at), data, size, at) \
    IO_HOOK(p##verb##v##bits, kind, (int fd, Pieces pieces, int count, off_t at), pieces, count, at)
#define FILE_HOOKS(verb, kind)                                                                     \
    IO_HOOK(verb, kind, (int fd, void *data, size_t size), data, size)                             \
    IO_HOOK(verb##v, kind, (int fd, Pieces pieces, int count), pieces, count)                      \
    POSITIONED_HOOKS(verb, kind, )                                                                 \
    POSITIONED_HOOKS(verb, kind, 64)                                                               \
    IO_HOOK(p##verb##v2, kind, (int fd, Pieces pieces, int count, off_t at, int flags), pieces,    \
            count, at, flags)                                                                      \
    IO_HOOK(p##verb##v64v2, kind, (int fd, Pieces pieces, int count, off_t at, int flags), pieces, \
            count, at, flags)

static ssize_t bytes_of_messages(const struct mmsghdr *messages, int count)
{
    ssize_t bytes = 0;
    while (count--)
        bytes += messages[count].msg_len;
    return bytes;
}

/* clang-format off */
FILE_HOOKS(read, READ)
FILE_HOOKS(write, WRITE)
IO_HOOK(__read_chk, READ, (int fd, void *data, size_t size, size_t room), data, size, room)
IO_HOOK(__pread_chk, READ, (int fd, void *data, size_t size, off_t at, size_t room),
        data, size, at, room)
IO_HOOK(__pread64_chk, READ, (int fd, void *data, size_t size, off_t at, size_t room),
        data, size, at, room)

RECEIVING_HOOK(recv, (int fd, void *data, size_t size, int flags), data, size, flags)
RECEIVING_HOOK(recvfrom, (int fd, void *data, size_t size, int flags, void *from, void *length),
               data, size, flags, from, length)
RECEIVING_HOOK(recvmsg, (int fd, struct msghdr *header, int flags), header, flags)
RECEIVING_HOOK(__recv_chk, (int fd, void *data, size_t size, size_t room, int flags),
               data, size, room, flags)
RECEIVING_HOOK(__recvfrom_chk,
               (int fd, void *data, size_t size, size_t room, int flags, void *from, void *length),
               data, size, room, flags, from, length)
COUNTING_HOOK(int, recvmmsg, READ, flags & MSG_PEEK ? 0 : bytes_of_messages(messages, result),
              (int fd, struct mmsghdr *messages, unsigned count, int flags, void *timeout),
              fd, messages, count, flags, timeout)

IO_HOOK(send, WRITE, (int fd, void *data, size_t size, int flags), data, size, flags)
IO_HOOK(sendto, WRITE, (int fd, void *data, size_t size, int flags, void *to, socklen_t length),
        data, size, flags, to, length)
IO_HOOK(sendmsg, WRITE, (int fd, struct msghdr *header, int flags), header, flags)
COUNTING_HOOK(int, sendmmsg, WRITE, bytes_of_messages(messages, result),
              (int fd, struct mmsghdr *messages, unsigned count, int flags),
              fd, messages, count, flags)

COUNTING_HOOK(int, fsync, SYNC, 0, (int fd), fd)
COUNTING_HOOK(int, fdatasync, SYNC, 0, (int fd), fd)
/* clang-format on */

/* The bytes count for both files, and the time for the one that is written. */
#define COPYING_HOOK(name, parameters, ...)              \
    HOOK(ssize_t, name, parameters)                      \
    {                                                    \
        uint32_t source = file_name_of_descriptor(from); \
        struct io io = io_begin(to);                     \
        ssize_t result = NEXT(name)(__VA_ARGS__);        \
        io_end(io, INSTR_IO_WRITE, result);              \
        record(INSTR_IO_READ, source, 0, result);        \
        return result;                                   \
    }

/* clang-format off */
COPYING_HOOK(sendfile, (int to, int from, off_t *at, size_t size), to, from, at, size)
COPYING_HOOK(sendfile64, (int to, int from, off_t *at, size_t size), to, from, at, size)
COPYING_HOOK(copy_file_range, (int from, off_t *at, int to, off_t *to_at, size_t size, int flags),
             from, at, to, to_at, size, flags)
COPYING_HOOK(splice, (int from, off_t *at, int to, off_t *to_at, size_t size, int flags),
             from, at, to, to_at, size, flags)
/* clang-format on */

static void opened(uint64_t began_ns, const char *path, int fd)
{
    uint64_t ns = ns_since(began_ns);
    if (fd >= 0) {
        file_names_forget(fd);
        record(INSTR_IO_OPEN, file_name_of_descriptor(fd), ns, 0);
    } else if (path && errno != EFAULT && errno != EINVAL) {
        /* With those two, the path may never have been looked at. */
        record(INSTR_IO_OPEN, file_name_of_path(path), ns, -1);
    }
}

#define OPENING_HOOK(type, name, fd, parameters, ...) \
    HOOK(type, name, parameters)                      \
    {                                                 \
        uint64_t began_ns = watch_now_ns();           \
        type result = NEXT(name)(__VA_ARGS__);        \
        opened(began_ns, path, fd);                   \
        return result;                                \
    }
#define MODE_AFTER(flags)                                                  \
    ({                                                                     \
        va_list rest;                                                      \
        va_start(rest, flags);                                             \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                      \
        mode;                                                              \
    })

/* clang-format off */
#define OPENING_HOOKS(bits) \
    OPENING_HOOK(int, open##bits, result, (const char *path, int flags, ...), \
                 path, flags, MODE_AFTER(flags)) \
    OPENING_HOOK(int, openat##bits, result, (int folder, const char *path, int flags, ...), \
                 folder, path, flags, MODE_AFTER(flags)) \
    OPENING_HOOK(int, creat##bits, result, (const char *path, mode_t mode), path, mode) \
    OPENING_HOOK(int, __open##bits##_2, result, (const char *path, int flags), path, flags) \
    OPENING_HOOK(int, __openat##bits##_2, result, (int folder, const char *path, int flags), \
                 folder, path, flags) \
    OPENING_HOOK(FILE *, fopen##bits, result ? result->_fileno : -1, \
                 (const char *path, const char *mode), path, mode) \
    OPENING_HOOK(FILE *, freopen##bits, result ? result->_fileno : -1, \
                 (const char *path, const char *mode, FILE *stream), path, mode, stream)
OPENING_HOOKS()
OPENING_HOOKS(64)
/* clang-format on */

/*
 * stdio reaches the kernel through its streams' tables of methods, which are part of glibc's ABI.
 * Those for plain files, wide characters and popen lie together and share these methods.
 */
extern void *_IO_file_jumps[];
extern ssize_t _IO_file_read(FILE *, void *, ssize_t);
extern ssize_t _IO_file_write(FILE *, const void *, ssize_t);
extern int _IO_file_close(FILE *);

enum {
    READ_METHOD = 14,
    WRITE_METHOD = 15,
    CLOSE_METHOD = 17,
    WORDS_AROUND = 1024,
};

static ssize_t read_stream(FILE *stream, void *data, ssize_t size)
{
    struct io io = io_begin(stream->_fileno);
    ssize_t result = _IO_file_read(stream, data, size);
    io_end(io, INSTR_IO_READ, result);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *data, ssize_t size)
{
    struct io io = io_begin(stream->_fileno);
    ssize_t result = _IO_file_write(stream, data, size);
    io_end(io, INSTR_IO_WRITE, result || !size ? result : -1);
    return result;
}

static int close_stream(FILE *stream)
{
    file_names_forget(stream->_fileno);
    return _IO_file_close(stream);
}

static bool watch_streams(void)
{
    Object libc;
    if (!object_holding(_IO_file_jumps, &libc))
        return false;
    bool found = false;
    for (long offset = -WORDS_AROUND; offset < WORDS_AROUND; offset++) {
        void **methods = (void **)((uintptr_t)_IO_file_jumps + offset * sizeof(void *));
        /* A table begins with two zeros, which tells it from a list of addresses of our own. */
        if (!object_segment(&libc, methods) || !object_segment(&libc, methods + CLOSE_METHOD) ||
            methods[0] || methods[1] || methods[READ_METHOD] != _IO_file_read ||
            methods[WRITE_METHOD] != _IO_file_write)
            continue;
        found |= object_store(&libc, methods + READ_METHOD, read_stream) &&
                 object_store(&libc, methods + WRITE_METHOD, write_stream);
        if (methods[CLOSE_METHOD] == _IO_file_close)
            object_store(&libc, methods + CLOSE_METHOD, close_stream);
    }
    return found;
}

void io_start(void)
{
    static struct hook *const hooks[] = {INSTR_WATCHED_IO(HOOK_ADDRESS)};
    static struct hook_set set = {"io", hooks, COUNT_OF(hooks), NULL};
    if (!file_names_start())
        return message("ignoring INSTR_EVENTS=io: out of memory");
    hooks_find(&set);
    hooks_install(&set);
    if (!watch_streams())
        message("INSTR_EVENTS=io cannot see what stdio reads and writes with this libc");
}
