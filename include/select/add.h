/* Files a pattern, and the further rules that follow from it, where judge.h will look for them. */
#ifndef SELECT_ADD_H
#define SELECT_ADD_H

#include "instance.h"
#include "selection.h"

static inline bool select_make_room(struct select_set *set, struct select_filter *filter)
{
    if (2 * filter->used < filter->size)
        return true;
    struct select_slot *old = filter->slots;
    size_t old_size = filter->size, size = old_size ? 2 * old_size : 8;
    struct select_slot *slots = select_alloc(set, size * sizeof *slots);
    if (!slots)
        return false;
    filter->slots = slots;
    filter->size = size;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].rules)
            *select_slot_of(filter, old[i].key) = old[i];
    return true;
}

/* Many instantiations share a stem, so each is filed under its rarest word as well. */
static inline uint64_t select_instance_key(const struct select_filter *filter, uint64_t stem_key,
                                           const char *instance)
{
    uint64_t best = stem_key;
    const char *cursor = instance;
    for (uint64_t word; (word = select_next_sure_word(instance, &cursor));)
        if (select_slot_of(filter, stem_key + word)->count < select_slot_of(filter, best)->count)
            best = stem_key + word;
    return best;
}

/* Blanks are no part of a key. That of a pattern without wildcards ends with the terminator. */
static inline uint64_t select_key(struct select_filter *filter, const struct select_rule *rule)
{
    uint64_t key = SELECT_HASH_START;
    size_t length = 0;
    const char *at = rule->pattern;
    for (const char *end = select_first_wildcard(at); at < end;) {
        char c = (char)select_read_literal(&at);
        key = select_is_blank(c) ? key : select_hash(key, c);
        length += !select_is_blank(c);
    }
    if (*at) {
        filter->prefix_lengths |= UINT64_C(1) << length % 64;
        return key;
    }
    key = select_hash(key, '\0');
    return rule->instance ? select_instance_key(filter, key, rule->instance) : key;
}

static inline bool select_repeats(const struct select_rule *rule, const struct select_rule *earlier)
{
    return earlier && rule->subject == earlier->subject && rule->includes == earlier->includes &&
           rule->names_one_function == earlier->names_one_function && !rule->instance &&
           !rule->file && !earlier->file && strcmp(rule->pattern, earlier->pattern) == 0;
}

static inline void select_insert(struct select_set *set, struct select_filter *filter,
                                 const struct select_rule *model, enum select_subject subject,
                                 const char *pattern)
{
    struct select_rule *rule = select_alloc(set, sizeof *rule);
    if (!rule || !select_make_room(set, filter))
        return;
    *rule = *model;
    rule->subject = subject;
    rule->pattern = pattern;
    char *room = *select_find(pattern, "(<") ? select_alloc(set, strlen(pattern) + 1) : NULL;
    rule->squeezed = room ? select_squeeze(room, pattern) : NULL;

    uint64_t key = select_key(filter, rule);
    struct select_slot *slot = select_slot_of(filter, key);
    bool is_repeat = select_repeats(rule, slot->rules);
    if (is_repeat && filter->precedence == SELECT_EXCLUSION_WINS)
        return;
    rule->next = is_repeat ? slot->rules->next : slot->rules;
    filter->used += !slot->rules;
    *slot = (struct select_slot){key, slot->count + 1, rule};
}

/* A part of a pattern that is all wildcards would match far more than the whole does. */
static inline void select_insert_part(struct select_set *set, struct select_filter *filter,
                                      const struct select_rule *model, enum select_subject subject,
                                      const char *part)
{
    if (*select_skip(part, "*"))
        select_insert(set, filter, model, subject, part);
}

/* A probe knows no return type, and for a C function no parameters either. */
static inline void select_add_without_types(struct select_set *set, struct select_filter *filter,
                                            const struct select_rule *rule)
{
    char *copy = (char *)SELECT_JOIN(set, rule->pattern);
    bool is_c = select_ends_with(copy, " C");
    if (is_c)
        copy[strlen(copy) - strlen(select_ends_with(copy, "\\ C") ? "\\ C" : " C")] = '\0';
    struct select_shape shape = select_shape_of(copy);
    bool has_type = shape.name > copy;
    /* Two plain words are more likely the name of a region. */
    if (!is_c && !*shape.parameters && !*select_first_wildcard(shape.name))
        return;
    if (has_type && !is_c)
        select_insert_part(set, filter, rule, SELECT_NAME, SELECT_JOIN(set, shape.name));
    if (has_type || is_c || *copy == '*')
        select_insert_part(set, filter, rule, SELECT_C_NAME,
                           select_trim((char *)shape.name, (char *)shape.parameters));
}

/*
 * Selection is by template, so asking for one instantiation brings them all. At run time each has
 * a probe of its own, and one can be left out.
 */
static inline void select_add_template(struct select_set *set, struct select_filter *filter,
                                       struct select_rule rule)
{
    struct select_shape shape = select_shape_of(rule.pattern);
    bool applies = rule.includes
                       ? shape.has_arguments
                       : set->is_for_run_time && (shape.has_arguments || *shape.parameters);
    char *room = applies ? select_alloc(set, strlen(rule.pattern) + 1) : NULL;
    if (room && rule.includes) {
        select_insert_part(set, filter, &rule, SELECT_TEMPLATE, select_stem(room, shape));
    } else if (room) {
        rule.instance = shape.name;
        select_insert_part(set, filter, &rule, SELECT_INSTANCE, select_instance_stem(room, shape));
    }
}

static inline void select_add_symbol_stem(struct select_set *set, struct select_filter *filter,
                                          const struct select_rule *rule)
{
    char *room = select_alloc(set, 3 * strlen(rule->pattern) + 1);
    const char *stem = room ? select_stem_of_symbol(room, rule->pattern) : NULL;
    if (stem)
        select_insert_part(set, filter, rule, SELECT_NAME, stem);
    else
        select_ignore(set, rule->place, rule->pattern,
                      "at run time this function is known by its name, not by its symbol");
}

/* A relative pattern holds in whichever folder the build system runs the compiler. */
static inline void select_add_path_end(struct select_set *set, struct select_filter *filter,
                                       const struct select_rule *rule)
{
    const char *end = rule->pattern;
    for (const char *rest; (rest = select_after(end, "./")) ||
                           (set->is_for_run_time && (rest = select_after(end, "../")));)
        end = rest;
    if (*end != '/')
        select_insert(set, filter, rule, SELECT_PATH_END, end);
}

/* A file pattern without a slash is meant for the base name. */
static inline enum select_subject select_file_subject(const char *pattern)
{
    return *select_find(pattern, "/") ? SELECT_PATH : SELECT_BASE_NAME;
}

/*
 * Takes the rule's subject, pattern, place, file and whether it includes. Its strings must last as
 * long as the set. SELECT_PATH_END stands for the path as well as its end.
 */
static inline void select_add(struct select_set *set, struct select_filter *filter,
                              struct select_rule rule)
{
    if (set->error)
        return;
    bool is_name = rule.subject & (SELECT_NAME | SELECT_SIGNATURE | SELECT_SYMBOL);
    /* Inside a parameter list, a star is more likely a pointer. */
    rule.names_one_function =
        is_name && !select_is_among(*select_find(rule.pattern, "*?[("), "*?[");
    rule.order = ++set->rules;
    filter->has_inclusions |= rule.includes;
    set->has_symbols |= rule.subject == SELECT_SYMBOL;

    bool is_path = rule.subject & (SELECT_PATH | SELECT_PATH_END);
    if (is_path && select_after(rule.pattern, "*/")) {
        select_insert(set, filter, &rule, SELECT_PATH_END, rule.pattern + strlen("*/"));
        return;
    }
    select_insert(set, filter, &rule, is_path ? SELECT_PATH : rule.subject, rule.pattern);
    if (rule.subject == SELECT_PATH_END || (is_path && set->is_for_run_time))
        select_add_path_end(set, filter, &rule);
    if (is_name)
        select_add_template(set, filter, rule);
    if (set->is_for_run_time && rule.subject == SELECT_SIGNATURE)
        select_add_without_types(set, filter, &rule);
    if (set->is_for_run_time && rule.subject == SELECT_SYMBOL && select_after(rule.pattern, "_Z"))
        select_add_symbol_stem(set, filter, &rule);
}

/* A glob from an option or a setting, for names or for files. */
static inline void select_add_glob(struct select_set *set, struct select_filter *filter,
                                   bool includes, bool is_file, const char *glob,
                                   const char *origin)
{
    enum select_subject subject = is_file ? select_file_subject(glob) : SELECT_NAME;
    select_add(set, filter,
               (struct select_rule){.subject = subject == SELECT_PATH ? SELECT_PATH_END : subject,
                                    .includes = includes,
                                    .pattern = glob,
                                    .place = {origin, 0}});
}

#endif
