#include "rewriter/find.h"

#include "rewriter/calls.h"
#include "rewriter/names.h"
#include "rewriter/traits.h"

typedef struct {
    Functions *functions;
    const Text *text;
    const Parse *parse;
    bool with_mangled_names;
    Function *function; /* the innermost one around the cursor, or NULL */
    CXCursor owner;     /* outside any function, the declaration that would hold a lambda */
} Walk;

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static TokenRange tokens_of(const Text *text, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    return (TokenRange){token_of_location(text, clang_getRangeStart(extent)),
                        token_before_location(text, clang_getRangeEnd(extent))};
}

static bool holds_user_code(const Text *text, CXCursor cursor)
{
    TokenRange range = tokens_of(text, cursor);
    return token_at(text, range.first)->user_tokens_before !=
           token_at(text, range.last + 1)->user_tokens_before;
}

/* The braces of the body that ends at `last`. Those of a function-try-block are the try's. */
static TokenRange body_ending_at(const Text *text, guint last)
{
    while (token_kind(text, last) == '}' && token_at(text, last)->partner) {
        guint first = token_at(text, last)->partner;
        guint keyword = token_at(text, first - 1)->partner - 1;
        if (!text->dialect->is_cxx || !token_is(text, keyword, "catch"))
            return (TokenRange){first, last};
        last = keyword - 1;
    }
    return (TokenRange){0, 0};
}

static bool is_in_template(CXCursor cursor, CXCursor (*parent_of)(CXCursor))
{
    for (; clang_isDeclaration(clang_getCursorKind(cursor)); cursor = parent_of(cursor)) {
        enum CXCursorKind kind = clang_getCursorKind(cursor);
        if (kind == CXCursor_FunctionTemplate || kind == CXCursor_ClassTemplate ||
            kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    }
    return false;
}

static bool is_templated(const Walk *walk, CXCursor declaration)
{
    return (walk->function && (walk->function->traits & TRAIT_TEMPLATED)) ||
           is_in_template(declaration, clang_getCursorSemanticParent) ||
           is_in_template(declaration, clang_getCursorLexicalParent);
}

static void walk_inside(const Walk *walk, CXCursor cursor, Function *function)
{
    Walk inner = *walk;
    inner.function = function;
    inner.owner = cursor;
    clang_visitChildren(cursor, visit, &inner);
}

static bool is_global_int_function(CXCursor cursor)
{
    g_autofree char *usr = take_string(clang_getCursorUSR(cursor));
    return clang_getCursorKind(cursor) == CXCursor_FunctionDecl && !strstr(usr, "@N@") &&
           clang_getCanonicalType(clang_getCursorResultType(cursor)).kind == CXType_Int;
}

/* The user's own member or variable may be called getcontext. */
static void note_name(const Walk *walk, CXCursor declaration, Traits traits)
{
    char *name = take_string(clang_getCursorSpelling(declaration));
    GHashTable *names = walk->functions->returns_twice;
    if ((traits & TRAIT_RETURNS_TWICE) || g_hash_table_lookup(names, name))
        g_hash_table_insert(names, name, GINT_TO_POINTER(is_global_int_function(declaration)));
    else
        g_free(name);
}

static Function *add_function(const Walk *walk, CXCursor cursor, TokenRange body)
{
    Function *function = functions_add(walk->functions, token_of_cursor(walk->text, cursor), body);
    function->cursor = cursor;
    function->identity = identity_of_cursor(walk->text, cursor);
    if (cursor_is_class(clang_getCursorLexicalParent(cursor)))
        function->traits |= TRAIT_INLINE;
    if (is_templated(walk, cursor))
        function->traits |= TRAIT_TEMPLATED;
    names_fill(walk->text, cursor, walk->function, function);
    if (walk->with_mangled_names && !(function->traits & TRAIT_TEMPLATED) &&
        !clang_isInvalidDeclaration(cursor))
        function->mangled_name = take_string(clang_Cursor_getMangling(cursor));
    return function;
}

static Traits note_declaration(const Walk *walk, CXCursor cursor, guint last_token)
{
    GHashTable *table = walk->functions->declared_traits;
    void *key = GUINT_TO_POINTER(identity_of_cursor(walk->text, cursor));
    Traits traits =
        traits_of_declaration(walk->text, token_of_cursor(walk->text, cursor), last_token);
    traits |= GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    g_hash_table_insert(table, key, GUINT_TO_POINTER(traits));
    note_name(walk, cursor, traits);
    return traits;
}

static void visit_function(const Walk *walk, CXCursor cursor)
{
    guint name = token_of_cursor(walk->text, cursor), last = tokens_of(walk->text, cursor).last;
    TokenRange body =
        clang_isCursorDefinition(cursor) ? body_ending_at(walk->text, last) : (TokenRange){0, 0};
    Traits traits = note_declaration(walk, cursor, body.first ? body.first - 1 : last);
    if (functions_find_body(walk->functions, body.first ? body.first : name))
        return; /* libclang visits a class twice when a variable or typedef is declared with it */

    if (body.first && !token_at(walk->text, body.first)->is_system) {
        Function *function = add_function(walk, cursor, body);
        function->traits |= traits;
        /* The handlers of a constructor or destructor rethrow, which those of a plain try would
         * not. */
        if (token_is(walk->text, body.first - 1, "try") && last > body.last &&
            !cursor_is_structor(cursor))
            function->end_of_handlers = last;
        if (parse_omits_body(walk->parse, walk->text, body.first))
            function->traits |= TRAIT_REAL_CALL;
        walk_inside(walk, cursor, function);
        return;
    }
    if (!body.first && clang_CXXMethod_isDefaulted(cursor) &&
        !token_at(walk->text, name)->is_system)
        add_function(walk, cursor, body)->traits |= TRAIT_DEFAULTED;
    walk_inside(walk, cursor, walk->function);
}

static void visit_lambda(const Walk *walk, CXCursor cursor)
{
    TokenRange extent = tokens_of(walk->text, cursor);
    TokenRange body = body_ending_at(walk->text, extent.last);
    if (!body.first || token_at(walk->text, body.first)->is_system ||
        functions_find_body(walk->functions, body.first))
        return;

    Function *lambda = functions_add(walk->functions, extent.first, body);
    lambda->cursor = cursor;
    lambda->traits = traits_of_lambda(walk->text, extent.first, body.first);
    if (is_templated(walk, walk->owner))
        lambda->traits |= TRAIT_TEMPLATED;

    g_autofree char *parameters = names_of_lambda_parameters(walk->text, cursor);
    g_autofree char *outer = walk->function ? g_strdup(walk->function->qualified_name)
                             : clang_Cursor_isNull(walk->owner)
                                 ? NULL
                                 : names_qualify(walk->text, walk->owner, NULL);
    functions_name_lambda(walk->functions, lambda, outer, parameters);
    walk_inside(walk, cursor, lambda);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                     CXClientData data)
{
    const Walk *walk = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (!walk->function && clang_isDeclaration(kind) && !holds_user_code(walk->text, cursor))
        return CXChildVisit_Continue;

    if (cursor_is_function(cursor)) {
        visit_function(walk, cursor);
        return CXChildVisit_Continue;
    }
    if (kind == CXCursor_LambdaExpr) {
        visit_lambda(walk, cursor);
        return CXChildVisit_Continue;
    }
    bool is_variable = kind == CXCursor_VarDecl || kind == CXCursor_FieldDecl;
    if (is_variable || kind == CXCursor_ParmDecl)
        note_name(walk, cursor, 0);
    if (is_variable && !walk->function) {
        walk_inside(walk, cursor, NULL);
        return CXChildVisit_Continue;
    }
    if (walk->function &&
        (walk->function->traits & (TRAIT_INLINE | TRAIT_REAL_CALL)) == TRAIT_INLINE)
        calls_note(walk->text, cursor, walk->function);
    return CXChildVisit_Recurse;
}

void find_functions(Functions *functions, const Parse *parse, bool with_mangled_names)
{
    Walk walk = {functions, functions->text,      parse, with_mangled_names,
                 NULL,      clang_getNullCursor()};
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit, &walk);
}
