#include "output.h"

#include "unfinished.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

Output *output_new(const char *path, int fd)
{
    /* So that passing `ulimit -f` is an error that we can report. */
    signal(SIGXFSZ, SIG_IGN);
    Output *output = g_new0(Output, 1);
    output->next = output->buffer = g_malloc(OUTPUT_BUFFER_SIZE);
    output->path = g_strdup(path);
    output->fd = fd;
    return output;
}

Output *output_standard(void)
{
    return output_new("standard output", STDOUT_FILENO);
}

bool output_error(const char *path, int cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot write %s: %s", path,
                g_strerror(cause));
    return false;
}

/* Unlike realpath, also of a link to a file that is yet to be written. */
static char *end_of_links(const char *start)
{
    char *path = g_strdup(start);
    for (char *target; (target = g_file_read_link(path, NULL));) {
        g_autofree char *link = path, *folder = g_path_get_dirname(link), *text = target;
        path = g_path_is_absolute(text) ? g_strdup(text) : g_build_filename(folder, text, NULL);
    }
    return path;
}

/* Private like the run that it comes from, unless it replaces a file with other permissions. */
static int open_temporary(Output *output, const struct stat *replaced)
{
    output->final_path = end_of_links(output->path);
    g_autofree char *folder = g_path_get_dirname(output->final_path);
    g_autofree char *path = g_build_filename(folder, UNFINISHED_NAME, NULL);
    int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return fd;
    output->temporary_path = g_steal_pointer(&path);
    unfinished_guard(output->temporary_path);
    if (replaced)
        fchmod(fd, replaced->st_mode & 0777);
    return fd;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

Output *output_open(const char *path, GError **error)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0, links_loop = !exists && errno == ELOOP;
    if (g_str_equal(path, "-") || (exists && is_standard_output(&existing)))
        return output_standard();
    g_autoptr(Output) output = output_new(path, -1);
    if (links_loop || (exists && !S_ISREG(existing.st_mode)))
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    else
        output->fd = open_temporary(output, exists ? &existing : NULL);
    if (output->fd >= 0)
        return g_steal_pointer(&output);
    output_error(output->path, errno, error);
    return NULL;
}

void output_flush(Output *output)
{
    for (const char *rest = output->buffer; rest < output->next && !output->failure;) {
        ssize_t written = write(output->fd, rest, (size_t)(output->next - rest));
        if (written >= 0)
            rest += written;
        else if (errno != EINTR)
            output->failure = errno;
    }
    output->flushed = output_offset(output);
    output->next = output->buffer;
}

void output_bytes(Output *output, const void *data, size_t size)
{
    for (const char *rest = data; size;) {
        size_t room = (size_t)(output->buffer + OUTPUT_BUFFER_SIZE - output_reserve(output));
        size_t part = MIN(size, room);
        output->next = mempcpy(output->next, rest, part);
        rest += part;
        size -= part;
    }
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++) {
        gunichar letter = (guchar)*text < 0x80 ? 0 : g_utf8_get_char_validated(text, -1);
        if (!letter)
            width++;
        else if (g_unichar_validate(letter) && !g_unichar_iszerowidth(letter))
            width += g_unichar_iswide(letter) ? 2 : 1;
    }
    return width;
}

struct piece *piece_new(const char *text)
{
    size_t length = strlen(text);
    struct piece *piece = g_malloc0(sizeof *piece + length + PIECE_STEP);
    piece->length = length;
    piece->width = text_width(text);
    memcpy(piece->text, text, length);
    return piece;
}

void output_printf(Output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output_text(output, text);
}

bool output_finish(Output *output, GError **error)
{
    output_flush(output);
    if (output->failure)
        return output_error(output->path, output->failure, error);
    int fd = output->fd;
    output->fd = -1;
    if (fd > STDERR_FILENO && close(fd) != 0)
        return output_error(output->path, errno, error);
    if (!output->temporary_path)
        return true;
    if (rename(output->temporary_path, output->final_path) != 0)
        return output_error(output->path, errno, error);
    unfinished_guard(NULL);
    g_clear_pointer(&output->temporary_path, g_free);
    return true;
}

void output_free(Output *output)
{
    if (output->temporary_path)
        unfinished_remove();
    if (output->fd > STDERR_FILENO)
        close(output->fd);
    g_free(output->buffer);
    g_free(output->path);
    g_free(output->final_path);
    g_free(output->temporary_path);
    g_free(output);
}
