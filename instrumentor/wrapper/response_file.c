#include "wrapper/response_file.h"

#include <string.h>

/* Past this many files, one includes itself. The compiler then gets the @FILE and says so. */
enum {
    MAX_FILES = 2000
};

/* A backslash protects the next character everywhere, even between single quotes. */
static char *next_word(const char **cursor)
{
    const char *at = *cursor;
    while (g_ascii_isspace(*at))
        at++;
    if (!*at)
        return NULL;

    GString *word = g_string_new(NULL);
    for (char quote = 0; *at && (quote || !g_ascii_isspace(*at)); at++) {
        if (*at == '\\' && at[1])
            g_string_append_c(word, *++at);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            g_string_append_c(word, *at);
    }
    *cursor = at;
    return g_string_free(word, false);
}

static void expand(GPtrArray *words, const char *word, int *files_left)
{
    g_autofree char *text = NULL;
    if (word[0] != '@' || *files_left == 0 || !g_file_get_contents(word + 1, &text, NULL, NULL)) {
        words_add(words, word, NULL);
        return;
    }
    --*files_left;
    const char *cursor =
        text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (char *inner; (inner = next_word(&cursor)); g_free(inner))
        expand(words, inner, files_left);
}

void response_file_expand(GPtrArray *words, const char *word)
{
    int files_left = MAX_FILES;
    expand(words, word, &files_left);
}

char *response_file_format(const GPtrArray *words, guint first)
{
    GString *text = g_string_new(NULL);
    for (guint i = first; i < words->len; i++) {
        g_string_append_c(text, '"');
        for (const char *at = words->pdata[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(text, '\\');
            g_string_append_c(text, *at);
        }
        g_string_append(text, "\"\n");
    }
    return g_string_free(text, false);
}
