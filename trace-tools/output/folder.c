#include "folder.h"

#include "unfinished.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool is_own_name(const Folder *folder, const char *name)
{
    return g_regex_match(folder->own_names, name, 0, NULL);
}

/* False if a folder that would be replaced holds something of the user's. */
static bool holds_only_own(const Folder *folder, const char *path, bool is_top, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (is_own_name(folder, name)) {
            if (!holds_only_own(folder, inner, false, error))
                return false;
        } else if (!is_top) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
                        "cannot write %s: that would remove %s; choose another output",
                        folder->path, inner);
            return false;
        }
    }
    return true;
}

Folder *folder_open(const char *path, const char *own_names, GError **error)
{
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    g_autofree char *pattern = g_strdup_printf("^(%s)$", own_names);
    folder->path = g_strdup(path);
    folder->own_names = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    folder->existed = g_file_test(path, G_FILE_TEST_IS_DIR);
    folder->discards = same_file(path, "/dev/null");
    if (!folder->existed && !folder->discards && g_file_test(path, G_FILE_TEST_EXISTS)) {
        output_error(path, ENOTDIR, error);
        return NULL;
    }
    if (!holds_only_own(folder, path, true, error))
        return NULL;

    g_autofree char *trimmed = g_strdup(path);
    for (size_t end = strlen(trimmed); end > 1 && trimmed[end - 1] == '/';)
        trimmed[--end] = '\0';
    g_autofree char *parent = g_path_get_dirname(trimmed);
    const char *place = folder->discards ? g_get_tmp_dir() : folder->existed ? path : parent;
    g_autofree char *temporary = g_build_filename(place, UNFINISHED_NAME, NULL);
    if (g_mkdtemp(temporary)) {
        unfinished_guard(folder->temporary_path = g_steal_pointer(&temporary));
        folder->staging_path = g_build_filename(folder->temporary_path, "new", NULL);
        if (mkdir(folder->staging_path, 0700) == 0)
            return g_steal_pointer(&folder);
    }
    output_error(path, errno, error);
    return NULL;
}

bool folder_replaces(const Folder *folder, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *namesake = g_build_filename(folder->path, name, NULL);
    return is_own_name(folder, name) && same_file(namesake, path);
}

Output *folder_add(const Folder *folder, const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    g_autofree char *name = g_strdup_vprintf(name_format, arguments);
    va_end(arguments);
    g_autofree char *staged = g_build_filename(folder->staging_path, name, NULL);
    g_autofree char *shown = g_build_filename(folder->path, name, NULL);
    Output *output = output_new(shown, -1);
    output->fd = open(staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    output->failure = output->fd < 0 ? errno : 0;
    return output;
}

/* Returns an errno, or 0. */
static int move_own(const Folder *folder, const char *from, const char *to)
{
    g_autoptr(GDir) dir = g_dir_open(from, 0, NULL);
    if (!dir)
        return errno;
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);
        if (is_own_name(folder, name) && rename(source, target) != 0)
            return errno;
    }
    return 0;
}

/* The older files wait in the temporary folder, and come back if the new ones cannot move in. */
static int exchange(Folder *folder)
{
    const char *aside = folder->temporary_path;
    unfinished_guard(NULL);
    int failure = move_own(folder, folder->path, aside);
    if (!failure && (failure = move_own(folder, folder->staging_path, folder->path)))
        move_own(folder, folder->path, folder->staging_path);
    if (!failure || !move_own(folder, aside, folder->path))
        unfinished_guard(aside);
    return failure;
}

bool folder_finish(Folder *folder, GError **error)
{
    int failure = 0;
    if (folder->existed)
        failure = exchange(folder);
    else if (!folder->discards && rename(folder->staging_path, folder->path) != 0)
        failure = errno;
    return !failure || output_error(folder->path, failure, error);
}

void folder_free(Folder *folder)
{
    if (folder->temporary_path)
        unfinished_remove();
    g_free(folder->path);
    g_free(folder->temporary_path);
    g_free(folder->staging_path);
    g_regex_unref(folder->own_names);
    g_free(folder);
}
