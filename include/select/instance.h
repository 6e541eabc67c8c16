/*
 * Whether a name from a report, "geo::Bag<int>::sum() const", can be that of the instantiation for
 * which a probe has only "geo::Bag<T>::sum() const" and __PRETTY_FUNCTION__. The answer is yes
 * unless the two are surely different, as only the tools can spell the name in full.
 */
#ifndef SELECT_INSTANCE_H
#define SELECT_INSTANCE_H

#include "glob.h"
#include "name.h"

/* Moves past the next word, and gives its hash, in which 4 and 4UL are one. 0 at the end. */
static inline uint64_t select_next_word(const char **cursor)
{
    const char *at = *cursor;
    while (*at && !select_is_word(*at))
        at++;
    *cursor = select_skip_word(at);
    uint64_t hash = SELECT_HASH_START;
    for (const char *c = at; c < *cursor && !(select_is_digit(*at) && select_is_among(*c, "UL"));)
        hash = select_hash(hash, *c++);
    return *at ? hash | 1 : 0;
}

static inline bool select_has_word(const char *text, uint64_t word)
{
    for (uint64_t each; (each = select_next_word(&text));)
        if (each == word)
            return true;
    return false;
}

/* The same for a pattern, but for the words that a signature need not have. */
static inline uint64_t select_next_sure_word(const char *pattern, const char **cursor)
{
    static const char put_in_by_the_tools[] = "string string_view anonymous namespace unnamed auto";
    for (uint64_t word; (word = select_next_word(cursor));) {
        const char *start = *cursor;
        while (start > pattern && select_is_word(start[-1]))
            start--;
        if (!select_is_among(**cursor, SELECT_WILDCARDS "]") &&
            !(start > pattern && select_is_among(start[-1], SELECT_WILDCARDS "]")) &&
            !select_has_word(put_in_by_the_tools, word))
            return word;
    }
    return 0;
}

/* The end of the item of a list that starts here. */
static inline const char *select_item_end(const char *at)
{
    while (*at && !select_is_among(*at, ",;>)]"))
        at = select_next_group(at);
    return at;
}

/* The item's hash if it is one word, as gcc's "long int" is too; else 0. */
static inline uint64_t select_lone_word(const char *item)
{
    const char *at = select_skip(item, " \\"), *end = select_item_end(item);
    uint64_t word = select_is_word(*at) ? select_next_word(&at) : 0;
    bool is_sized = select_has_word("short long", word) && select_after(at, " int") == end;
    return is_sized || select_skip(at, " \\") == end ? word : 0;
}

/* Where the signature's tail, "[with T = int; U = char]", has the parameter's value; or NULL. */
static inline const char *select_value_of(const char *signature, uint64_t parameter)
{
    for (uint64_t word; (word = select_next_word(&signature));)
        if (word == parameter && select_after(signature, " = "))
            return signature + strlen(" = ");
    return NULL;
}

/* The first item of the next list of template arguments before `end`, or NULL. */
static inline const char *select_next_list(const char *at, const char *end)
{
    while (at < end && *at != '<')
        at = select_next_group(at);
    return at < end ? at + 1 : NULL;
}

/* Compares arguments of one word, for as long as the two lists are known to run side by side. */
static inline bool select_arguments_differ(struct select_shape pattern, struct select_shape name,
                                           const char *signature)
{
    const char *theirs = select_next_list(pattern.name, pattern.parameters);
    const char *ours = select_next_list(name.name, name.parameters);
    while (theirs && ours) {
        uint64_t parameter = select_lone_word(ours), argument = select_lone_word(theirs);
        const char *value = select_value_of(signature, parameter);
        const char *their_end = select_item_end(theirs), *our_end = select_item_end(ours);
        if (!value || !*our_end || *their_end != *our_end ||
            select_first_wildcard(theirs) < their_end)
            return false;
        if (argument != parameter && argument != select_lone_word(value))
            return true;
        theirs = *our_end == ',' ? their_end + 1 : select_next_list(their_end, pattern.parameters);
        ours = *our_end == ',' ? our_end + 1 : select_next_list(our_end, name.parameters);
    }
    return false;
}

/* -1 if the list leaves their number open. */
static inline long select_count_parameters(const char *list)
{
    long count = 0;
    if (!*list || select_first_wildcard(list) < select_next_group(list))
        return -1;
    for (const char *at = list + 1; *at && *at != ')'; at = select_next_group(at)) {
        if (*at == '.')
            return -1;
        count += *at == ',' || !count;
    }
    return count;
}

/* Their stems are known to match. */
static inline bool select_may_be_instance(const char *pattern, const char *name,
                                          const char *signature)
{
    struct select_shape theirs = select_shape_of(pattern), ours = select_shape_of(name);
    long their_count = select_count_parameters(theirs.parameters);
    long our_count = select_count_parameters(ours.parameters);
    if (theirs.has_arguments != ours.has_arguments ||
        (their_count >= 0 && our_count >= 0 && their_count != our_count))
        return false;
    const char *cursor = pattern;
    for (uint64_t word; (word = select_next_sure_word(pattern, &cursor));)
        if (!select_has_word(signature, word) && !select_has_word(name, word))
            return false;
    return !select_arguments_differ(theirs, ours, signature);
}

/* The stem under which an instantiation is looked up. "operator T" has become "operator int". */
static inline char *select_instance_stem(char *out, struct select_shape shape)
{
    char *stem = select_stem(out, shape);
    for (const char *at = stem; *at; at = select_next_group(at))
        if (select_after(at, "operator "))
            return select_trim(stem, select_skip_word(at));
    return stem;
}

#endif
