#include "runs.h"

#include "instr_control.h"
#include "instr_settings.h"
#include "trace.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NODE_PREFIX "node-"

const char *default_runs_folder(void)
{
    const char *dir = g_getenv("INSTR_DIR");
    return dir && *dir ? dir : INSTR_DEFAULT_DIR;
}

char *node_filter_path(const char *node_path)
{
    int stem =
        (int)(strlen(node_path) - (g_str_has_suffix(node_path, ".trc") ? strlen(".trc") : 0));
    return g_strdup_printf("%.*s" INSTR_FILTER_SUFFIX, stem, node_path);
}

bool is_node_file_name(const char *name)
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
        if (is_node_file_name(name))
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

/* One that could write nothing counts, so that no older one is taken for it. */
static bool read_run(struct run *run)
{
    g_autoptr(GPtrArray) files = run_node_files(run->path, NULL);
    if (!files ||
        (!files->len && !g_regex_match_simple("-\\d{8}-\\d{6}-\\d+$", run->path, G_REGEX_RAW, 0)))
        return false;
    GStatBuf status;
    run->nodes = files->len;
    FOR_EACH (char, file, files)
        run->bytes += g_stat(file, &status) == 0 ? (uint64_t)status.st_size : 0;
    run->start_ns = files->len ? recorded_start_ns(files->pdata[0]) : 0;
    if (!run->start_ns && g_stat(run->path, &status) == 0)
        run->start_ns =
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return true;
}

static void run_clear(void *run)
{
    g_free(((struct run *)run)->path);
}

static int newest_first(const void *first, const void *second)
{
    const struct run *a = first, *b = second;
    return (a->start_ns < b->start_ns) - (a->start_ns > b->start_ns);
}

GArray *runs_in(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) own_files = run_node_files(folder, error);
    if (!own_files)
        return NULL;
    if (own_files->len) {
        g_set_error(error, TRACE_ERROR, 0, "%s is a run, and not a folder of runs", folder);
        return NULL;
    }
    GArray *runs = g_array_new(false, false, sizeof(struct run));
    g_array_set_clear_func(runs, run_clear);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        struct run run = {.path = g_build_filename(folder, name, NULL)};
        if (read_run(&run))
            g_array_append_val(runs, run);
        else
            run_clear(&run);
    }
    g_array_sort(runs, newest_first);
    return runs;
}

char *newest_run(const char *path)
{
    g_autoptr(GArray) runs = runs_in(path, NULL);
    return runs && runs->len ? g_strdup(g_array_index(runs, struct run, 0).path) : NULL;
}
