#include "steer.h"

#include "instr_control.h"
#include "reader/blocks.h"
#include "reader/model.h"
#include "reader/runs.h"
#include "select/setting.h"
#include "target.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* A thread that is just passing a gate writes over what we store there. */
    GATE_PASSES = 3,
    PAUSE_US = 1000,
    FLUSH_PATIENCE_US = 300000,
};

static const char *mapped_path(const struct node *node)
{
    return node->status.buffers_elsewhere ? node->buffer_path : node->path;
}

static bool fail(const char *path, GError **error)
{
    g_set_error(error, TRACE_ERROR, 0, "%s: %s", path, g_strerror(errno));
    return false;
}

typedef struct mapping {
    void *start;
    size_t size;
} Mapping;

static void mapping_clear(Mapping *mapping)
{
    if (mapping->size)
        munmap(mapping->start, mapping->size);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mapping, mapping_clear)

static bool map_node(const struct node *node, size_t size, Mapping *mapping, GError **error)
{
    int fd = open(mapped_path(node), O_RDWR | O_CLOEXEC);
    void *start = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED)
        fail(mapped_path(node), error);
    else
        *mapping = (Mapping){start, size};
    if (fd >= 0)
        close(fd);
    return start != MAP_FAILED;
}

static struct instr_status *map_status(const struct node *node, Mapping *mapping, GError **error)
{
    return map_node(node, sizeof(struct instr_file_header), mapping, error)
               ? &((struct instr_file_header *)mapping->start)->status
               : NULL;
}

static void open_gates(const GArray *pages)
{
    for (guint i = 0; i < pages->len; i++) {
        struct bytes page = g_array_index(pages, struct bytes, i);
        for (struct instr_gate *gate = (void *)page.next; (uint8_t *)(gate + 1) <= page.end; gate++)
            instr_gate_open(gate);
    }
}

/* A filtered or counted function calls the runtime again only once its gate has run out. */
static bool reach_gated_functions(const struct node *node, GError **error)
{
    g_autoptr(Trace) scratch = trace_new("");
    g_auto(Scanner) scanner = {0};
    g_auto(Mapping) mapping = {0};
    if (!scanner_open(&scanner, scratch, mapped_path(node), error) ||
        !map_node(node, scanner.end, &mapping, error))
        return false;
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(struct bytes));
    for (const struct instr_block *block; (block = scanner_next(&scanner));) {
        struct instr_gates_head head;
        if (block->kind != INSTR_BLOCK_GATES || !block_read_head(block, &head, sizeof head))
            continue;
        uint8_t *body =
            (uint8_t *)mapping.start + scanner.offset + sizeof *block + block->head_size;
        struct bytes page = {body + MIN(head.padding, block->body_size), body + block->body_size};
        g_array_append_val(pages, page);
    }
    for (int pass = 0; pass < GATE_PASSES && pages->len; pass++, g_usleep(PAUSE_US))
        open_gates(pages);
    return true;
}

static bool set_paused(const struct node *node, bool paused, GError **error)
{
    g_auto(Mapping) mapping = {0};
    struct instr_status *status = map_status(node, &mapping, error);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (status)
        instr_set_paused(status, paused, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    return status && (!node->head.budget_ppm || reach_gated_functions(node, error));
}

bool steer_pause(const struct node *node, const void *argument, GError **error)
{
    (void)argument;
    return set_paused(node, true, error);
}

bool steer_resume(const struct node *node, const void *argument, GError **error)
{
    (void)argument;
    return set_paused(node, false, error);
}

static void count_request(struct instr_status *status, uint8_t *counter)
{
    *counter = (uint8_t)(*counter % UINT8_MAX + 1);
    instr_request(status);
}

static bool sync_file(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (fd >= 0 && fdatasync(fd) == 0) || fail(path, error);
    if (fd >= 0)
        close(fd);
    return synced;
}

/* Buffers that lie in the node's file need only reach the disk. Others are the node's to write. */
bool steer_flush(const struct node *node, const void *argument, GError **error)
{
    (void)argument;
    g_auto(Mapping) mapping = {0};
    struct instr_status *status = map_status(node, &mapping, error);
    if (!status)
        return false;
    count_request(status, &status->flushes);
    for (int waited_us = 0; node->status.buffers_elsewhere && waited_us < FLUSH_PATIENCE_US &&
                            __atomic_load_n(&status->flushed, __ATOMIC_ACQUIRE) != status->flushes;
         waited_us += PAUSE_US)
        g_usleep(PAUSE_US);
    return sync_file(node->path, error);
}

static int load_selection(struct select_set *set, const char *path, char **bytes, size_t *size)
{
    g_autofree char *content = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_file_test(path, G_FILE_TEST_EXISTS) ? EINVAL : ENOENT;
    if (!g_file_get_contents(path, &content, size, NULL))
        return EACCES;
    if (!(*bytes = select_alloc(set, *size + 1)))
        return ENOMEM;
    memcpy(*bytes, content, *size);
    return 0;
}

static void give_back(void *memory, size_t size)
{
    (void)size;
    g_free(memory);
}

GBytes *filter_request_new(const char *value, GError **error)
{
    struct select_set set = {
        .take = g_malloc0, .give_back = give_back, .is_for_run_time = true, .load = load_selection};
    const char *path = *value ? select_read_setting(&set, value) : NULL;
    char *content = NULL;
    size_t size = 0;
    if (set.error)
        g_set_error_literal(error, TRACE_ERROR, 0, set.error);
    else if (path)
        g_file_get_contents(path, &content, &size, error);
    else
        size = strlen(content = g_strconcat(INSTR_FILTER_GLOBS, value, NULL));
    select_release(&set);
    return content ? g_bytes_new_take(content, size) : NULL;
}

bool steer_filter(const struct node *node, const void *request, GError **error)
{
    g_autofree char *path = node_filter_path(node->path);
    size_t size;
    const char *content = g_bytes_get_data((GBytes *)request, &size);
    g_auto(Mapping) mapping = {0};
    struct instr_status *status = map_status(node, &mapping, error);
    if (!status || !g_file_set_contents_full(path, content, (gssize)size,
                                             G_FILE_SET_CONTENTS_CONSISTENT, 0644, error))
        return false;
    count_request(status, &status->filters);
    return reach_gated_functions(node, error);
}

static bool send(const struct node *node, int number, GError **error)
{
    if (node_has_its_process(node) && kill((pid_t)node->head.pid, number) == 0)
        return true;
    g_set_error(error, TRACE_ERROR, 0, "%s: its process, %" PRIu32 ", cannot be reached",
                node->path, node->head.pid);
    return false;
}

/* No program can catch or block SIGSTOP, so none is using it. */
bool steer_stop(const struct node *node, const void *argument, GError **error)
{
    (void)argument;
    return send(node, SIGSTOP, error);
}

static bool is_stopped(uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu32 "/status", pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    const char *pending = strstr(text, "\nShdPnd:");
    return strstr(text, "\nState:\tT") ||
           (pending &&
            g_ascii_strtoull(pending + strlen("\nShdPnd:"), NULL, 16) >> (SIGSTOP - 1) & 1);
}

/* A program that is not stopped gets no SIGCONT, for which it may have a handler. */
bool steer_continue(const struct node *node, const void *argument, GError **error)
{
    (void)argument;
    g_auto(Mapping) mapping = {0};
    struct instr_status *status = map_status(node, &mapping, error);
    if (!status || (is_stopped(node->head.pid) && !send(node, SIGCONT, error)))
        return false;
    __atomic_store_n(&status->held, INSTR_RELEASED, __ATOMIC_RELEASE);
    syscall(SYS_futex, &status->held, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
    return true;
}
