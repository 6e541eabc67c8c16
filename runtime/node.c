#include "node.h"

#include "clock.h"
#include "file.h"
#include "lock.h"
#include "message.h"
#include "node_create.h"
#include "run.h"
#include "sys.h"

#include <string.h>

static enum {
    NOT_STARTED,
    WITHOUT_FILE,
    OPEN,
    STOPPED,
} state;

static struct lock lock;
static struct instr_node_head identity;
static struct file trace;
static struct file buffers;             /* open only if `trace` is not safe to map */
static struct instr_file_header *live;  /* the mapped header of the file that holds the rings */
static struct instr_file_header *elder; /* the same, of the nearest ancestor that we forked from */
static bool writes_through;
static bool failure_reported; /* a forked child inherits it, since the cause is the same */

void node_start(void)
{
    identity = (struct instr_node_head){
        .run_id = run.id,
        .start_ns = clock_ns(CLOCK_MONOTONIC),
        .wall_ns = clock_ns(CLOCK_REALTIME),
        .parent = run.last_node,
        .pid = (uint32_t)sys(SYS_getpid),
        .clock = clock_is_system ? INSTR_CLOCK_SYSTEM : INSTR_CLOCK_COUNTER,
    };
    __atomic_store_n(&state, WITHOUT_FILE, __ATOMIC_RELEASE);
}

void node_after_fork(void)
{
    lock = (struct lock){0};
    file_close(&trace);
    file_close(&buffers);
    if (live) {
        if (elder)
            sys(SYS_munmap, elder, sizeof *elder);
        elder = live;
    }
    live = NULL;
    writes_through = false;
    node_start();
}

bool node_is_recording(void)
{
    int now = __atomic_load_n(&state, __ATOMIC_ACQUIRE);
    return now == OPEN || now == WITHOUT_FILE;
}

bool node_was_started_here(void)
{
    return identity.pid == sys(SYS_getpid);
}

bool node_is_ours(void)
{
    return live && node_was_started_here();
}

bool node_writes_through(void)
{
    return __atomic_load_n(&writes_through, __ATOMIC_RELAXED);
}

/* Makes the node file's header tell the present. Free when that header is the mapped one. */
static int commit(void)
{
    if (!buffers.fd) {
        __atomic_store_n(&live->committed, instr_seal(trace.size), __ATOMIC_RELEASE);
        return 0;
    }
    struct instr_file_header header = *live;
    header.kind = INSTR_FILE_NODE;
    header.committed = instr_seal(trace.size);
    return file_overwrite(&trace, &header, sizeof header, 0);
}

unsigned node_count_missing_children(int change)
{
    struct instr_file_header *header = live ? live : elder;
    return header ? __atomic_fetch_add(&header->status.missing_children, change, __ATOMIC_RELAXED)
                  : 0;
}

static void stop(int error)
{
    if (error == FILE_TRUNCATED && live)
        file_replace_mapping(live, sizeof *live, true);
    if (state == STOPPED)
        return;
    __atomic_store_n(&state, STOPPED, __ATOMIC_RELEASE);
    if (live) {
        live->status.stop_ns = clock_ns(CLOCK_MONOTONIC);
        live->status.stop_errno = (uint32_t)-error;
        if (error != FILE_TRUNCATED)
            commit();
    } else if (node_count_missing_children(1)) {
        failure_reported = true;
    }
    const char *cause = error == FILE_TRUNCATED         ? "it was truncated"
                        : error == FILE_DELETED && live ? "it was deleted"
                                                        : strerrordesc_np(-error);
    if (!failure_reported)
        message(live ? "cannot write " : "cannot create ", trace.path, ": ",
                cause ? cause : "unknown error", "; the program goes on untraced");
    failure_reported = true;
}

/* Ends a step that was made under the lock. */
static bool unlock_after(int error)
{
    if (error)
        stop(error);
    bool open = state == OPEN;
    lock_release(&lock);
    return open;
}

void node_stop(int error)
{
    lock_take(&lock);
    unlock_after(error);
}

static struct file *ring_file(void)
{
    return buffers.fd ? &buffers : &trace;
}

static int create(void)
{
    int error = node_create(&identity, &trace, &buffers);
    if (!error)
        error = file_map(ring_file(), 0, sizeof *live, true, (void **)&live);
    if (error)
        return error;
    file_show_life(ring_file());
    run_set_node(identity.number);
    __atomic_store_n(&state, OPEN, __ATOMIC_RELEASE);
    return 0;
}

bool node_open(void)
{
    lock_take(&lock);
    return unlock_after(state == WITHOUT_FILE ? create() : 0);
}

static int append(const void *blocks, size_t size)
{
    int error = file_append(&trace, blocks, size, 0);
    return error ? error : commit();
}

bool node_append(const void *blocks, size_t size)
{
    lock_take(&lock);
    return unlock_after(state == OPEN ? append(blocks, size) : 0);
}

static int add_ring(size_t slots, struct instr_ring **ring)
{
    size_t slot_bytes = slots * sizeof(uint64_t), ring_bytes = sizeof **ring + slot_bytes;
    /* Bytes, since a struct that ends in a flexible array cannot stand inside another. */
    _Alignas(uint64_t) char start[sizeof(struct instr_block) + sizeof **ring];
    struct instr_block block = {
        .kind = INSTR_BLOCK_RING, .flags = INSTR_BLOCK_MUTABLE, .body_size = (uint32_t)ring_bytes};
    instr_block_finish(&block);
    memcpy(start, &block, sizeof block);
    memcpy(start + sizeof block, &(struct instr_ring){.checksum = INSTR_RING_IDLE}, sizeof **ring);

    struct file *file = ring_file();
    int error = file_append(file, start, sizeof start, slot_bytes);
    if (error)
        return error;
    __atomic_store_n(&live->committed, instr_seal(file->size), __ATOMIC_RELEASE);
    return file_map(file, file->size - ring_bytes, ring_bytes, false, (void **)ring);
}

struct instr_ring *node_add_ring(size_t slots)
{
    struct instr_ring *ring = NULL;
    lock_take(&lock);
    return unlock_after(state == OPEN ? add_ring(slots, &ring) : 0) ? ring : NULL;
}

void node_sync(void)
{
    if (file_has_descriptor(&trace, trace.fd))
        sys(SYS_fdatasync, trace.fd);
}

void node_set_end(enum instr_end end, unsigned code, uint32_t thread, bool will_close)
{
    lock_take(&lock);
    live->status.end_ns = clock_ns(CLOCK_MONOTONIC);
    live->status.end_code = code;
    live->status.end_thread = thread;
    __atomic_store_n(&live->status.end, end, __ATOMIC_RELEASE);
    if (buffers.fd && will_close)
        __atomic_store_n(&writes_through, true, __ATOMIC_RELAXED);
    unlock_after(commit());
}

void node_close(void)
{
    lock_take(&lock);
    int error = 0;
    /* If we no longer have the right to remove it, a reader will. */
    if (state == OPEN && live->status.buffers_elsewhere &&
        sys(SYS_unlinkat, AT_FDCWD, buffers.path, 0) == 0) {
        buffers.may_be_unlinked = true;
        live->status.buffers_elsewhere = false;
        error = commit();
    }
    /* A short run has written nothing since its first events, and would not notice otherwise. */
    unlock_after(error ? error : file_check(&trace));
}

void node_check_mapping(void)
{
    if (live)
        (void)__atomic_load_n(&live->version, __ATOMIC_RELAXED);
}

bool node_header_holds(const void *address)
{
    return (uintptr_t)address - (uintptr_t)live < sizeof *live;
}

bool node_give_up_if_truncated(void)
{
    if (!node_is_ours())
        return false;
    lock_take(&lock);
    bool truncated = file_check(ring_file()) == FILE_TRUNCATED;
    unlock_after(truncated ? FILE_TRUNCATED : 0);
    return truncated;
}

bool node_has_descriptor(int fd)
{
    return file_has_descriptor(&trace, fd) || file_has_descriptor(&buffers, fd);
}

size_t node_descriptors(int fds[NODE_DESCRIPTORS])
{
    int first = trace.fd, second = buffers.fd;
    const int rising[] = {first < second ? first : second, first < second ? second : first};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        if (node_has_descriptor(rising[i]))
            fds[count++] = rising[i];
    return count;
}

void node_move_descriptor(int fd)
{
    lock_take(&lock);
    struct file *file = fd == trace.fd ? &trace : &buffers;
    if (fd == file->fd)
        file_move_descriptor(file);
    lock_release(&lock);
}
