#include "rewriter/pragma_macros.h"

#include "common/words.h"
#include "rewriter/edits.h"

static char *word_at(const char *start)
{
    const char *end = start;
    while (is_word_character(*end))
        end++;
    return g_strndup(start, end - start);
}

/* Adds the definitions that the directive names, and those that they name in turn. */
static void collect(const Text *text, guint directive, GHashTable *macros, GArray *used)
{
    for (guint at = token_at(text, directive)->start; at < token_end(text, directive); at++) {
        g_autofree char *word = word_at(text->bytes + at);
        guint definition = GPOINTER_TO_UINT(g_hash_table_lookup(macros, word));
        bool is_new = definition;
        for (guint i = 0; i < used->len; i++)
            is_new &= g_array_index(used, guint, i) != definition;
        if (is_new) {
            g_array_append_val(used, definition);
            collect(text, definition, macros, used);
        }
        at += strlen(word);
    }
}

static void define_around(const Text *text, guint pragma, GHashTable *macros, GArray *edits)
{
    g_autoptr(GArray) used = g_array_new(false, false, sizeof(guint));
    collect(text, pragma, macros, used);
    guint line = text_place(text, pragma).line;
    for (guint i = 0; i < used->len; i++) {
        const Token *definition = token_at(text, g_array_index(used, guint, i));
        g_autofree char *name = word_at(text->bytes + definition->start + strlen("#define "));
        edits_insert(edits, token_at(text, pragma)->start, "%.*s\n# %u\n", (int)definition->length,
                     text->bytes + definition->start, line);
        edits_insert(edits, token_end(text, pragma), "\n# %u\n#undef %s", line, name);
    }
}

void pragma_macros_plan(const Text *text, GArray *edits)
{
    static const char *const expanding[] = {"pack",          "unroll",           "unroll_and_jam",
                                            "GCC unroll",    "clang loop",       "clang fp",
                                            "weak",          "redefine_extname", "float_control",
                                            "clang section", "clang attribute",  NULL};
    if (!text->dialect->is_clang || !strstr(text->bytes, "\n#define __clang__ "))
        return;
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 1; i < text->tokens->len; i++) {
        const Token *token = token_at(text, i);
        const char *spelling = text->bytes + token->start;
        bool defines = token->kind == TOKEN_DIRECTIVE && !strncmp(spelling, "#define ", 8);
        if (defines || (token->kind == TOKEN_DIRECTIVE && !strncmp(spelling, "#undef ", 7))) {
            g_hash_table_insert(macros, word_at(strchr(spelling, ' ') + 1),
                                GUINT_TO_POINTER(defines ? i : 0));
            edits_remove(edits, token->start, token->length);
        } else if (token_is_pragma(text, i, expanding)) {
            define_around(text, i, macros, edits);
        }
    }
}
