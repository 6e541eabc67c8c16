#include "wrapper/scratch.h"

#include "wrapper/process.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

char *scratch_create(GError **error)
{
    /* Compilers too go on to /tmp when TMPDIR is of no use. */
    const char *parents[] = {g_get_tmp_dir(), "/tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        g_autofree char *folder =
            g_canonicalize_filename("instr-XXXXXX", parents[i][0] == '/' ? parents[i] : "/tmp");
        if (g_mkdtemp(folder))
            return g_steal_pointer(&folder);
    }
    fail_with(error, "cannot make a temporary folder in %s: %s", parents[0], g_strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void scratch_remove(const char *folder)
{
    /* The child of an interrupted compiler may add one more file while we are at it. */
    for (int attempt = 0; attempt < 3 && g_file_test(folder, G_FILE_TEST_EXISTS); attempt++)
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool scratch_spool_input(const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char block[16384];
    for (ssize_t size;
         !process_interruption() && (size = read(STDIN_FILENO, block, sizeof block));) {
        if (size > 0)
            g_string_append_len(text, block, size);
        else if (errno != EINTR)
            return fail_with(error, "cannot read standard input: %s", g_strerror(errno));
    }
    return write_file(path, text->str, text->len, error);
}

void scratch_replay(const char *log)
{
    g_autofree char *text = NULL;
    gsize size;
    if (g_file_get_contents(log, &text, &size, NULL))
        write_all(STDERR_FILENO, text, size);
}
