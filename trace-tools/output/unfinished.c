#include "unfinished.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static const char *volatile unfinished_path;

/* With system calls alone, since a signal handler uses it. It follows no link. */
static void remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    _Alignas(struct dirent64) char entries[4096];
    /* NOLINTNEXTLINE(bugprone-signal-handler): it is a bare system call */
    for (ssize_t size; (size = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            at += entry->d_reclen;
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(fd, entry->d_name);
        }
    }
    close(fd);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void unfinished_remove(void)
{
    if (unfinished_path)
        remove_tree(AT_FDCWD, unfinished_path);
    unfinished_path = NULL;
}

static void remove_and_die(int number)
{
    unfinished_remove();
    signal(number, SIG_DFL);
    raise(number);
}

void unfinished_guard(const char *path)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    unfinished_path = path;
    for (size_t i = 0; path && i < G_N_ELEMENTS(endings); i++)
        if (signal(endings[i], remove_and_die) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}
