#include "rewriter/names.h"

#include "rewriter/shape.h"

typedef struct {
    const Text *text;
    GString *out;
    guint last_token; /* of the parameter before */
} List;

typedef struct {
    const Text *text;
    const Function *outer;
    guint name_token; /* of the declaration that is being named */
    GString *out;
} Naming;

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

static void append_bracketed(GString *name, const GString *list)
{
    if (list->len)
        g_string_append_printf(name, "%s<%s>", g_str_has_suffix(name->str, "<") ? " " : "",
                               list->str);
}

/* A parameter's own const is no part of the function's type. */
static void append_parameter(GString *list, CXType type)
{
    g_autofree char *spelling = take_string(clang_getTypeSpelling(type));
    const char *start = spelling;
    if (clang_isConstQualifiedType(type) && g_str_has_suffix(spelling, "*const"))
        spelling[strlen(spelling) - strlen("const")] = '\0';
    else if (clang_isConstQualifiedType(type) && g_str_has_prefix(spelling, "const ") &&
             !strchr(spelling, '['))
        start += strlen("const ");
    append_item(list, start);
}

static bool has_token(const Text *text, CXCursor cursor, char kind)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    guint last = token_before_location(text, clang_getRangeEnd(extent));
    for (guint i = token_of_location(text, clang_getRangeStart(extent)); i && i <= last; i++)
        if (token_kind(text, i) == kind)
            return true;
    return false;
}

/* A parameter with a default and no name only takes part in overloading, and is left out. */
static enum CXChildVisitResult
add_template_parameter(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    List *list = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind != CXCursor_TemplateTypeParameter && kind != CXCursor_NonTypeTemplateParameter &&
        kind != CXCursor_TemplateTemplateParameter)
        return CXChildVisit_Continue;
    /* The lists of the enclosing classes come after the function's own, though written before it.
     */
    guint token = token_of_cursor(list->text, cursor);
    if (token < list->last_token)
        return CXChildVisit_Break;
    list->last_token = token;

    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    if (strchr(name, ':') || (!*name && has_token(list->text, cursor, '=')))
        return CXChildVisit_Continue;
    append_item(list->out, *name ? name : "auto");
    if (token_kind(list->text, token - 1) == '.')
        g_string_append(list->out, "...");
    return CXChildVisit_Continue;
}

/* The arguments that are written after a name, if any are. */
static bool add_written_arguments(const Text *text, guint name, GString *list)
{
    guint open = name + 1;
    if (token_kind(text, open) != '<' || token_is(text, name, "operator"))
        return false;
    int depth = 0;
    for (guint i = open; token_kind(text, i) != TOKEN_END && token_kind(text, i) != ';'; i++) {
        depth += (token_kind(text, i) == '<') - (token_kind(text, i) == '>');
        if (depth == 0) {
            g_autofree char *arguments = text_spell(text, open + 1, i - 1);
            g_string_append(list, arguments);
            return true;
        }
        i = MAX(i, token_at(text, i)->partner);
    }
    return false;
}

/* A definition such as "Box<Item>::put(Item)" may rename the parameters of its class. */
static guint find_in_qualifier(const Naming *naming, CXCursor class)
{
    const Text *text = naming->text;
    g_autofree char *name = take_string(clang_getCursorSpelling(class));
    for (guint at = naming->name_token; token_kind(text, at - 1) == TOKEN_SCOPE;) {
        at = skip_template_arguments(text, at - 2);
        if (token_is(text, at, name))
            return at;
    }
    return 0;
}

static void append_template_list(const Naming *naming, CXCursor cursor)
{
    const Text *text = naming->text;
    g_autoptr(GString) list = g_string_new(NULL);
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    bool is_primary = kind == CXCursor_ClassTemplate || kind == CXCursor_FunctionTemplate;
    guint written = cursor_is_class(cursor) ? find_in_qualifier(naming, cursor) : 0;
    if (!written && !is_primary)
        written = token_of_cursor(text, cursor);

    if (!written || !add_written_arguments(text, written, list)) {
        if (is_primary)
            clang_visitChildren(cursor, add_template_parameter, &(List){text, list, 0});
        for (int i = 0;
             cursor_is_function(cursor) && i < clang_Cursor_getNumTemplateArguments(cursor); i++)
            if (clang_Cursor_getTemplateArgumentKind(cursor, i) == CXTemplateArgumentKind_Type)
                append_parameter(list, clang_Cursor_getTemplateArgumentType(cursor, i));
    }
    append_bracketed(naming->out, list);
}

static bool is_conversion(CXCursor cursor)
{
    return clang_getCursorKind(cursor) == CXCursor_ConversionFunction ||
           clang_getTemplateCursorKind(cursor) == CXCursor_ConversionFunction;
}

static char *result_type(CXCursor function)
{
    return take_string(clang_getTypeSpelling(clang_getResultType(clang_getCursorType(function))));
}

static void append_own_name(const Naming *naming, CXCursor cursor)
{
    GString *name = naming->out;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    bool is_plain_class = cursor_is_class(cursor) && kind != CXCursor_ClassTemplate &&
                          kind != CXCursor_ClassTemplatePartialSpecialization;
    g_autofree char *own = take_string(is_plain_class ? clang_getCursorDisplayName(cursor)
                                                      : clang_getCursorSpelling(cursor));
    if (cursor_is_structor(cursor))
        own[strcspn(own, "<")] = '\0';

    if (is_conversion(cursor)) {
        g_autofree char *type = result_type(cursor);
        g_string_append_printf(name, "operator %s", type);
        append_template_list(naming, cursor);
    } else if (kind == CXCursor_Namespace && !*own) {
        g_string_append(name, "(anonymous namespace)");
    } else if (!*own || strstr(own, "(unnamed ") || strstr(own, "(anonymous ")) {
        g_string_append(name, *own == '~' ? "~(unnamed)" : "(unnamed)");
    } else {
        g_string_append(name, own);
        if (!is_plain_class && (cursor_is_class(cursor) || cursor_is_function(cursor)))
            append_template_list(naming, cursor);
    }
}

static void append_scope(const Naming *naming, CXCursor scope)
{
    if (!clang_isDeclaration(clang_getCursorKind(scope)))
        return;
    if (cursor_is_function(scope) && naming->outer) {
        g_string_append_printf(naming->out, "%s::", naming->outer->qualified_name);
        return;
    }
    append_scope(naming, clang_getCursorSemanticParent(scope));
    if (cursor_is_class(scope) || cursor_is_function(scope) ||
        clang_getCursorKind(scope) == CXCursor_Namespace) {
        append_own_name(naming, scope);
        g_string_append(naming->out, "::");
    }
}

char *names_qualify(const Text *text, CXCursor declaration, const Function *outer)
{
    Naming naming = {text, outer, token_of_cursor(text, declaration), g_string_new(NULL)};
    append_scope(&naming, clang_getCursorSemanticParent(declaration));
    append_own_name(&naming, declaration);
    return g_string_free(naming.out, false);
}

static char *parameters_and_qualifiers(CXCursor cursor, bool is_c)
{
    CXType type = clang_getCursorType(cursor);
    GString *list = g_string_new(NULL);
    for (int i = 0; i < clang_getNumArgTypes(type); i++)
        append_parameter(list, clang_getArgType(type, i));
    if (type.kind != CXType_FunctionNoProto && clang_isFunctionTypeVariadic(type))
        append_item(list, "...");
    if (is_c && !list->len)
        append_item(list, "void");

    enum CXRefQualifierKind reference = clang_Type_getCXXRefQualifier(type);
    g_string_prepend_c(list, '(');
    g_string_append_printf(list, ")%s%s", clang_CXXMethod_isConst(cursor) ? " const" : "",
                           reference == CXRefQualifier_LValue   ? " &"
                           : reference == CXRefQualifier_RValue ? " &&"
                                                                : "");
    return g_string_free(list, false);
}

/* Only a function that can be overloaded has its parameters in its USR, after a '#'. */
static bool has_c_linkage(CXCursor cursor)
{
    if (clang_getCursorKind(cursor) != CXCursor_FunctionDecl)
        return false;
    g_autofree char *usr = take_string(clang_getCursorUSR(cursor));
    return *usr && !strchr(usr, '#');
}

void names_fill(const Text *text, CXCursor cursor, const Function *outer, Function *function)
{
    bool is_c = !text->dialect->is_cxx || has_c_linkage(cursor);
    function->qualified_name =
        is_c ? take_string(clang_getCursorSpelling(cursor)) : names_qualify(text, cursor, outer);

    g_autofree char *parameters = parameters_and_qualifiers(cursor, is_c);
    bool is_bare = is_c || g_str_equal(function->qualified_name, "main");
    function->name = g_strconcat(function->qualified_name, is_bare ? "" : parameters, NULL);

    bool has_result = !cursor_is_structor(cursor) && !is_conversion(cursor);
    g_autofree char *result = has_result ? result_type(cursor) : g_strdup("");
    function->signature = g_strconcat(result, has_result ? " " : "", function->qualified_name,
                                      parameters, is_c ? " C" : "", NULL);
}

static enum CXChildVisitResult add_lambda_parameter(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                    CXClientData list)
{
    if (clang_getCursorKind(cursor) == CXCursor_ParmDecl)
        append_parameter(list, clang_getCursorType(cursor));
    return CXChildVisit_Continue;
}

char *names_of_lambda_parameters(const Text *text, CXCursor lambda)
{
    GString *spelling = g_string_new(NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    guint open = token_at(text, token_of_cursor(text, lambda))->partner + 1;
    /* libclang does not show a lambda's template parameters. Each ends with its name. */
    for (guint i = open + 1; token_kind(text, open) == '<' && !strchr("({", token_kind(text, i));
         i++) {
        if (token_kind(text, i) != TOKEN_WORD || !strchr(",>=", token_kind(text, i + 1)))
            continue;
        g_autofree char *name = text_spell(text, i, i);
        append_item(list, name);
        g_string_append(list, token_kind(text, i - 1) == '.' ? "..." : "");
    }
    append_bracketed(spelling, list);

    clang_visitChildren(lambda, add_lambda_parameter, g_string_truncate(list, 0));
    g_string_append_printf(spelling, "(%s)", list->str);
    return g_string_free(spelling, false);
}
