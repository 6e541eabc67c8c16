#include "target.h"

#include "reader/loader.h"
#include "reader/runs.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    /* A program that has only just been started makes its file within this time. */
    PATIENCE_US = 2000000,
    RETRY_US = 10000,
};

/* The path under /proc of each descriptor, or NULL. */
static GPtrArray *descriptors_of(uint64_t pid, GError **error)
{
    g_autofree char *folder = g_strdup_printf("/proc/%" PRIu64 "/fd", pid);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir) {
        g_set_error(error, TRACE_ERROR, 0, "process %" PRIu64 ": %s", pid,
                    errno == ENOENT ? "there is no such process" : g_strerror(errno));
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths;
}

static bool holds_file(const GPtrArray *descriptors, const char *path)
{
    struct stat wanted, held;
    FOR_EACH (char, descriptor, descriptors)
        if (stat(descriptor, &held) == 0 && stat(path, &wanted) == 0 &&
            held.st_dev == wanted.st_dev && held.st_ino == wanted.st_ino)
            return true;
    return false;
}

bool node_has_its_process(const struct node *node)
{
    g_autoptr(GPtrArray) descriptors = descriptors_of(node->head.pid, NULL);
    return descriptors && holds_file(descriptors, node->path);
}

bool thread_is_asleep(const struct thread *thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu32 "/task/%" PRIu32 "/status",
                                            thread->node->head.pid, thread->tid);
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tS");
}

/* Where a file cannot be renamed without replacing, the descriptor still has its first name. */
static char *node_file_among(const GPtrArray *descriptors)
{
    FOR_EACH (char, descriptor, descriptors) {
        g_autofree char *link = g_file_read_link(descriptor, NULL);
        const char *name = link ? strrchr(link, '/') : NULL;
        if (!name || (!is_node_file_name(name + 1) && !g_str_has_prefix(name, "/.new-")))
            continue;
        g_autofree char *folder = g_path_get_dirname(link);
        g_autoptr(GPtrArray) files = run_node_files(folder, NULL);
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, descriptor);
        for (guint i = 0; files && i < files->len; i++)
            if (holds_file(one, files->pdata[i]))
                return g_strdup(files->pdata[i]);
    }
    return NULL;
}

static void add_runs_of_descendants(uint64_t pid, GPtrArray *runs)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%" PRIu64 "/task/%" PRIu64 "/children", pid, pid);
    g_autofree char *list = NULL;
    char *next = g_file_get_contents(path, &list, NULL, NULL) ? list : "";
    for (uint64_t child; (child = g_ascii_strtoull(next, &next, 10));) {
        g_autoptr(GPtrArray) descriptors = descriptors_of(child, NULL);
        g_autofree char *file = descriptors ? node_file_among(descriptors) : NULL;
        g_autofree char *run = file ? g_path_get_dirname(file) : NULL;
        if (!run)
            add_runs_of_descendants(child, runs);
        else if (!g_ptr_array_find_with_equal_func(runs, run, g_str_equal, NULL))
            g_ptr_array_add(runs, g_steal_pointer(&run));
    }
}

static Target *target_of_process(uint64_t pid, GError **error)
{
    for (int waited_us = 0; waited_us < PATIENCE_US; waited_us += RETRY_US, g_usleep(RETRY_US)) {
        g_autoptr(GPtrArray) descriptors = descriptors_of(pid, error);
        if (!descriptors)
            return NULL;
        char *own = node_file_among(descriptors);
        if (own)
            return g_memdup2(&(Target){g_path_get_dirname(own), own}, sizeof(Target));
        g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
        add_runs_of_descendants(pid, runs);
        if (runs->len == 1)
            return g_memdup2(&(Target){g_strdup(runs->pdata[0]), NULL}, sizeof(Target));
        if (runs->len > 1) {
            g_set_error(error, TRACE_ERROR, 0,
                        "process %" PRIu64 " has started %u runs; name one, such as %s or %s", pid,
                        runs->len, (char *)runs->pdata[0], (char *)runs->pdata[1]);
            return NULL;
        }
    }
    g_set_error(error, TRACE_ERROR, 0,
                "process %" PRIu64 " is not traced, or has recorded nothing yet", pid);
    return NULL;
}

Target *target_find(const char *word, GError **error)
{
    guint64 pid;
    if (word && g_ascii_string_to_unsigned(word, 10, 1, G_MAXINT32, &pid, NULL))
        return target_of_process(pid, error);
    const char *path = word ? word : default_runs_folder();
    char *newest = newest_run(path);
    Target *target = g_new0(Target, 1);
    target->run = newest ? newest : g_strdup(path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        target->file = g_strdup(path);
    return target;
}

void target_free(Target *target)
{
    g_free(target->run);
    g_free(target->file);
    g_free(target);
}

Trace *target_nodes(const Target *target, bool whole_run, GError **error)
{
    g_autoptr(GPtrArray) files = NULL;
    if (target->file && (!whole_run || g_str_equal(target->file, target->run)))
        g_ptr_array_add(files = g_ptr_array_new(), target->file);
    else if (!(files = run_node_files(target->run, error)))
        return NULL;
    g_autoptr(Trace) trace = trace_new(target->run);
    FOR_EACH (char, path, files) {
        const struct node *node = load_node_identity(trace, path);
        if (node && !node->running)
            g_ptr_array_remove_index(trace->nodes, trace->nodes->len - 1);
    }
    if (trace->nodes->len)
        return g_steal_pointer(&trace);
    g_set_error(error, TRACE_ERROR, 0, "%s: no process of this run is running on this host",
                target->run);
    return NULL;
}
