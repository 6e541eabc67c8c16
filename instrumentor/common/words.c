#include "common/words.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

GPtrArray *words_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void words_add(GPtrArray *words, ...)
{
    va_list list;
    va_start(list, words);
    for (const char *word; (word = va_arg(list, const char *));)
        g_ptr_array_add(words, g_strdup(word));
    va_end(list);
}

void words_add_all(GPtrArray *words, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        words_add(words, more->pdata[i], NULL);
}

bool matches_any(const char *const *patterns, const char *text)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

char *printable(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(c) && !g_unichar_iscntrl(c)) {
            g_string_append_unichar(out, c);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(out, "\\x%02x", (guchar)*text++);
        }
    }
    return g_string_free(out, false);
}

static bool store(const char *path, int mode, const char *bytes, size_t size, GError **error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
    bool is_written = file >= 0 && write_all(file, bytes, size);
    if (file >= 0)
        is_written &= close(file) == 0;
    return is_written || fail_with(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool write_file(const char *path, const char *bytes, size_t size, GError **error)
{
    return store(path, O_TRUNC, bytes, size, error);
}

bool append_to_file(const char *path, const char *text, GError **error)
{
    return store(path, O_APPEND, text, strlen(text), error);
}

bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

bool fail_with(GError **error, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_propagate_error(error,
                      g_error_new_valist(g_quark_from_static_string("instr"), 0, format, list));
    va_end(list);
    return false;
}
