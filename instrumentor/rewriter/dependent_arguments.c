#include "rewriter/dependent_arguments.h"

#include "rewriter/enumerations.h"

#define NOTE_FUNCTION                                                                         \
    "__attribute__((__no_instrument_function__)) static void __note(unsigned *__site, const " \
    "char *__where, unsigned __element, bool __is_picked, const void *__value)"

/* Those of form 0 are integers. The macro, if there is one, tells that the type exists. */
static const struct {
    const char *type;
    unsigned form;
    const char *macro;
} builtins[] = {
    {"bool", INSTR_ARGUMENT_BOOL, NULL},
    {"char", INSTR_ARGUMENT_CHARACTER, NULL},
    {"float", INSTR_ARGUMENT_REAL, NULL},
    {"double", INSTR_ARGUMENT_REAL, NULL},
    {"long double", INSTR_ARGUMENT_REAL, NULL},
    {"char *", INSTR_ARGUMENT_STRING, NULL},
    {"const char *", INSTR_ARGUMENT_STRING, NULL},
    {"signed char", 0, NULL},
    {"unsigned char", 0, NULL},
    {"short", 0, NULL},
    {"unsigned short", 0, NULL},
    {"int", 0, NULL},
    {"unsigned", 0, NULL},
    {"long", 0, NULL},
    {"unsigned long", 0, NULL},
    {"long long", 0, NULL},
    {"unsigned long long", 0, NULL},
    {"wchar_t", 0, NULL},
    {"__int128", 0, "__SIZEOF_INT128__"},
    {"unsigned __int128", 0, "__SIZEOF_INT128__"},
    {"char8_t", 0, "__cpp_char8_t"},
    {"char16_t", 0, "__cpp_unicode_characters"},
    {"char32_t", 0, "__cpp_unicode_characters"},
};

/* __instr_kind<T> gives the form and size of a type without qualifiers; 0 if it has none. */
static void declare_kinds(const Dialect *dialect, GString *out)
{
    g_string_append_printf(
        out,
        "template <unsigned _Form, unsigned _Size, bool _Array = false> struct __instr_is {"
        " static const unsigned __form = _Form, __size = _Size, __decays = _Array; };"
        "template <class _Tp> struct __instr_integer"
        " : __instr_is<((_Tp)-1 < (_Tp)0 ? %d : %d), sizeof(_Tp)> {};"
        "template <class _Tp, bool = __is_enum(_Tp)> struct __instr_kind : __instr_is<0, 0> {};"
        "template <class _Tp> struct __instr_kind<_Tp, true>"
        " : __instr_integer<__underlying_type(_Tp)> {};"
        "template <class _Tp> struct __instr_kind<_Tp *, false>"
        " : __instr_is<%d, sizeof(void *)> {};"
        "template <class _Tp, unsigned long _Count> struct __instr_kind<_Tp[_Count], false>"
        " : __instr_is<__instr_kind<_Tp *>::__form, sizeof(void *), true> {};",
        INSTR_ARGUMENT_SIGNED, INSTR_ARGUMENT_UNSIGNED, INSTR_ARGUMENT_ADDRESS);
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++) {
        const char *type = builtins[i].type;
        if (builtins[i].macro && !dialect_defines(dialect, builtins[i].macro))
            continue;
        g_string_append_printf(out, "template <> struct __instr_kind<%s, false> : ", type);
        if (builtins[i].form)
            g_string_append_printf(out, "__instr_is<%u, sizeof(%s)> {};", builtins[i].form, type);
        else
            g_string_append_printf(out, "__instr_integer<%s> {};", type);
    }
}

/* __instr_parameter<T>::__note records one; see append_known for the copy. */
static void declare_recorder(GString *out)
{
    g_string_append_printf(
        out,
        "template <class _Tp, bool _Refers = false> struct __instr_parameter { " NOTE_FUNCTION " {"
        " typedef __instr_kind<_Tp> __kind; static unsigned __enum_site;"
        " unsigned __form = __kind::__form; const void *__array = __value; long __copy[2];"
        " if (!__form) return;"
        " if (__form == %d && !__is_picked) __form = %d;"
        " __form |= __kind::__size << %d | __element << %d;"
        " if (__kind::__decays) __value = &__array;"
        " else if (!_Refers) __value = __builtin_memcpy(__copy, __value, __kind::__size);"
        " if (__is_enum(_Tp)) __instr_enum_argument(__site, __where, __form, __value,"
        " &__enum_site, __instr_enumerations, __instr_signature<_Tp>());"
        " else __instr_argument(__site, __where, __form, __value); } };",
        INSTR_ARGUMENT_STRING, INSTR_ARGUMENT_ADDRESS, INSTR_FORM_SIZE_SHIFT,
        INSTR_FORM_ELEMENT_SHIFT);
}

/* Takes off references and qualifiers. What a reference to volatile refers to is not read. */
static void declare_unwrapping(const Dialect *dialect, GString *out)
{
    static const char *const qualified[][2] = {
        {"const _Tp", "_Tp"},
        {"const volatile _Tp", "volatile _Tp"},
        {"_Tp *__restrict", "_Tp *"},
    };
    g_string_append(out,
                    "template <class _Tp, bool _Refers> struct __instr_parameter<volatile _Tp, "
                    "_Refers> { " NOTE_FUNCTION " { if (!_Refers) __instr_parameter<_Tp>::__note("
                    "__site, __where, __element, __is_picked, __value); } };");
    for (size_t i = 0; i < G_N_ELEMENTS(qualified); i++)
        g_string_append_printf(out,
                               "template <class _Tp, bool _Refers> struct __instr_parameter<%s, "
                               "_Refers> : __instr_parameter<%s, _Refers> {};",
                               qualified[i][0], qualified[i][1]);
    for (int length = 1; length <= (dialect->standard >= CXX_11 ? 2 : 1); length++)
        g_string_append_printf(out,
                               "template <class _Tp> struct __instr_parameter<_Tp %.*s, false>"
                               " : __instr_parameter<_Tp, true> {};",
                               length, "&&");
}

void dependent_arguments_declare(const Text *text, CXTranslationUnit unit, GString *out)
{
    /* Inside the namespace, gcc would leave "{anonymous}::" out of a signature. */
    g_string_append(out, "template <class _Tp> __attribute__((__no_instrument_function__)) static"
                         " const char *__instr_signature() { return __PRETTY_FUNCTION__; }");
    g_string_append(out, "namespace { const char __instr_enumerations[] = ");
    enumerations_append_all(text, unit, out);
    g_string_append(out, "\"\";");
    declare_kinds(text->dialect, out);
    declare_recorder(out);
    declare_unwrapping(text->dialect, out);
    g_string_append(out, "}");
}

void dependent_argument_append(const Parameter *parameter, const char *label, GString *out)
{
    g_autofree char *call =
        g_strdup_printf("::__instr_parameter<__decltype(%s)>::__note(%s, %s, %s, "
                        "(const void *)__builtin_addressof(%s))",
                        parameter->name, label, parameter->is_pack ? "++__instr_element" : "0",
                        parameter->is_picked ? "true" : "false", parameter->name);
    if (parameter->is_pack)
        g_string_append_printf(
            out, "unsigned __instr_element = 0; int __instr_each[] = {0, (%s, 0)...};", call);
    else
        g_string_append_printf(out, "%s;", call);
}
