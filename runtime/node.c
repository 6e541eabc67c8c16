#include "node.h"

#include "clock.h"
#include "file.h"
#include "instr_totals.h"
#include "lock.h"
#include "message.h"
#include "node_create.h"
#include "run.h"
#include "settings.h"
#include "sys.h"
#include "tick_clock.h"

#include <string.h>
#include <unistd.h>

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
static bool starts_paused;
static struct instr_status status_without_file;
struct instr_status *volatile node_status = &status_without_file;
static bool failure_reported; /* a forked child inherits it, since the cause is the same */

void node_start(bool paused)
{
    starts_paused = paused;
    identity = (struct instr_node_head){
        .run_id = run.id,
        .start_ns = clock_ns(CLOCK_MONOTONIC),
        .wall_ns = clock_ns(CLOCK_REALTIME),
        .parent = run.last_node,
        .pid = (uint32_t)sys(SYS_getpid),
        .clock = tick_clock_is_on() ? INSTR_CLOCK_TICK
                 : clock_is_system  ? INSTR_CLOCK_SYSTEM
                                    : INSTR_CLOCK_COUNTER,
        .mode = settings.mode,
        .budget_ppm = settings.budget_ppm,
        .min_duration_ns = settings.min_duration_ns,
        .max_size = settings.max_size,
    };
    __atomic_store_n(&state, WITHOUT_FILE, __ATOMIC_RELEASE);
}

void node_after_fork(void)
{
    lock = (struct lock){0};
    file_close(&trace);
    file_close(&buffers);
    node_status = &status_without_file;
    bool paused = live ? instr_is_paused(live->status.pause_clock) : starts_paused;
    if (live) {
        if (elder)
            sys(SYS_munmap, elder, sizeof *elder);
        elder = live;
    }
    live = NULL;
    writes_through = false;
    node_start(paused);
}

bool node_starts_paused(void)
{
    return starts_paused;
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

bool node_has_its_mappings(void)
{
    return !buffers.fd || live->status.buffers_elsewhere;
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
    instr_set_paused(&live->status, starts_paused, identity.start_ns);
    node_status = &live->status;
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

/* Appends a block that changes in place. Its body is zeros, but for `opening` at its start. */
static int add_mutable(struct file *file, const struct node_area *area, uint64_t *body_offset)
{
    static struct {
        struct instr_block block;
        uint8_t rest[sizeof(uint64_t) + sizeof(struct instr_ring)];
    } start;
    start.block = (struct instr_block){.kind = area->kind,
                                       .flags = INSTR_BLOCK_MUTABLE,
                                       .head_size = area->head ? sizeof(uint64_t) : 0,
                                       .body_size = (uint32_t)area->size};
    if (area->head)
        memcpy(start.rest, area->head, start.block.head_size);
    if (area->opening)
        memcpy(start.rest + start.block.head_size, area->opening, area->opening_size);
    instr_block_finish(&start.block);
    size_t before_body = sizeof start.block + start.block.head_size;
    *body_offset = file->size + before_body;
    int error = file_append(file, &start, before_body + area->opening_size,
                            area->size - area->opening_size);
    if (error || file == &trace)
        return error ? error : commit();
    __atomic_store_n(&live->committed, instr_seal(file->size), __ATOMIC_RELEASE);
    return 0;
}

void *node_add_mapped(const struct node_area *area)
{
    void *body = NULL;
    uint64_t offset;
    lock_take(&lock);
    int error = state == OPEN ? add_mutable(ring_file(), area, &offset) : 0;
    if (state == OPEN && !error)
        error = file_map(ring_file(), offset, area->size, false, &body);
    return unlock_after(error) ? body : NULL;
}

static int add_gates(uint32_t owner, void *page)
{
    struct instr_gates_head head = {.owner = owner};
    uint64_t offset = ring_file()->size + sizeof(struct instr_block) + sizeof head;
    head.padding = (uint32_t)(-offset & (file_page_size() - 1));
    struct node_area area = {
        .kind = INSTR_BLOCK_GATES, .head = &head, .size = head.padding + file_page_size()};
    int error = add_mutable(ring_file(), &area, &offset);
    return error ? error
                 : file_map_over(ring_file(), offset + head.padding, file_page_size(), page);
}

bool node_add_gates(uint32_t owner, void *page)
{
    lock_take(&lock);
    return unlock_after(state == OPEN ? add_gates(owner, page) : 0);
}

bool node_add_cell(size_t size, uint64_t *offset)
{
    struct node_area area = {.kind = INSTR_BLOCK_CELL, .size = size};
    lock_take(&lock);
    return unlock_after(state == OPEN ? add_mutable(&trace, &area, offset) : 0);
}

bool node_overwrite(const void *data, size_t size, uint64_t offset)
{
    lock_take(&lock);
    return unlock_after(state == OPEN ? file_overwrite(&trace, data, size, offset) : 0);
}

const struct file *node_file(void)
{
    return &trace;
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

/* If we no longer have the right to remove it, a reader will. */
static int give_up_buffer_file(bool holds_more_than_events)
{
    if (sys(SYS_faccessat, AT_FDCWD, buffers.path, W_OK) != 0)
        return 0;
    int error = holds_more_than_events ? file_append_copy(&trace, &buffers, sizeof *live) : 0;
    if (error)
        return error;
    live->status.buffers_elsewhere = false;
    error = commit();
    buffers.may_be_unlinked = !error && sys(SYS_unlinkat, AT_FDCWD, buffers.path, 0) == 0;
    return error;
}

void node_close(void)
{
    lock_take(&lock);
    int error = 0;
    if (state == OPEN && live->status.buffers_elsewhere)
        error = give_up_buffer_file(identity.mode != INSTR_MODE_TRACE || identity.budget_ppm ||
                                    live->status.overflow);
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
