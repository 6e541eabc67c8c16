/*
 * The template's name gives the shape, and the signature the values of its parameters. They are in
 * its tail, "[with T = int; U = char]" from gcc and "[T = int, U = char]" from clang, or else in
 * the arguments that it shows for an enclosing scope.
 */
#include "instance_name.h"

#include "cxx_tokens.h"

#include <string.h>

enum {
    LONGEST_NAME = 1 << 16,
    MATCH_STEPS = 2000, /* matching backtracks, so it needs a limit */
    NOT_IN_PACK = -1,
};

/* A value is a GPtrArray of spellings: one, or any number for a pack. */
typedef struct {
    GHashTable *named;    /* parameters of the name's template lists; NULL while unbound */
    GPtrArray *spare;     /* values whose names those lists lack, in the signature's order */
    GPtrArray *invented;  /* for each `auto` among the function's parameters */
    GHashTable *of_token; /* the value that each token of the name stands for */
    bool is_from_gcc;
    int steps_left;
    GString *out;
} Namer;

static GPtrArray *value_new(CxxRange range, bool is_pack)
{
    GPtrArray *value = g_ptr_array_new_with_free_func(g_free);
    while (range.first < range.end) {
        const CxxToken *end = is_pack ? cxx_find(range, ",") : range.end;
        g_ptr_array_add(value, cxx_spell((CxxRange){range.first, end}));
        range.first = end + (end < range.end);
    }
    return value;
}

static void value_free(void *value)
{
    if (value)
        g_ptr_array_unref(value);
}

static void bind_value(Namer *namer, const char *parameter, GPtrArray *value)
{
    if (g_str_has_prefix(parameter, "auto:") || g_str_has_suffix(parameter, ":auto"))
        g_ptr_array_add(namer->invented, value);
    else if (g_hash_table_contains(namer->named, parameter) && !g_str_equal(parameter, "auto"))
        g_hash_table_insert(namer->named, (char *)parameter, value);
    else
        g_ptr_array_add(namer->spare, value);
}

static void read_bindings(Namer *namer, CxxRange tail)
{
    namer->is_from_gcc = cxx_is(tail.first, "with");
    const char *separator = namer->is_from_gcc ? ";" : ",";
    while (tail.first < tail.end) {
        const CxxToken *end = cxx_find(tail, separator);
        const CxxToken *equals = cxx_find((CxxRange){tail.first, end}, "=");
        if (equals > tail.first && equals + 1 < end && !cxx_is(equals - 2, "::")) {
            CxxRange value = {equals + 1, end};
            bool is_pack = cxx_next(value.first) == end && value.first->span &&
                           strchr("{<", value.first->text[0]) &&
                           !g_str_has_prefix(value.first[1].text, "lambda");
            bind_value(namer, equals[-1].text,
                       value_new(is_pack ? cxx_inside(value.first) : value, is_pack));
        }
        tail.first = end + (end < tail.end);
    }
}

/* Matches "T *" against "int *". A word of the pattern that differs is taken for a parameter. */
static bool match(Namer *namer, CxxRange pattern, CxxRange actual)
{
    if (pattern.first == pattern.end || actual.first == actual.end) /* defaults may be left out */
        return actual.first == actual.end &&
               (pattern.first == pattern.end || cxx_is(pattern.first, ","));
    if (namer->steps_left-- <= 0)
        return false;

    const CxxToken *word = pattern.first;
    bool is_same = cxx_is(word, actual.first->text) || cxx_is(actual.first, CXX_UNNAMED);
    if (is_same &&
        match(namer, (CxxRange){word + 1, pattern.end}, (CxxRange){actual.first + 1, actual.end}))
        return true;
    bool is_pack = word + 1 < pattern.end && cxx_is(word + 1, "...");
    for (const CxxToken *end = actual.first; cxx_is_word(word) && end < actual.end;) {
        if ((cxx_is(end, ",") && !is_pack) || cxx_is(end, ")") || cxx_is(end, ">"))
            break;
        end = cxx_next(end);
        if (match(namer, (CxxRange){word + 1 + is_pack, pattern.end},
                  (CxxRange){end, actual.end})) {
            bind_value(namer, word->text, value_new((CxxRange){actual.first, end}, is_pack));
            return true;
        }
    }
    return false;
}

/* The last bracket that follows this word. An earlier one would be in the return type. */
static const CxxToken *find_bracket_after(CxxRange head, const char *word, const char *bracket)
{
    const CxxToken *found = NULL;
    for (const CxxToken *at = head.first; at + 1 < head.end; at = cxx_next(at))
        if (cxx_is(at, word) && cxx_is(at + 1, bracket) && at[1].span)
            found = at + 1;
    return found;
}

static bool opens_template_list(CxxRange name, const CxxToken *at)
{
    return at > name.first && at->span && cxx_is(at, "<");
}

static const CxxToken *find_parameters(CxxRange range)
{
    const CxxToken *found = NULL;
    for (const CxxToken *at = range.first; at < range.end; at = cxx_next(at))
        if (at->span && cxx_is(at, "("))
            found = at;
    return found;
}

static void declare_parameters(Namer *namer, CxxRange name)
{
    for (const CxxToken *list = name.first; list < name.end; list = cxx_next(list))
        for (guint i = 1; opens_template_list(name, list) && i < list->span; i++)
            if (cxx_is_word(list + i))
                g_hash_table_insert(namer->named, list[i].text, NULL);
}

static bool has_word(CxxRange range, const char *word)
{
    for (const CxxToken *at = range.first; at < range.end; at++)
        if (cxx_is(at, word))
            return true;
    return false;
}

static void match_scopes(Namer *namer, CxxRange name, CxxRange head)
{
    if (namer->is_from_gcc && !has_word(head, "lambda"))
        return; /* it shows the parameters there, not the arguments */
    for (const CxxToken *list = name.first; list < name.end; list = cxx_next(list)) {
        const CxxToken *actual =
            opens_template_list(name, list) ? find_bracket_after(head, list[-1].text, "<") : NULL;
        if (actual)
            match(namer, cxx_inside(list), cxx_inside(actual));
    }
}

/* The words of a list that are surely parameters, and have no value yet. */
static GPtrArray *find_unbound(const Namer *namer, const CxxToken *list, const CxxToken *theirs)
{
    GPtrArray *unbound = g_ptr_array_new();
    for (const CxxToken *at = list + 1; at < list + list->span; at = cxx_next(at))
        if (cxx_is_word(at) && strchr("<,", at[-1].text[0]) && strchr(">,.", at[1].text[0]) &&
            !g_hash_table_lookup(namer->named, at->text) &&
            (cxx_is(at, "auto") || !theirs || !has_word(cxx_inside(theirs), at->text)))
            g_ptr_array_add(unbound, (void *)at);
    return unbound;
}

/*
 * The compiler may use the names of another declaration, or none. Then only the order is left:
 * gcc starts with the innermost template, and clang ends with it.
 */
static void bind_spare_values(Namer *namer, CxxRange name, CxxRange head)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    for (const CxxToken *list = name.first; list < name.end; list = cxx_next(list))
        if (opens_template_list(name, list))
            g_ptr_array_add(lists, (void *)list);

    for (guint i = lists->len, used = 0; i-- > 0;) {
        const CxxToken *list = lists->pdata[i];
        g_autoptr(GPtrArray) unbound =
            find_unbound(namer, list, find_bracket_after(head, list[-1].text, "<"));
        if (used + unbound->len > namer->spare->len)
            return;
        guint first = namer->is_from_gcc ? used : namer->spare->len - used - unbound->len;
        for (guint j = 0; j < unbound->len; j++) {
            const CxxToken *word = unbound->pdata[j];
            if (cxx_is(word, "auto"))
                g_hash_table_insert(namer->of_token, (void *)word, namer->spare->pdata[first + j]);
            else if (!g_hash_table_lookup(namer->named, word->text))
                g_hash_table_insert(namer->named, word->text,
                                    g_ptr_array_ref(namer->spare->pdata[first + j]));
        }
        used += unbound->len;
    }
}

/* Hands out the values to the tokens of `range`. Each `auto` takes the next one of `autos`. */
static void assign(Namer *namer, CxxRange range, const GPtrArray *autos)
{
    guint taken = 0;
    for (const CxxToken *at = range.first; at < range.end; at++) {
        bool is_member = at > range.first && cxx_is(at - 1, "::");
        void *value = is_member ? NULL : g_hash_table_lookup(namer->named, at->text);
        if (autos && cxx_is(at, "auto") && taken < autos->len)
            value = autos->pdata[taken++];
        if (value)
            g_hash_table_insert(namer->of_token, (void *)at, value);
    }
}

static bool ends_with_any(const GString *text, const char *characters)
{
    return text->len && strchr(characters, text->str[text->len - 1]);
}

/* "const T" with "char *" for T is "char *const". */
static void write_value(GString *out, const char *value)
{
    bool is_pointer = g_str_has_suffix(value, "*");
    if (g_str_has_suffix(out->str, "const ") &&
        (is_pointer || g_str_has_suffix(value, "&") || g_str_has_prefix(value, "const "))) {
        g_string_truncate(out, out->len - strlen("const "));
        g_string_append_printf(out, "%s%s", value, is_pointer ? "const" : "");
    } else {
        g_string_append(out, value);
    }
}

static void write_token(Namer *namer, const CxxToken *token, bool is_first, int pack_index)
{
    GString *out = namer->out;
    const GPtrArray *value = g_hash_table_lookup(namer->of_token, token);
    if (token->text[0] == '&' && ends_with_any(out, "&")) { /* references collapse */
        if (cxx_is(token, "&") && g_str_has_suffix(out->str, "&&"))
            g_string_truncate(out, out->len - 1);
        return;
    }
    if (token->follows_space && !is_first &&
        !(strchr("*&", token->text[0]) && ends_with_any(out, "*")))
        g_string_append_c(out, ' ');
    if (value && value->len)
        write_value(out, value->pdata[MIN((guint)MAX(pack_index, 0), value->len - 1)]);
    else
        g_string_append(out, g_str_has_prefix(token->text, "auto:") ? "auto" : token->text);
}

static void write_list(Namer *namer, const CxxToken *opening, int pack_index);

static void write_range(Namer *namer, CxxRange range, int pack_index)
{
    for (const CxxToken *at = range.first; at < range.end && namer->out->len < LONGEST_NAME;
         at = cxx_next(at)) {
        write_token(namer, at, at == range.first, pack_index);
        if (at->span)
            write_list(namer, at, pack_index);
    }
}

/* How often an item that ends with "..." is repeated, or NOT_IN_PACK. */
static int count_repeats(const Namer *namer, CxxRange item)
{
    int count = NOT_IN_PACK;
    for (const CxxToken *at = item.first; at < item.end && cxx_is(item.end - 1, "..."); at++) {
        const GPtrArray *value = g_hash_table_lookup(namer->of_token, at);
        if (value && (count == NOT_IN_PACK || value->len != 1))
            count = value->len;
    }
    return count;
}

/* Writes what follows an opening bracket, up to and including its partner. */
static void write_list(Namer *namer, const CxxToken *opening, int pack_index)
{
    GString *out = namer->out;
    size_t start = out->len;
    for (CxxRange rest = cxx_inside(opening); rest.first < rest.end;) {
        CxxRange item = {rest.first, cxx_find(rest, ",")};
        int repeats = count_repeats(namer, item);
        bool is_expanded = repeats != NOT_IN_PACK;
        for (int i = 0; i < (is_expanded ? repeats : 1) && out->len < LONGEST_NAME; i++) {
            g_string_append(out, out->len > start ? ", " : "");
            write_range(namer, (CxxRange){item.first, item.end - is_expanded},
                        is_expanded ? i : pack_index);
        }
        rest.first = item.end + (item.end < rest.end);
    }
    g_string_append(out, opening[opening->span].text);
}

static bool is_unbound(const Namer *namer, const CxxToken *token)
{
    return g_hash_table_contains(namer->named, token->text) &&
           !g_hash_table_contains(namer->of_token, token);
}

/* Whether the compiler has put a type in the place of a word that we have no value for. */
static bool knows_better(const Namer *namer, CxxRange ours, CxxRange theirs)
{
    for (const CxxToken *at = ours.first; at < ours.end; at++)
        if (cxx_is_word(at) && !g_hash_table_contains(namer->of_token, at) &&
            !has_word(theirs, at->text))
            return true;
    return false;
}

/* Writes the compiler's own list, for a part of the name that is left without values. */
static void write_theirs(Namer *namer, const CxxToken *opening)
{
    g_autofree char *spelling = cxx_spell((CxxRange){opening, cxx_next(opening)});
    g_autoptr(GArray) tokens = cxx_tokenize(spelling);
    assign(namer, cxx_whole(tokens), namer->invented);
    write_range(namer, cxx_whole(tokens), NOT_IN_PACK);
    for (guint i = 0; i < tokens->len; i++)
        g_hash_table_remove(namer->of_token, &g_array_index(tokens, CxxToken, i));
}

/*
 * What the signature shows for a scope whose parameters are not all bound: its arguments without
 * their defaults, or from clang only the parameter types of an enclosing function.
 */
static const CxxToken *find_stand_in(const Namer *namer, CxxRange name, const CxxToken *list,
                                     CxxRange head)
{
    bool is_complete = true;
    for (const CxxToken *at = list + 1; at < list + list->span; at++)
        is_complete &= !is_unbound(namer, at);
    if (is_complete || cxx_next(list) == name.end || !cxx_is(cxx_next(list), "::"))
        return NULL;
    const CxxToken *arguments = find_bracket_after(head, list[-1].text, "<");
    return arguments ? arguments : find_bracket_after(head, list[-1].text, "(");
}

static void write_name(Namer *namer, CxxRange name, CxxRange head)
{
    const CxxToken *parameters = find_parameters(name);
    const CxxToken *their_parameters = find_parameters(head);
    bool is_last_in_head =
        their_parameters && cxx_find((CxxRange){their_parameters, head.end}, "::") == head.end;
    assign(namer, (CxxRange){name.first, parameters ? parameters : name.end}, NULL);
    if (parameters)
        assign(namer, cxx_inside(parameters), namer->invented);

    for (const CxxToken *at = name.first; at < name.end; at = cxx_next(at)) {
        const CxxToken *theirs =
            opens_template_list(name, at) ? find_stand_in(namer, name, at, head) : NULL;
        if (at == parameters && is_last_in_head &&
            knows_better(namer, cxx_inside(at), cxx_inside(their_parameters)))
            theirs = their_parameters;
        if (at->follows_space)
            g_string_append_c(namer->out, ' ');
        if (theirs)
            write_theirs(namer, theirs);
        else
            write_range(namer, (CxxRange){at, cxx_next(at)}, NOT_IN_PACK);
    }
}

char *instance_name(const char *name, const char *signature)
{
    if (strlen(name) > LONGEST_NAME)
        return g_strdup(name);
    g_autoptr(GArray) name_tokens = cxx_tokenize(name);
    g_autoptr(GArray) signature_tokens = cxx_tokenize(signature);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, value_free);
    g_autoptr(GPtrArray) spare = g_ptr_array_new_with_free_func(value_free);
    g_autoptr(GPtrArray) invented = g_ptr_array_new_with_free_func(value_free);
    g_autoptr(GHashTable) of_token = g_hash_table_new(NULL, NULL);
    Namer namer = {named, spare, invented, of_token, false, MATCH_STEPS, g_string_new(NULL)};

    CxxRange shape = cxx_whole(name_tokens), head = cxx_whole(signature_tokens);
    declare_parameters(&namer, shape);
    for (const CxxToken *at = head.first; at < head.end; at = cxx_next(at)) {
        if (at->span && cxx_is(at, "[") && cxx_next(at) == head.end) {
            read_bindings(&namer, cxx_inside(at));
            head.end = at;
        }
    }
    match_scopes(&namer, shape, head);
    bind_spare_values(&namer, shape, head);
    write_name(&namer, shape, head);
    return g_string_free(namer.out, false);
}
