#include "selection/filter.h"

#include <string.h>

Selection *selection_new(void)
{
    Selection *selection = g_new(Selection, 1);
    selection->filters = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
    selection->loops = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
    selection->warnings = words_new();
    return selection;
}

void selection_free(Selection *selection)
{
    g_ptr_array_unref(selection->filters);
    g_ptr_array_unref(selection->loops);
    g_ptr_array_unref(selection->warnings);
    g_free(selection);
}

/* Returns the text with "\n" line ends, or NULL if it is not text. */
static char *decode(const char *bytes, size_t size)
{
    bool is_utf16 =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    if (!is_utf16 && memchr(bytes, '\0', size))
        return NULL;
    g_autofree char *raw = is_utf16 ? g_convert(bytes, size, "UTF-8", "UTF-16", NULL, NULL, NULL)
                                    : g_strndup(bytes, size);
    if (!raw)
        return NULL;
    GString *text = g_string_new(raw);
    g_string_replace(text, BYTE_ORDER_MARK, "", 0);
    g_string_replace(text, "\xc2\xa0", " ", 0); /* the no-break space of text from a web page */
    g_string_replace(text, "\r\n", "\n", 0);
    return g_strdelimit(g_string_free(text, false), "\r", '\n');
}

static bool is_scorep(char **lines)
{
    for (; *lines; lines++)
        if (g_str_has_prefix(*lines + strspn(*lines, " \t"), "SCOREP_"))
            return true;
        else if (g_str_has_prefix(*lines + strspn(*lines, " \t"), "BEGIN_"))
            return false;
    return false;
}

bool selection_add_file(Selection *selection, const char *path, const char *bytes, size_t size,
                        GError **error)
{
    g_autofree char *text = decode(bytes, size);
    if (!text)
        return fail_with(error, "%s: not a text file, so not a TAU or Score-P selection file",
                         path);
    if (!text[strspn(text, " \t\n")])
        g_ptr_array_add(selection->warnings,
                        g_strdup_printf("%s: the selection file is empty", path));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return (is_scorep(lines) ? scorep_read : tau_read)(selection, path, lines, error);
}

static void add_patterns(Filter *filter, const GPtrArray *patterns, bool includes, bool are_files,
                         const char *option)
{
    for (guint i = 0; i < patterns->len; i++) {
        const char *pattern = patterns->pdata[i];
        g_autofree char *origin = g_strconcat(option, "=", pattern, NULL);
        Subject subject = are_files ? filter_file_subject(pattern) : SUBJECT_NAME;
        filter_add_rule(filter, includes, subject, pattern, origin);
        if (subject == SUBJECT_PATH && g_str_has_prefix(pattern, "../")) {
            g_autofree char *absolute = g_canonicalize_filename(pattern, NULL);
            filter_add_rule(filter, includes, subject, absolute, origin);
        } else if (subject == SUBJECT_PATH && pattern[0] != '/') {
            /* A relative pattern holds in whichever folder the build system runs the compiler. */
            g_autofree char *anywhere =
                g_strconcat("*/", pattern + (g_str_has_prefix(pattern, "./") ? 2 : 0), NULL);
            filter_add_rule(filter, includes, subject, anywhere, origin);
        }
    }
}

Selection *selection_load(const Options *options, GError **error)
{
    g_autoptr(Selection) selection = selection_new();
    Filter *files = filter_add(selection, EXCLUSION_WINS, "--instr-include-file");
    add_patterns(files, options->include_file, true, true, files->origin);
    add_patterns(files, options->exclude_file, false, true, "--instr-exclude-file");
    Filter *functions = filter_add(selection, EXCLUSION_WINS, "--instr-include");
    add_patterns(functions, options->include, true, false, functions->origin);
    add_patterns(functions, options->exclude, false, false, "--instr-exclude");
    for (guint i = 0; i < options->loops->len; i++)
        filter_add_loops(selection, "*", SUBJECT_NAME, options->loops->pdata[i]);

    for (guint i = 0; i < options->select->len; i++) {
        const char *path = options->select->pdata[i];
        g_autofree char *bytes = NULL;
        gsize size;
        if (!g_file_get_contents(path, &bytes, &size, error)) {
            g_prefix_error(error, "--instr-select: ");
            return NULL;
        }
        if (!selection_add_file(selection, path, bytes, size, error))
            return NULL;
    }
    return g_steal_pointer(&selection);
}

bool selection_needs_mangled_names(const Selection *selection)
{
    for (guint i = 0; i < selection->filters->len; i++) {
        const GArray *rules = ((const Filter *)selection->filters->pdata[i])->rules;
        for (guint j = 0; j < rules->len; j++)
            if (g_array_index(rules, Rule, j).subject == SUBJECT_MANGLED_NAME)
                return true;
    }
    return false;
}

Verdict selection_judge(const Selection *selection, const Candidate *candidate)
{
    Verdict verdict = {0};
    for (guint i = 0; i < selection->filters->len && !verdict.excluded_by; i++)
        filter_judge(selection->filters->pdata[i], candidate, &verdict);
    return verdict;
}
