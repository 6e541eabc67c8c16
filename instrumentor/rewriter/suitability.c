#include "rewriter/suitability.h"

static bool is_module_unit(const Text *text)
{
    if (!text->dialect->is_cxx || text->dialect->standard <= CXX_17)
        return false;
    for (guint i = 1; i < text->tokens->len; i = MAX(i, token_at(text, i)->partner) + 1) {
        bool starts_declaration =
            strchr(";}d", token_kind(text, i - 1)) || token_is(text, i - 1, "export");
        if (starts_declaration && token_is(text, i, "module") &&
            token_kind(text, i + 1) == TOKEN_WORD && strchr(";.:[", token_kind(text, i + 2)))
            return true;
    }
    return false;
}

static bool tests_option_macros(const char *file)
{
    g_autofree char *source = NULL;
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(file, &source, NULL, NULL) &&
           g_regex_match_simple(
               "#\\s*(el)?if.*\\b__(AVX|SS+E|FMA|BMI|POPCNT|LZCNT|AES|PCLMUL|SHA|F16C|ARM_FEATURE"
               "|FAST_MATH|FINITE_MATH|OPTIMIZE|NO_INLINE)",
               source, G_REGEX_RAW, 0);
}

/* In C, these pragmas define macros such as __AVX2__. Before version 14, gcc's -E does not. */
static bool depends_on_option_pragma(const Text *text)
{
    const Dialect *dialect = text->dialect;
    guint pragma =
        dialect->is_clang || dialect->is_cxx || dialect->compiler_version >= 14
            ? 0
            : text_find_pragma(text, (const char *const[]){"GCC target", "GCC optimize", NULL});
    g_autoptr(GHashTable) searched = g_hash_table_new(NULL, NULL);
    for (guint i = text->map->markers->len; pragma && i-- > 0;) {
        const Marker *marker = &g_array_index(text->map->markers, Marker, i);
        if (!marker->is_system && g_hash_table_add(searched, (void *)marker->file) &&
            tests_option_macros(marker->file))
            return true;
        if (marker->start < token_at(text, pragma)->start)
            break;
    }
    return false;
}

bool suitability_check(const Text *text, GError **error)
{
    const GArray *markers = text->map->markers;
    if (markers->len == 0 || g_array_index(markers, Marker, 0).start != 0)
        return fail_with(error, "the preprocessor's output has no line markers");
    if (strstr(text->bytes, ";static unsigned __instr_sites["))
        return fail_with(error, "it has probes already");
    if (is_module_unit(text))
        return fail_with(error, "C++20 module units are not supported");
    if (depends_on_option_pragma(text))
        return fail_with(
            error,
            "it tests macros of '#pragma GCC target' or 'optimize', which this gcc's -E ignores");
    return true;
}
