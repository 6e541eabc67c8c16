#include "rewriter/parse.h"

#include "common/workspace.h"
#include "rewriter/parser_input.h"

/* The newest first. The spellings are those that libclang 14 knows. */
static const struct {
    bool is_cxx;
    long after;
    const char *suffix;
} standards[] = {
#if CINDEX_VERSION_MINOR >= 64
    {true, 202302, "++2c"},
#endif
    {true, 202002, "++2b"}, {true, 201703, "++20"}, {true, 201402, "++17"}, {true, 201103, "++14"},
    {true, 199711, "++11"}, {true, -1, "++98"},     {false, 201710, "2x"},  {false, 199901, "17"},
    {false, 199409, "99"},  {false, -1, "89"},
};

/* What the compiler's macros say about the language, and how to tell libclang. */
static const struct {
    const char *macro, *flag;
} macro_flags[] = {
    {"__cpp_char8_t", "-fchar8_t"},
    {"__cpp_sized_deallocation", "-fsized-deallocation"},
    {"__CHAR_UNSIGNED__", "-funsigned-char"},
    {"__BLOCKS__", "-fblocks"},
};

static const char *const forwarded_flags[] = {
    "-fms-extensions",     "-fdeclspec",
    "-fno-operator-names", "-fno-access-control",
    "-fshort-wchar",       "-fshort-enums",
    "-fno-char8_t",        "-fenable-matrix",
    "-ftemplate-depth=*",  NULL,
};

static char *standard_flag(const Dialect *dialect)
{
    long standard = dialect->standard;
    if (dialect_defines(dialect, "__cpp_impl_coroutine") ||
        dialect_defines(dialect, "__cpp_concepts"))
        standard = MAX(standard, CXX_20); /* gcc offers both with older standards */
    size_t i = 0;
    while (standards[i].is_cxx != dialect->is_cxx || standard <= standards[i].after)
        i++;
    return g_strconcat("-std=", dialect_defines(dialect, "__STRICT_ANSI__") ? "c" : "gnu",
                       standards[i].suffix, NULL);
}

static GPtrArray *parser_arguments(const Dialect *dialect, const char *preamble,
                                   const GPtrArray *flags)
{
    GPtrArray *arguments = words_new();
    words_add(arguments, "-x", dialect->is_cxx ? "c++" : "c", "-undef", "-nostdinc", "-include",
              preamble, "-w", "-Wno-everything", "-ferror-limit=0", "-fbracket-depth=4096",
              "-fno-spell-checking", "-fno-trigraphs", NULL);
    g_ptr_array_add(arguments, standard_flag(dialect));
    for (size_t i = 0; i < G_N_ELEMENTS(macro_flags); i++)
        if (dialect_defines(dialect, macro_flags[i].macro))
            words_add(arguments, macro_flags[i].flag, NULL);
    for (guint i = 0; i < flags->len; i++)
        if (matches_any(forwarded_flags, flags->pdata[i]))
            words_add(arguments, flags->pdata[i], NULL);
    return arguments;
}

Parse *parse_new(const Text *text, const char *workspace, const GPtrArray *flags, GError **error)
{
    g_autofree char *path = g_build_filename(workspace, WORKSPACE_PARSED, NULL);
    g_autofree char *preamble_path = g_build_filename(workspace, WORKSPACE_PREAMBLE, NULL);
    g_autofree char *copy = parser_input_copy(text);
    g_autofree char *preamble = parser_input_preamble(text->dialect);
    if (!write_file(path, copy, text->size, error) ||
        !write_file(preamble_path, preamble, strlen(preamble), error))
        return NULL;

    g_autoptr(GPtrArray) arguments = parser_arguments(text->dialect, preamble_path, flags);
    g_autoptr(Parse) parse = g_new0(Parse, 1);
    parse->copy = g_steal_pointer(&copy);
    parse->index = clang_createIndex(false, false);
    /* "Incomplete" saves instantiating the templates at the end. */
    enum CXErrorCode status = clang_parseTranslationUnit2(
        parse->index, path, (const char *const *)arguments->pdata, arguments->len, NULL, 0,
        CXTranslationUnit_KeepGoing | CXTranslationUnit_Incomplete, &parse->unit);
    if (status == CXError_Success)
        return g_steal_pointer(&parse);
    fail_with(error, "libclang crashed or gave up while parsing it");
    return NULL;
}

void parse_free(Parse *parse)
{
    clang_disposeTranslationUnit(parse->unit);
    clang_disposeIndex(parse->index);
    g_free(parse->copy);
    g_free(parse);
}

bool parse_omits_body(const Parse *parse, const Text *text, guint brace)
{
    guint first = brace + 1;
    while (token_kind(text, first) == TOKEN_DIRECTIVE)
        first++;
    return parse->copy[token_at(text, first)->start] == ' ';
}

char *parse_error_before(const Parse *parse, const Text *text, guint token)
{
    char *message = g_strdup("libclang does not show it");
    guint nearest = 0;
    for (guint i = 0, count = clang_getNumDiagnostics(parse->unit); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parse->unit, i);
        guint at = token_of_location(text, clang_getDiagnosticLocation(diagnostic));
        if (at > nearest && at <= token &&
            clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            g_autofree char *spelling = take_string(clang_getDiagnosticSpelling(diagnostic));
            Place place = text_place(text, at);
            nearest = at;
            g_free(message);
            message =
                g_strdup_printf("libclang reports at %s:%u: %s", place.file, place.line, spelling);
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return message;
}

char *take_string(CXString string)
{
    const char *borrowed = clang_getCString(string);
    char *copy = g_strdup(borrowed ? borrowed : "");
    clang_disposeString(string);
    return copy;
}

static guint offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

guint token_of_location(const Text *text, CXSourceLocation location)
{
    guint offset = offset_of(location);
    return offset ? text_token_at_offset(text, offset) : 0;
}

guint token_before_location(const Text *text, CXSourceLocation location)
{
    guint offset = offset_of(location);
    return offset ? text_token_at_offset(text, offset - 1) : 0;
}

guint token_of_cursor(const Text *text, CXCursor cursor)
{
    return token_of_location(text, clang_getCursorLocation(cursor));
}

guint identity_of_cursor(const Text *text, CXCursor cursor)
{
    return token_of_cursor(text, clang_getCanonicalCursor(cursor));
}

bool cursor_is_function(CXCursor cursor)
{
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
           kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           kind == CXCursor_ConversionFunction || kind == CXCursor_FunctionTemplate;
}

bool cursor_is_class(CXCursor cursor)
{
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl ||
           kind == CXCursor_UnionDecl || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool cursor_is_structor(CXCursor cursor)
{
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    return kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           clang_getTemplateCursorKind(cursor) == CXCursor_Constructor;
}
