#include "rewriter/parameters.h"

#define NO_SCALAR "not a number, an enum or a pointer"
#define NOT_UNDERSTOOD "libclang does not understand its declaration"

typedef struct {
    const Text *text;
    Function *function;
} Reading;

static unsigned form_of_builtin(CXType type)
{
    switch (type.kind) {
    case CXType_Bool:
        return INSTR_ARGUMENT_BOOL;
    case CXType_Char_S:
    case CXType_Char_U:
        return INSTR_ARGUMENT_CHARACTER;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
        return INSTR_ARGUMENT_REAL;
    default:
        return type.kind >= CXType_UChar && type.kind <= CXType_UInt128  ? INSTR_ARGUMENT_UNSIGNED
               : type.kind >= CXType_SChar && type.kind <= CXType_Int128 ? INSTR_ARGUMENT_SIGNED
                                                                         : 0;
    }
}

static bool is_array(CXType type)
{
    return clang_getArrayElementType(type).kind != CXType_Invalid;
}

static bool is_function(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

static bool is_dependent(CXType type)
{
    return (type.kind == CXType_Unexposed || type.kind == CXType_Dependent ||
            type.kind == CXType_Auto) &&
           !cursor_is_class(clang_getTypeDeclaration(type));
}

/* libclang is given stand-ins for these, whose bits mean something else. */
static bool has_stand_in_type(const Parameter *parameter, const Text *text, CXCursor cursor)
{
    static const char *const types[] = {"_Float128",  "_Float16",    "__bf16", "_Decimal32",
                                        "_Decimal64", "_Decimal128", NULL};
    guint first = token_of_location(text, clang_getRangeStart(clang_getCursorExtent(cursor)));
    for (guint i = first; i < token_of_cursor(text, cursor); i++)
        if (token_is_any(text, i, types))
            return parameter->form != INSTR_ARGUMENT_ADDRESS;
    return false;
}

static void classify(Parameter *parameter, CXType type, bool is_templated)
{
    parameter->is_reference =
        type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
    if (parameter->is_reference)
        type = clang_getPointeeType(type);
    parameter->is_array = parameter->is_reference && is_array(type);
    if (parameter->is_reference && clang_isVolatileQualifiedType(type)) {
        parameter->obstacle = "a reference to volatile: reading it may have an effect";
        return;
    }
    if (type.kind == CXType_Atomic)
        type = clang_Type_getValueType(type);

    CXType target = is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    if (type.kind == CXType_Enum) {
        parameter->enumeration = clang_getTypeDeclaration(type);
        CXType integer =
            clang_getCanonicalType(clang_getEnumDeclIntegerType(parameter->enumeration));
        bool is_unsigned = integer.kind >= CXType_Bool && integer.kind <= CXType_UInt128;
        parameter->form = is_unsigned ? INSTR_ARGUMENT_UNSIGNED : INSTR_ARGUMENT_SIGNED;
    } else if (is_templated && (parameter->is_pack || is_dependent(type) || is_dependent(target))) {
        parameter->form = 0;
    } else if (type.kind == CXType_Pointer || is_array(type) ||
               (is_function(type) && !parameter->is_reference)) {
        bool is_text = form_of_builtin(target) == INSTR_ARGUMENT_CHARACTER &&
                       !clang_isVolatileQualifiedType(target);
        parameter->form = is_text ? INSTR_ARGUMENT_STRING : INSTR_ARGUMENT_ADDRESS;
    } else if (!(parameter->form = form_of_builtin(type))) {
        parameter->obstacle = NO_SCALAR;
    }
}

static void add_parameter(const Reading *reading, CXCursor cursor)
{
    const Text *text = reading->text;
    GArray *parameters = reading->function->parameters;
    CXType type = clang_getCursorType(cursor);
    Parameter parameter = {
        .name = take_string(clang_getCursorSpelling(cursor)),
        .type = take_string(clang_getTypeSpelling(type)),
        .enumeration = clang_getNullCursor(),
        .is_pack = token_kind(text, token_of_cursor(text, cursor) - 1) == '.',
    };
    classify(&parameter, clang_getCanonicalType(type), reading->function->traits & TRAIT_TEMPLATED);
    if (clang_isInvalidDeclaration(cursor))
        parameter.obstacle = NOT_UNDERSTOOD;
    else if (has_stand_in_type(&parameter, text, cursor))
        parameter.obstacle = "a floating-point type that is not standard";
    if (!*parameter.name) {
        g_free(parameter.name);
        parameter.name = g_strdup_printf("%u", parameters->len + 1);
        parameter.obstacle = "it has no name";
    }
    g_array_append_val(parameters, parameter);
}

/* Not those of a function type that is the result. */
static enum CXChildVisitResult visit_parameter(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                               CXClientData reading)
{
    if (clang_getCursorKind(cursor) == CXCursor_ParmDecl &&
        cursor_is_function(clang_getCursorSemanticParent(cursor)))
        add_parameter(reading, cursor);
    return CXChildVisit_Continue;
}

static void parameter_clear(void *data)
{
    g_free(((Parameter *)data)->name);
    g_free(((Parameter *)data)->type);
}

static void add_absent(GArray *parameters, const char *name, const char *obstacle)
{
    Parameter absent = {.name = g_strdup(name), .obstacle = obstacle};
    g_array_append_val(parameters, absent);
}

static void read_parameters(const Text *text, Function *function)
{
    Reading reading = {text, function};
    function->parameters = g_array_new(false, false, sizeof(Parameter));
    g_array_set_clear_func(function->parameters, parameter_clear);
    if (clang_Cursor_isNull(function->cursor))
        return add_absent(function->parameters, "*", NOT_UNDERSTOOD);
    /* Only these show the parameters of an old-style definition; only children, a template's. */
    int count = clang_Cursor_getNumArguments(function->cursor);
    for (int i = 0; i < count; i++)
        add_parameter(&reading, clang_Cursor_getArgument(function->cursor, i));
    if (count < 0)
        clang_visitChildren(function->cursor, visit_parameter, &reading);
}

static Parameter *find_parameter(const Function *function, const char *name)
{
    GArray *parameters = function->parameters;
    guint i = 0;
    while (i < parameters->len && !g_str_equal(g_array_index(parameters, Parameter, i).name, name))
        i++;
    if (i == parameters->len)
        add_absent(parameters, name,
                   clang_Cursor_isNull(function->cursor) ? NOT_UNDERSTOOD
                                                         : "the function has no such parameter");
    return &g_array_index(parameters, Parameter, i);
}

void parameters_choose(const Text *text, Function *function, char *const *names, bool is_exact)
{
    if (!function->parameters)
        read_parameters(text, function);
    for (guint i = 0; !names && i < function->parameters->len; i++)
        g_array_index(function->parameters, Parameter, i).is_chosen = true;
    for (; names && *names; names++) {
        Parameter *parameter = find_parameter(function, *names);
        parameter->is_chosen = parameter->is_picked = true;
        parameter->is_expected |= is_exact;
    }
}
