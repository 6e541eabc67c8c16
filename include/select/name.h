/* The parts of a C++ name, or of a pattern for one. Any text is taken, and no result is longer. */
#ifndef SELECT_NAME_H
#define SELECT_NAME_H

#include "chars.h"

static inline bool select_is_operator(const char *at)
{
    const char *end = select_after(at, "operator");
    return end && !select_is_word(*end);
}

/* One character; or a whole word, with the signs of an operator, which open and close nothing. */
static inline const char *select_next_piece(const char *at)
{
    const char *end = select_skip_word(at);
    if (end == at)
        return at + (select_after(at, "->") ? 2 : 1);
    if (!select_is_operator(at))
        return end;
    if (select_after(end, "()") || *end == ',')
        return end + (*end == ',' ? 1 : 2);
    return select_skip(end, "<>=-/");
}

/* What follows the piece at `at`, or the whole of the brackets that open there. */
static inline const char *select_next_group(const char *at)
{
    size_t depth = 0;
    do {
        depth += select_is_among(*at, "(<");
        depth -= depth && select_is_among(*at, ")>");
        at = select_next_piece(at);
    } while (depth && *at);
    return at;
}

/* "(anonymous namespace)" and "(lambda at a.cc:3)" are names, not lists. */
static inline bool select_opens_list(const char *at)
{
    return *at == '<' || (*at == '(' && !select_after(at, "(anonymous") &&
                          !select_after(at, "(lambda") && !select_after(at, "(unnamed"));
}

struct select_shape {
    const char *name;       /* after the return type, if there is one */
    const char *parameters; /* their "(", or the terminator */
    bool has_arguments;     /* the name has template arguments, or a function's list in its scope */
};

static inline struct select_shape select_shape_of(const char *text)
{
    struct select_shape shape = {text, NULL, false};
    for (const char *at = text; *at; at = select_next_group(at))
        if (*at == '(' && select_opens_list(at))
            shape.parameters = at;
        else if (select_after(at, "::"))
            shape.parameters = NULL;
    if (!shape.parameters)
        shape.parameters = text + strlen(text);

    bool is_operator = false;
    for (const char *at = text; at < shape.parameters; at = select_next_group(at)) {
        bool ends_type = select_is_among(*at, " &") || (*at == '*' && at > text && at[-1] == '\\');
        is_operator |= select_is_operator(at);
        shape.has_arguments |= select_opens_list(at);
        if (ends_type && !is_operator && select_skip(at + 1, " \\") < shape.parameters)
            shape = (struct select_shape){at + 1, shape.parameters, false};
    }
    return shape;
}

static inline char *select_copy(char *out, const char *start, const char *end)
{
    memcpy(out, start, (size_t)(end - start));
    out[end - start] = '\0';
    return out;
}

/* "geo::Bag::sum", for "int geo::Bag<int>::sum() const". */
static inline char *select_stem(char *out, struct select_shape shape)
{
    char *end = out;
    for (const char *at = shape.name, *next; at < shape.parameters; at = next) {
        next = select_next_group(at);
        if (!select_opens_list(at))
            end = select_copy(end, at, next) + (next - at);
    }
    return select_trim(out, end);
}

/* People and tools space C++ names in many ways, so blanks count only between two words. */
static inline char *select_squeeze(char *out, const char *text)
{
    char *end = out;
    for (const char *at = text; *at; at++) {
        at += at[0] == '\\' && select_is_blank(at[1]);
        if (!select_is_blank(*at))
            *end++ = *at;
        else if (end > out && select_is_word(end[-1]) && select_is_word(at[1]))
            *end++ = ' ';
    }
    *end = '\0';
    return out;
}

/*
 * "geo::area" for "_ZN3geo4areaEd", in up to twice the symbol's room. NULL for an operator, a
 * template or a pattern.
 */
static inline char *select_stem_of_symbol(char *out, const char *symbol)
{
    const char *at = select_skip(symbol + strlen("_Z"), "L"), *last = NULL;
    bool is_nested = *at == 'N';
    char *end = out;
    size_t length = 0;
    for (at = select_skip(at, "NVKRO"); select_is_digit(*at); at = select_skip(at + length, "L")) {
        for (length = 0; select_is_digit(*at) && length < UINT16_MAX; at++)
            length = length * 10 + (size_t)(*at - '0');
        if (length > (size_t)(select_skip_word(at) - at))
            return NULL;
        if (last)
            *end++ = ':', *end++ = ':';
        last = select_after(at, "_GLOBAL__N") ? "*" : at;
        end += strlen(select_copy(end, last, last + (last == at ? length : 1)));
        if (!is_nested)
            return at[length] == 'I' ? NULL : out;
    }
    if (last && select_is_among(*at, "CD") && select_is_digit(at[1])) {
        *end++ = ':', *end++ = ':';
        if (*at == 'D')
            *end++ = '~';
        select_copy(end, last, last + (*last == '*' ? 1 : length));
        at += 2;
    }
    return last && select_is_among(*at, "EB") ? out : NULL;
}

#endif
