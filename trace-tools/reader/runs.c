#include "runs.h"

#include "trace.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NODE_PREFIX "node-"

static bool is_node_file(const char *name)
{
    if (!g_str_has_prefix(name, NODE_PREFIX))
        return false;
    size_t digits = strspn(name + strlen(NODE_PREFIX), "0123456789");
    return digits && g_str_equal(name + strlen(NODE_PREFIX) + digits, ".trc");
}

uint64_t node_file_number(const char *path)
{
    return strtoull(strrchr(path, '-') + 1, NULL, 10);
}

static int compare_node_files(const void *first, const void *second)
{
    uint64_t a = node_file_number(*(char **)first), b = node_file_number(*(char **)second);
    return (a > b) - (a < b);
}

GPtrArray *run_node_files(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir) {
        g_set_error(error, TRACE_ERROR, 0, "%s: %s", folder, g_strerror(errno));
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));)
        if (is_node_file(name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_node_files);
    return paths;
}

/* From the trace itself, since copying changes a file's dates. 0 if it cannot be read. */
static uint64_t recorded_start_ns(const char *node_file)
{
    struct {
        struct instr_file_header header;
        struct instr_block block;
        struct instr_node_head head;
    } start;
    int fd = open(node_file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return 0;
    bool whole = read(fd, &start, sizeof start) == sizeof start;
    close(fd);
    return whole && start.block.magic == INSTR_BLOCK_MAGIC ? start.head.wall_ns : 0;
}

/* 0 if it is no run. One that could write nothing counts, so that no older one is taken for it. */
static uint64_t run_start_ns(const char *folder)
{
    g_autoptr(GPtrArray) files = run_node_files(folder, NULL);
    if (!files ||
        (!files->len && !g_regex_match_simple("-\\d{8}-\\d{6}-\\d+$", folder, G_REGEX_RAW, 0)))
        return 0;
    uint64_t start_ns = files->len ? recorded_start_ns(files->pdata[0]) : 0;
    GStatBuf status;
    if (!start_ns && g_stat(folder, &status) == 0)
        return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return start_ns;
}

char *newest_run(const char *path)
{
    g_autoptr(GPtrArray) own_files = run_node_files(path, NULL);
    g_autoptr(GDir) dir = own_files && !own_files->len ? g_dir_open(path, 0, NULL) : NULL;
    char *newest = NULL;
    uint64_t newest_ns = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *folder = g_build_filename(path, name, NULL);
        uint64_t start_ns = run_start_ns(folder);
        if (start_ns > newest_ns) {
            newest_ns = start_ns;
            g_free(newest);
            newest = g_steal_pointer(&folder);
        }
    }
    return newest;
}
