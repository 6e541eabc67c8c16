#include "rewriter/parser_input.h"

#include "rewriter/shape.h"
#include "rewriter/traits.h"

#include <clang-c/Index.h>

static const char for_gcc[] = "#define __malloc__(...) __malloc__\n"
                              "#define __float80 long double\n"
                              "#define _Decimal32 float\n"
                              "#define _Decimal64 double\n"
                              "#define _Decimal128 long double\n"
                              "#define __builtin_va_arg_pack() 0\n"
                              "#define __builtin_va_arg_pack_len() 0\n";

static const char for_gcc_floats[] = "#define _Float32 float\n"
                                     "#define _Float64 double\n"
                                     "#define _Float32x double\n"
                                     "#define _Float64x long double\n"
                                     "#define _Float128 long double\n";

/* libclang 14 crashes on vectors of these. */
static const char for_old_libclang[] = "#define _Float16 short\n"
                                       "#define __bf16 short\n";

static const char for_integer_pack[] =
    "template <template <decltype(sizeof 0)...> class To> struct __instr_into {\n"
    "    template <class T, T... I> struct from { using type = To<I...>; };\n"
    "};\n"
    "#define __PACK1(To, N) typename __make_integer_seq<__instr_into<To>::template from, "
    "decltype(sizeof 0), N>::type\n"
    "#define __PACK2(To, T, N) __make_integer_seq<To, T, N>\n";

char *parser_input_preamble(const Dialect *dialect)
{
    bool is_gcc = !dialect->is_clang;
    bool has_floats = is_gcc && dialect->compiler_version >= (dialect->is_cxx ? 13 : 7);
    return g_strconcat(
        is_gcc ? for_gcc : "", has_floats ? for_gcc_floats : "",
        CINDEX_VERSION_MINOR < 63 ? for_old_libclang : "",
        is_gcc && dialect->is_cxx && dialect->standard >= CXX_11 ? for_integer_pack : "", NULL);
}

static void blank_token(const Text *text, guint index, char *copy)
{
    memset(copy + token_at(text, index)->start, ' ', token_at(text, index)->length);
}

/* Turns libstdc++'s "To<[T,] __integer_pack(N)...>" into a macro of the preamble. */
static void replace_integer_pack(const Text *text, guint pack, char *copy)
{
    bool has_type = token_kind(text, pack - 1) == ',';
    guint first = pack - (has_type ? 4 : 2), count_end = token_at(text, pack + 1)->partner,
          last = count_end + 4;
    if (token_kind(text, first + 1) != '<' || !count_end || token_kind(text, last) != '>')
        return;
    g_autofree char *target = text_spell(text, first, first);
    g_autofree char *type = text_spell(text, first + 2, pack - 1);
    g_autofree char *count = text_spell(text, pack + 1, count_end);
    g_autofree char *macro =
        g_strdup_printf("__PACK%d(%s,%s%s)", has_type ? 2 : 1, target, type, count);
    guint start = token_at(text, first)->start, room = token_end(text, last) - start;
    if (strlen(macro) > room)
        return;
    memset(copy + start, ' ', room);
    for (guint i = 0; macro[i]; i++)
        copy[start + i] = macro[i];
}

/* Other declarations may depend on the value or the deduced type of such a function. */
static bool is_evaluated(const Text *text, guint name, guint brace)
{
    static const char *const words[] = {"constexpr", "consteval", "auto", NULL};
    for (guint i = start_of_declaration(text, name); i < brace; i++)
        if (token_is_any(text, i, words))
            return true;
    return false;
}

static bool holds_functions(const Text *text, guint brace)
{
    for (guint i = brace + 1; i < token_at(text, brace)->partner; i++)
        if (token_is(text, i, "default")
                ? token_kind(text, i - 1) == '='
                : token_kind(text, i) == '{' && shape_of_block(text, i).kind != SHAPE_OTHER)
            return true;
    return false;
}

static bool can_omit_body(const Text *text, guint name, guint brace, bool is_in_class)
{
    bool is_cxx = text->dialect->is_cxx;
    if (is_cxx && is_evaluated(text, name, brace))
        return false;
    if (token_at(text, brace)->is_system)
        return true;
    /* Only of a function that may be trivial do we ask what it calls. */
    bool is_inline = is_in_class || (traits_of_declaration(text, name, brace - 1) & TRAIT_INLINE);
    return (!is_inline || has_loop(text, (TokenRange){brace, token_at(text, brace)->partner})) &&
           !(is_cxx && holds_functions(text, brace));
}

static bool opens_namespace(const Text *text, guint brace)
{
    guint first = start_of_declaration(text, brace);
    while (token_kind(text, first) == TOKEN_DIRECTIVE || token_is(text, first, "inline"))
        first++;
    return token_is(text, first, "namespace") || token_kind(text, brace - 1) == TOKEN_LITERAL;
}

/* Most of libclang's time would go to bodies in which there is nothing to find. */
static void blank_bodies(const Text *text, char *copy)
{
    guint end_of_class = 0;
    for (guint i = 1; i < text->tokens->len; i++) {
        guint closing = token_at(text, i)->partner;
        if (token_kind(text, i) != '{' || !closing)
            continue;
        Shape shape = shape_of_block(text, i);
        if (shape.kind == SHAPE_OTHER) {
            end_of_class = opens_namespace(text, i) ? end_of_class : MAX(end_of_class, closing);
            continue;
        }
        if (shape.kind == SHAPE_FUNCTION &&
            can_omit_body(text, shape.name.first, i, i < end_of_class))
            for (guint inner = i + 1; inner < closing; inner++)
                if (token_kind(text, inner) != TOKEN_DIRECTIVE)
                    blank_token(text, inner, copy);
        i = closing;
    }
}

char *parser_input_copy(const Text *text)
{
    char *copy = g_memdup2(text->bytes, text->size + 1);
    for (guint i = 0; i < text->map->markers->len; i++) {
        const Marker *marker = &g_array_index(text->map->markers, Marker, i);
        for (guint at = marker->flags_start; at < marker->end && !marker->is_system; at++)
            if (copy[at] == '3' || copy[at] == '4')
                copy[at] = ' ';
    }
    for (guint i = 1; i < text->tokens->len; i++) {
        const char *spelling = text->bytes + token_at(text, i)->start;
        /* -g3 leaves the definitions in, and they must not be expanded again. */
        if (token_kind(text, i) == TOKEN_DIRECTIVE &&
            (!strncmp(spelling, "#define", 7) || !strncmp(spelling, "#undef", 6)))
            blank_token(text, i, copy);
        else if (token_is(text, i, "__integer_pack"))
            replace_integer_pack(text, i, copy);
    }
    blank_bodies(text, copy);
    return copy;
}
