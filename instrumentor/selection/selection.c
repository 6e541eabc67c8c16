#include "selection/selection.h"

#include "select/file.h"

static void give_back(void *memory, size_t size G_GNUC_UNUSED)
{
    g_free(memory);
}

Selection *selection_new(void)
{
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){{.take = g_malloc0, .give_back = give_back}, words_new()};
    return selection;
}

void selection_free(Selection *selection)
{
    select_release(&selection->set);
    g_ptr_array_unref(selection->warnings);
    g_free(selection);
}

bool selection_add_file(Selection *selection, const char *path, const char *bytes, size_t size,
                        GError **error)
{
    struct select_set *set = &selection->set;
    select_read_file(set, path, bytes, size);
    for (; set->warnings; set->warnings = set->warnings->next)
        words_add(selection->warnings, set->warnings->text, NULL);
    return !set->error || fail_with(error, "%s", set->error);
}

static void add_globs(struct select_set *set, struct select_filter *filter, const GPtrArray *globs,
                      bool includes, bool are_files, const char *option)
{
    for (guint i = 0; i < globs->len; i++) {
        const char *glob = SELECT_JOIN(set, globs->pdata[i]);
        const char *origin = SELECT_JOIN(set, option, "=", glob);
        select_add_glob(set, filter, includes, are_files, glob, origin);
        if (are_files && g_str_has_prefix(glob, "../")) {
            g_autofree char *absolute = g_canonicalize_filename(glob, NULL);
            select_add_glob(set, filter, includes, true, SELECT_JOIN(set, absolute), origin);
        }
    }
}

Selection *selection_load(const Options *options, GError **error)
{
    g_autoptr(Selection) selection = selection_new();
    struct select_set *set = &selection->set;
    struct select_filter *files =
        select_add_filter(set, SELECT_EXCLUSION_WINS, "--instr-include-file");
    add_globs(set, files, options->include_file, true, true, "--instr-include-file");
    add_globs(set, files, options->exclude_file, false, true, "--instr-exclude-file");
    struct select_filter *names = select_add_filter(set, SELECT_EXCLUSION_WINS, "--instr-include");
    add_globs(set, names, options->include, true, false, "--instr-include");
    add_globs(set, names, options->exclude, false, false, "--instr-exclude");
    add_globs(set, &set->loops, options->loops, true, false, "--instr-loops");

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
    return selection->set.has_symbols;
}

static struct select_verdict ask(const struct select_filter *filters, const Candidate *candidate)
{
    g_autofree char *scratch = g_malloc(select_scratch_size(candidate));
    return select_judge(filters, candidate, scratch);
}

Verdict selection_judge(const Selection *selection, const Candidate *candidate)
{
    struct select_verdict found = ask(selection->set.filters, candidate);
    Verdict verdict = {.is_named = found.is_named};
    if (found.exclusion) {
        struct select_place place = found.exclusion->place;
        verdict.excluded_by = place.line
                                  ? g_strdup_printf("excluded by %s:%zu", place.origin, place.line)
                                  : g_strconcat("excluded by ", place.origin, NULL);
    } else if (found.refuser) {
        verdict.excluded_by = g_strconcat("not included by ", found.refuser->origin, NULL);
    }
    return verdict;
}

bool selection_times_loops(const Selection *selection, const Candidate *candidate)
{
    return selection->set.loops.has_inclusions && !ask(&selection->set.loops, candidate).refuser;
}

bool selection_name_matches(const char *pattern, const Candidate *candidate)
{
    g_autoptr(Selection) one = selection_new();
    struct select_filter *filter = select_add_filter(&one->set, SELECT_EXCLUSION_WINS, pattern);
    select_add_glob(&one->set, filter, true, false, pattern, pattern);
    return !ask(filter, candidate).refuser;
}
