#include "rewriter/recover.h"

#include "rewriter/shape.h"
#include "rewriter/traits.h"

static void recover_lambda(Functions *functions, guint introducer, TokenRange body,
                           const Function *outer)
{
    Function *lambda = functions_add(functions, introducer, body);
    /* It may be in a template, and the probe of a template suits any function. */
    lambda->traits = traits_of_lambda(functions->text, introducer, body.first) | TRAIT_TEMPLATED |
                     TRAIT_UNPARSED | TRAIT_REAL_CALL;
    functions_name_lambda(functions, lambda, outer ? outer->qualified_name : NULL, "");
}

static void recover_named(Functions *functions, TokenRange name, TokenRange body)
{
    const Text *text = functions->text;
    Function *function = functions_add(functions, name.first, body);
    function->name = text_spell(text, name.first, name.last);
    function->qualified_name = g_strdup(function->name);
    function->traits =
        traits_of_declaration(text, name.first, body.first - 1) | TRAIT_UNPARSED | TRAIT_REAL_CALL;
    if (text->dialect->is_cxx)
        function->traits |= TRAIT_UNNAMED;
}

static void recover_body(Functions *functions, guint brace, const Function *outer)
{
    TokenRange body = {brace, token_at(functions->text, brace)->partner};
    Shape shape = shape_of_block(functions->text, brace);
    if (shape.kind == SHAPE_LAMBDA)
        recover_lambda(functions, shape.name.first, body, outer);
    else if (shape.kind == SHAPE_FUNCTION)
        recover_named(functions, shape.name, body);
}

static void recover_within(Functions *functions, TokenRange range, const Function *outer)
{
    const Text *text = functions->text;
    for (guint i = range.first + 1; i < range.last; i++) {
        const Token *token = token_at(text, i);
        if (token->kind != '{' || token->is_system || !token->partner)
            continue;
        if (!functions_find_body(functions, i))
            recover_body(functions, i, outer);
        const Function *function = functions_find_body(functions, i);
        if (function) {
            recover_within(functions, function->body, function);
            i = token->partner;
        }
    }
}

void recover_functions(Functions *functions)
{
    recover_within(functions, (TokenRange){0, functions->text->tokens->len}, NULL);
}
