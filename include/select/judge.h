/* What a selection says of one function, in a time that exact names and prefixes do not add to. */
#ifndef SELECT_JUDGE_H
#define SELECT_JUDGE_H

#include "instance.h"
#include "selection.h"

/* The spellings of one function, and of its file. Each list ends with NULL. */
struct select_candidate {
    const char *const *names;      /* the whole name first */
    const char *const *signatures; /* with the return type, as TAU has them */
    const char *const *paths;
    const char *mangled_name; /* NULL if unknown */
    const char *instance;     /* __PRETTY_FUNCTION__ of a template's instantiation, or NULL */
};

struct select_verdict {
    const struct select_filter *refuser; /* NULL if the function is wanted */
    const struct select_rule *exclusion; /* NULL if it is refused for want of an inclusion */
    bool is_named;                       /* included by a pattern without wildcards */
};

struct select_search {
    const struct select_filter *filter;
    const struct select_candidate *candidate;
    char *squeezed, *spelling; /* each has room for any of the candidate's texts */
    const char *text;
    unsigned subjects; /* what the text is */
    bool has_brackets;
    const struct select_rule *decisive;
    bool is_named;
};

static inline const char *select_base_name(const char *path)
{
    for (const char *slash; *(slash = select_find(path, "/"));)
        path = slash + 1;
    return path;
}

static inline bool select_is_in_file(const char *glob, const char *const *paths)
{
    for (; *paths; paths++)
        if (select_glob_matches(glob, *select_find(glob, "/") ? *paths : select_base_name(*paths)))
            return true;
    return false;
}

static inline bool select_rule_matches(const struct select_search *search,
                                       const struct select_rule *rule)
{
    const struct select_candidate *candidate = search->candidate;
    /* A name pasted from a report is a pattern for itself, even with brackets in it. */
    return (select_glob_matches(rule->pattern, search->text) ||
            strcmp(rule->pattern, search->text) == 0 ||
            (rule->squeezed && search->has_brackets &&
             select_glob_matches(rule->squeezed, search->squeezed))) &&
           (!rule->file || select_is_in_file(rule->file, candidate->paths)) &&
           (!rule->instance ||
            select_may_be_instance(rule->instance, candidate->names[0], candidate->instance));
}

static inline bool select_overrules(const struct select_search *search,
                                    const struct select_rule *rule)
{
    const struct select_rule *other = search->decisive;
    if (!other || search->filter->precedence == SELECT_LAST_WINS)
        return !other || rule->order > other->order;
    return !rule->includes && (other->includes || rule->order < other->order);
}

static inline void select_try_key(struct select_search *search, uint64_t key)
{
    for (const struct select_rule *rule = select_slot_of(search->filter, key)->rules; rule;
         rule = rule->next) {
        if (!(rule->subject & search->subjects) || !select_rule_matches(search, rule))
            continue;
        search->is_named |= rule->includes && rule->names_one_function;
        if (select_overrules(search, rule))
            search->decisive = rule;
    }
}

/* Returns the key of the whole text. */
static inline uint64_t select_try(struct select_search *search, const char *text, unsigned subjects)
{
    search->text = text;
    search->subjects = subjects;
    search->has_brackets =
        (subjects & (SELECT_NAME | SELECT_SIGNATURE)) && *select_find(text, "(<");
    if (search->has_brackets)
        select_squeeze(search->squeezed, text);
    uint64_t key = SELECT_HASH_START;
    for (size_t length = 0;; length++) {
        if (search->filter->prefix_lengths >> length % 64 & 1)
            select_try_key(search, key);
        while (select_is_blank(*text))
            text++;
        key = select_hash(key, *text);
        if (!*text++)
            break;
    }
    select_try_key(search, key);
    return key;
}

static inline void select_try_names(struct select_search *search)
{
    const struct select_candidate *candidate = search->candidate;
    unsigned subjects = SELECT_NAME | SELECT_SIGNATURE |
                        (candidate->mangled_name ? 0 : SELECT_SYMBOL) |
                        (*select_find(candidate->names[0], "(") ? 0 : SELECT_C_NAME);
    for (const char *const *name = candidate->names; *name; name++)
        select_try(search, *name, subjects);
    for (const char *const *signature = candidate->signatures; *signature; signature++)
        select_try(search, *signature, SELECT_SIGNATURE);

    struct select_shape shape = select_shape_of(candidate->names[0]);
    if (shape.has_arguments)
        select_try(search, select_stem(search->spelling, shape), SELECT_TEMPLATE);
    if (!candidate->instance)
        return;
    uint64_t key =
        select_try(search, select_instance_stem(search->spelling, shape), SELECT_INSTANCE);
    const char *const texts[] = {candidate->instance, candidate->names[0]};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        for (const char *cursor = texts[i]; *cursor;)
            select_try_key(search, key + select_next_word(&cursor));
}

/* libclang names the complete constructor or destructor; the body is in the base one, C2 or D2. */
static inline void select_try_symbol(struct select_search *search, const char *symbol)
{
    char *other = select_copy(search->spelling, symbol, symbol + strlen(symbol));
    select_try(search, symbol, SELECT_SYMBOL);
    for (char *at = other; select_after(symbol, "_Z") && *at; at++) {
        if (select_is_among(at[0], "CD") && at[1] == '1' && select_is_among(at[2], "EB")) {
            at[1] = '2';
            select_try(search, other, SELECT_SYMBOL);
            at[1] = '1';
        }
    }
}

static inline void select_try_path(struct select_search *search, const char *path)
{
    select_try(search, path, SELECT_PATH);
    select_try(search, select_base_name(path), SELECT_BASE_NAME);
    for (const char *slash; *(slash = select_find(path, "/"));)
        select_try(search, path = slash + 1, SELECT_PATH_END);
}

static inline size_t select_total_length(const char *const *texts)
{
    size_t length = 0;
    for (; *texts; texts++)
        length += strlen(*texts);
    return length;
}

/* How many bytes of `scratch` it takes to judge this function. */
static inline size_t select_scratch_size(const struct select_candidate *candidate)
{
    return 2 * (select_total_length(candidate->names) + select_total_length(candidate->signatures) +
                (candidate->mangled_name ? strlen(candidate->mangled_name) : 0) + 1);
}

/* Asks `filters` and those after it, such as a set's `filters` or its `loops`. */
static inline struct select_verdict select_judge(const struct select_filter *filters,
                                                 const struct select_candidate *candidate,
                                                 char *scratch)
{
    struct select_search search = {.candidate = candidate,
                                   .squeezed = scratch,
                                   .spelling = scratch + select_scratch_size(candidate) / 2};
    for (const struct select_filter *filter = filters; filter; filter = filter->next) {
        if (!filter->size)
            continue;
        search.filter = filter;
        search.decisive = NULL;
        if (*candidate->names)
            select_try_names(&search);
        if (candidate->mangled_name)
            select_try_symbol(&search, candidate->mangled_name);
        for (const char *const *path = candidate->paths; *path; path++)
            select_try_path(&search, *path);
        if (search.decisive ? !search.decisive->includes
                            : filter->has_inclusions && filter->precedence == SELECT_EXCLUSION_WINS)
            return (struct select_verdict){filter, search.decisive, search.is_named};
    }
    return (struct select_verdict){.is_named = search.is_named};
}

#endif
