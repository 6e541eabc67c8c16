#include "selection/filter.h"

#include <fnmatch.h>
#include <string.h>

static void rule_clear(void *data)
{
    Rule *rule = data;
    g_free(rule->pattern);
    g_free(rule->origin);
}

Filter *filter_add(Selection *selection, Precedence precedence, const char *origin)
{
    Filter *filter = g_new(Filter, 1);
    *filter = (Filter){precedence, g_array_new(false, false, sizeof(Rule)), g_strdup(origin)};
    g_array_set_clear_func(filter->rules, rule_clear);
    g_ptr_array_add(selection->filters, filter);
    return filter;
}

void filter_add_rule(Filter *filter, bool includes, Subject subject, const char *pattern,
                     const char *origin)
{
    Rule rule = {includes, subject, g_strdup(pattern), g_strdup(origin)};
    g_array_append_val(filter->rules, rule);
}

void filter_add_loops(Selection *selection, const char *file, Subject subject, const char *routine)
{
    Selection loops = {.filters = selection->loops};
    filter_add_rule(filter_add(&loops, EXCLUSION_WINS, ""), true, filter_file_subject(file), file,
                    "");
    filter_add_rule(filter_add(&loops, EXCLUSION_WINS, ""), true, subject, routine, "");
}

void filter_free(Filter *filter)
{
    g_array_unref(filter->rules);
    g_free(filter->origin);
    g_free(filter);
}

Subject filter_file_subject(const char *pattern)
{
    return strchr(pattern, '/') ? SUBJECT_PATH : SUBJECT_BASE_NAME;
}

/* People and tools space C++ names in many ways, so blanks count only between two words. */
static char *squeeze(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(out, *at);
        else if (out->len && is_word_character(out->str[out->len - 1]) && is_word_character(at[1]))
            g_string_append_c(out, ' ');
    }
    return g_string_free(out, false);
}

static bool name_matches(const char *pattern, const char *name)
{
    /* A name pasted from a report is a pattern for itself, even with brackets in it. */
    if (fnmatch(pattern, name, 0) == 0 || g_str_equal(pattern, name))
        return true;
    if (!strpbrk(pattern, "(<") || !strpbrk(name, "(<"))
        return false;
    g_autofree char *tight_pattern = squeeze(pattern);
    g_autofree char *tight_name = squeeze(name);
    return fnmatch(tight_pattern, tight_name, 0) == 0;
}

/* "geo::Bag<int>::sum" without the "<int>". The < of an operator opens nothing. */
static char *without_template_arguments(const char *name)
{
    GString *out = g_string_new(NULL);
    guint depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '<' && (depth || !strstr(out->str, "operator")))
            depth++;
        else if (!depth)
            g_string_append_c(out, *at);
        else if (*at == '>')
            depth--;
    }
    return g_string_free(out, false);
}

static bool names_template(const char *name)
{
    return name[strcspn(name, "<(")] == '<';
}

/* Selection is by template, so asking for one instantiation brings them all. */
static bool includes_template(const Rule *rule, const char *name)
{
    if (!rule->includes || !names_template(rule->pattern) || !names_template(name))
        return false;
    g_autofree char *pattern = without_template_arguments(rule->pattern);
    g_autofree char *template_name = without_template_arguments(name);
    /* Its parameters are spelled in terms of the template's, and so cannot be compared. */
    pattern[strcspn(pattern, "(")] = template_name[strcspn(template_name, "(")] = '\0';
    const char *after_return_type = strrchr(g_strstrip(pattern), ' ');
    return strspn(pattern, "*") < strlen(pattern) &&
           name_matches(after_return_type ? after_return_type + 1 : pattern, template_name);
}

static bool path_matches(const Rule *rule, const char *path)
{
    const char *slash = strrchr(path, '/');
    return fnmatch(rule->pattern, rule->subject == SUBJECT_BASE_NAME && slash ? slash + 1 : path,
                   0) == 0;
}

static bool is_about_files(const Rule *rule)
{
    return rule->subject == SUBJECT_PATH || rule->subject == SUBJECT_BASE_NAME;
}

static bool any_matches(const Rule *rule, const char *const *texts)
{
    for (; *texts; texts++)
        if (is_about_files(rule)
                ? path_matches(rule, *texts)
                : name_matches(rule->pattern, *texts) || includes_template(rule, *texts))
            return true;
    return false;
}

/* libclang names the complete constructor or destructor; the body is in the base one, C2 or D2. */
static bool symbol_matches(const char *pattern, const char *symbol)
{
    g_autofree char *other = g_strdup(symbol);
    bool matches = fnmatch(pattern, symbol, 0) == 0;
    for (char *at = other; g_str_has_prefix(symbol, "_Z") && *at && !matches; at++) {
        if (strchr("CD", at[0]) && at[1] == '1' && (at[2] == 'E' || at[2] == 'B')) {
            at[1] = '2';
            matches = fnmatch(pattern, other, 0) == 0;
            at[1] = '1';
        }
    }
    return matches;
}

static bool rule_matches(const Rule *rule, const Candidate *candidate)
{
    if (rule->subject == SUBJECT_MANGLED_NAME && candidate->mangled_name)
        return symbol_matches(rule->pattern, candidate->mangled_name);
    if (rule->subject == SUBJECT_NAME_OR_SIGNATURE && any_matches(rule, candidate->signatures))
        return true;
    return any_matches(rule, is_about_files(rule) ? candidate->paths : candidate->names);
}

/* Inside a parameter list, a star is more likely a pointer. */
static bool names_one_function(const Rule *rule)
{
    char first_special = rule->pattern[strcspn(rule->pattern, "*?[(")];
    return !is_about_files(rule) && (first_special == '\0' || first_special == '(');
}

void filter_judge(const Filter *filter, const Candidate *candidate, Verdict *verdict)
{
    const Rule *decisive = NULL;
    bool has_inclusions = false;
    for (guint i = 0; i < filter->rules->len; i++) {
        const Rule *rule = &g_array_index(filter->rules, Rule, i);
        has_inclusions |= rule->includes;
        if (!rule_matches(rule, candidate))
            continue;
        decisive = rule;
        verdict->is_named |= rule->includes && names_one_function(rule);
        if (!rule->includes && filter->precedence == EXCLUSION_WINS)
            break;
    }
    if (decisive && !decisive->includes)
        verdict->excluded_by = g_strconcat("excluded by ", decisive->origin, NULL);
    else if (!decisive && has_inclusions && filter->precedence == EXCLUSION_WINS)
        verdict->excluded_by = g_strconcat("not included by ", filter->origin, NULL);
}

bool selection_name_matches(const char *pattern, const Candidate *candidate)
{
    return rule_matches(&(Rule){true, SUBJECT_NAME, (char *)pattern, NULL}, candidate);
}

bool selection_times_loops(const Selection *selection, const Candidate *candidate)
{
    for (guint i = 0; i < selection->loops->len; i += 2) {
        const Filter *file = selection->loops->pdata[i], *routine = selection->loops->pdata[i + 1];
        if (rule_matches(&g_array_index(file->rules, Rule, 0), candidate) &&
            rule_matches(&g_array_index(routine->rules, Rule, 0), candidate))
            return true;
    }
    return false;
}
