#include "rewriter/enumerations.h"

#include "rewriter/plan.h"

enum {
    LONGEST_LIST = 60000 /* the runtime would cut a label short in the middle of a name */
};

typedef struct {
    const Text *text;
    GString *list;
    gint64 value; /* of the latest enumerator */
    bool is_known, is_counted;
    guint64 single_bits, all_bits;
} Enumerators;

/* libclang's own values are all 0 inside a template. */
static enum CXChildVisitResult evaluate(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                        CXClientData data)
{
    Enumerators *enumerators = data;
    if (!clang_isExpression(clang_getCursorKind(cursor)))
        return CXChildVisit_Continue;
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    enumerators->is_known = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (enumerators->is_known)
        enumerators->value = clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return CXChildVisit_Break;
}

static bool has_initialiser(const Text *text, guint at)
{
    while (!strchr("=,}", token_kind(text, at)))
        at = MAX(at, token_at(text, at)->partner) + 1;
    return token_kind(text, at) == '=';
}

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              CXClientData data)
{
    Enumerators *enumerators = data;
    if (clang_getCursorKind(cursor) != CXCursor_EnumConstantDecl)
        return CXChildVisit_Continue;
    if (has_initialiser(enumerators->text, token_of_cursor(enumerators->text, cursor))) {
        enumerators->is_known = false;
        clang_visitChildren(cursor, evaluate, enumerators);
    } else {
        enumerators->value = (gint64)((guint64)enumerators->value + 1);
        enumerators->is_counted |= enumerators->value != 0;
    }
    if (!enumerators->is_known || enumerators->list->len > LONGEST_LIST)
        return CXChildVisit_Continue;

    guint64 bits = (guint64)enumerators->value;
    bool is_mask = (bits & (bits + 1)) == 0 || enumerators->value < 0; /* such as ALL = 0xFF */
    enumerators->single_bits |= (bits & (bits - 1)) == 0 ? bits : 0;
    enumerators->all_bits |= is_mask ? 0 : bits;
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    g_string_append_printf(enumerators->list, " %" G_GINT64_FORMAT "=%s", enumerators->value, name);
    return CXChildVisit_Continue;
}

void enumeration_append(const Text *text, CXCursor declaration, GString *out)
{
    g_autoptr(GString) list = g_string_new(NULL);
    Enumerators enumerators = {.text = text, .list = list, .value = -1, .is_known = true};
    clang_visitChildren(clang_getCursorDefinition(declaration), add_enumerator, &enumerators);
    bool are_flags = !enumerators.is_counted && !(enumerators.all_bits & ~enumerators.single_bits);
    g_string_prepend_c(list, are_flags ? '|' : ':');

    /* As the real compiler spells it in __PRETTY_FUNCTION__. */
    g_autofree char *spelling =
        take_string(clang_getTypeSpelling(clang_getCursorType(declaration)));
    g_autoptr(GString) name = g_string_new(spelling);
    if (strstr(spelling, " at ")) /* it has none but its place, in a scratch file perhaps */
        g_string_assign(name, "enum");
    else if (!text->dialect->is_clang)
        g_string_replace(name, "(anonymous namespace)", "{anonymous}", 0);
    append_where(out, 0, INSTR_NAME_LABEL, name->str, list->str);
}

typedef struct {
    const Text *text;
    GString *out;
} Search;

static enum CXChildVisitResult find_enumeration(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData data)
{
    const Search *search = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (token_at(search->text, token_of_cursor(search->text, cursor))->is_system)
        return CXChildVisit_Continue;
    if (kind == CXCursor_EnumDecl && clang_isCursorDefinition(cursor)) {
        enumeration_append(search->text, cursor, search->out);
        g_string_append(search->out, " \"\\0\" ");
    }
    return kind == CXCursor_Namespace || kind == CXCursor_LinkageSpec ||
                   kind == CXCursor_UnexposedDecl || cursor_is_class(cursor)
               ? CXChildVisit_Recurse
               : CXChildVisit_Continue;
}

void enumerations_append_all(const Text *text, CXTranslationUnit unit, GString *out)
{
    clang_visitChildren(clang_getTranslationUnitCursor(unit), find_enumeration,
                        &(Search){text, out});
}
