#include "rewriter/parser_input.h"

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
        is_gcc && dialect->is_cxx && dialect->standard >= 201103 ? for_integer_pack : "", NULL);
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

/* The indexer skips bodies only in C++, and the intrinsics headers have thousands. */
static void blank_system_bodies(const Text *text, char *copy)
{
    for (guint i = 1; i < text->tokens->len; i++) {
        const Token *token = token_at(text, i), *partner = token_at(text, token->partner);
        if (token->partner <= i)
            continue;
        guint before_parameters = token_at(text, i - 1)->partner - 1;
        if (token->kind == '{' && token_kind(text, i - 1) == ')' && token->is_system &&
            token_kind(text, before_parameters) == TOKEN_WORD &&
            !token_is(text, before_parameters, "__attribute__") &&
            token->user_tokens_before == partner->user_tokens_before)
            for (guint inner = i + 1; inner < token->partner; inner++)
                blank_token(text, inner, copy);
        i = token->partner;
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
    if (!text->dialect->is_cxx)
        blank_system_bodies(text, copy);
    return copy;
}
