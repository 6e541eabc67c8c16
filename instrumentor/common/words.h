/* Small helpers: lists of strings, whole files, and errors that are only a message. */
#ifndef INSTRUMENTOR_WORDS_H
#define INSTRUMENTOR_WORDS_H

#include <glib.h>
#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A list that owns its strings. */
GPtrArray *words_new(void);
void words_add(GPtrArray *words, ...) G_GNUC_NULL_TERMINATED;
void words_add_all(GPtrArray *words, const GPtrArray *more);

/* Whether `text` matches one of the fnmatch patterns in a list that ends with NULL. */
bool matches_any(const char *const *patterns, const char *text);

/* Whether the byte can be part of an identifier. */
static inline bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

/* A copy in which control characters and bytes that are not UTF-8 are spelled as \xNN. */
char *printable(const char *text);

/* These write in place, and do not wait for the disk. */
bool write_file(const char *path, const char *bytes, size_t size, GError **error);
bool append_to_file(const char *path, const char *text, GError **error);

/* Writes in one piece where it can, so that parallel builds do not mix their lines. */
bool write_all(int descriptor, const char *bytes, size_t size);

/* Sets the error and returns false. */
bool fail_with(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
