/* When in doubt a call is real, so that the caller is traced. */
#include "rewriter/calls.h"

static const char *const builtins[] = {
    "__builtin_*", "__sync_*",         "__atomic_*", "__c11_atomic_*",
    "__bswap_*",   "__uint*_identity", NULL,
};

static const char *const intrinsics_headers[] = {"*intrin.h", "*/arm_*.h", "*/altivec.h", NULL};

/* Bodies in system headers are not parsed, so these stand for the standard library's accessors. */
static const char *const standard_functions[] = {
    "move", "forward", "addressof", "as_const", "declval", "get",
    "min",  "max",     "abs",       "launder",  NULL,
};

static const char *const standard_classes[] = {
    "vector",
    "array",
    "span",
    "basic_string",
    "basic_string_view",
    "initializer_list",
    "unique_ptr",
    "shared_ptr",
    "__shared_ptr",
    "__shared_ptr_access",
    "optional",
    "reference_wrapper",
    "numeric_limits",
    "__normal_iterator",
    "atomic",
    "__atomic_base",
    "complex",
    NULL,
};

static const char *const standard_members[] = {
    "size", "length", "empty",      "capacity",  "data",       "c_str",         "begin",
    "end",  "cbegin", "cend",       "front",     "back",       "get",           "has_value",
    "min",  "max",    "lowest",     "epsilon",   "infinity",   "load",          "store",
    "real", "imag",   "operator[]", "operator*", "operator->", "operator bool", NULL,
};

static bool is_plain_type(CXType type);

static enum CXVisitorResult check_field(CXCursor field, CXClientData is_plain)
{
    *(bool *)is_plain = is_plain_type(clang_getCursorType(field));
    return *(bool *)is_plain ? CXVisit_Continue : CXVisit_Break;
}

static enum CXChildVisitResult check_member(CXCursor member, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    bool *is_plain = data;
    enum CXCursorKind kind = clang_getCursorKind(member);
    if (kind == CXCursor_CXXBaseSpecifier) {
        CXType base = clang_getCanonicalType(clang_getCursorType(member));
        *is_plain = base.kind == CXType_Record && is_plain_type(base);
    } else if (kind == CXCursor_Destructor || clang_CXXConstructor_isCopyConstructor(member)) {
        *is_plain = clang_CXXMethod_isDefaulted(member);
    }
    return *is_plain ? CXChildVisit_Continue : CXChildVisit_Break;
}

/* Whether copying or destroying an object of this type runs nobody's code. */
static bool is_plain_type(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_ConstantArray)
        return is_plain_type(clang_getArrayElementType(type));
    if (type.kind != CXType_Record || clang_isPODType(type))
        return true;

    CXCursor class = clang_getTypeDeclaration(type);
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(class));
    bool is_plain = true;
    clang_visitChildren(clang_Cursor_isNull(pattern) ? class : pattern, check_member, &is_plain);
    if (is_plain)
        clang_Type_visitFields(type, check_field, &is_plain);
    return is_plain;
}

static bool is_standard_accessor(CXCursor callee, const char *name)
{
    g_autofree char *usr = take_string(clang_getCursorUSR(callee));
    if (!g_str_has_prefix(usr, "c:@N@std@") && !g_str_has_prefix(usr, "c:@N@__gnu_cxx@"))
        return false;
    CXCursor owner = clang_getCursorSemanticParent(callee);
    if (!cursor_is_class(owner)) /* std::move of a range has three */
        return g_strv_contains(standard_functions, name) &&
               clang_Cursor_getNumArguments(callee) <= 2;
    g_autofree char *class = take_string(clang_getCursorSpelling(owner));
    return g_strv_contains(standard_classes, class) && g_strv_contains(standard_members, name);
}

static void note_resolved_call(const Text *text, CXCursor call, CXCursor callee, Function *caller)
{
    g_autofree char *name = take_string(clang_getCursorSpelling(callee));
    guint identity = identity_of_cursor(text, callee);
    if (matches_any(builtins, name))
        return;
    bool is_real = clang_Cursor_isDynamicCall(call);
    if (clang_CXXMethod_isDefaulted(callee))
        is_real |= !is_plain_type(clang_getCursorType(clang_getCursorSemanticParent(callee)));
    else if (token_at(text, identity)->is_system)
        is_real |= !matches_any(intrinsics_headers, text_place(text, identity).file) &&
                   !is_standard_accessor(callee, name);
    else
        g_array_append_val(caller->callees, identity);
    if (is_real)
        caller->traits |= TRAIT_REAL_CALL;
}

/* A call through a pointer, or one that depends on template arguments: only tokens are left. */
static bool is_unresolved_call_trivial(const Text *text, CXCursor call)
{
    CXSourceRange extent = clang_getCursorExtent(call);
    guint first = token_of_location(text, clang_getRangeStart(extent));
    guint last = token_before_location(text, clang_getRangeEnd(extent));
    guint before_arguments = token_at(text, last)->partner - 1;
    char kind = token_kind(text, before_arguments);
    bool has_arguments =
        token_kind(text, last) != ']' && before_arguments >= first && kind && strchr("w>)]}", kind);
    if (!has_arguments) { /* an operator: take it for arithmetic, unless it may work on a stream */
        g_autofree char *spelling = text_spell(text, first, last);
        return !strstr(spelling, "<<") && !strstr(spelling, ">>");
    }
    if (token_is(text, first, "std") && token_kind(text, first + 1) == TOKEN_SCOPE)
        return token_is_any(text, first + 2, standard_functions);
    g_autofree char *name = text_spell(text, first, first);
    return matches_any(builtins, name);
}

static enum CXChildVisitResult keep_first(CXCursor child, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData first)
{
    *(CXCursor *)first = child;
    return CXChildVisit_Break;
}

/* Before C++17, libclang shows it as a call of nothing, around the temporary. */
static bool is_elided_copy(CXCursor call)
{
    CXCursor child = clang_getNullCursor();
    clang_visitChildren(call, keep_first, &child);
    return clang_equalRanges(clang_getCursorExtent(call), clang_getCursorExtent(child));
}

void calls_note(const Text *text, CXCursor cursor, Function *caller)
{
    bool is_real = false;
    switch (clang_getCursorKind(cursor)) {
    case CXCursor_CallExpr: {
        CXCursor callee = clang_getCursorReferenced(cursor);
        if (cursor_is_function(callee))
            note_resolved_call(text, cursor, callee, caller);
        else
            is_real = !is_elided_copy(cursor) && !is_unresolved_call_trivial(text, cursor);
        break;
    }
    case CXCursor_VarDecl:
        is_real = !is_plain_type(clang_getCursorType(cursor));
        break;
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr:
    case CXCursor_CXXThrowExpr:
        is_real = true;
        break;
    default:
        break;
    }
    if (is_real)
        caller->traits |= TRAIT_REAL_CALL;
}
