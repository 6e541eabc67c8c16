#include "rewriter/argument_probes.h"

#include "rewriter/dependent_arguments.h"
#include "rewriter/enumerations.h"
#include "rewriter/parameters.h"

static const Parameter *recorded_parameter(const Function *function, guint index)
{
    const Parameter *parameter = &g_array_index(function->parameters, Parameter, index);
    return parameter->is_chosen && !parameter->obstacle ? parameter : NULL;
}

static guint parameter_count(const Function *function)
{
    return function->is_traced && function->parameters ? function->parameters->len : 0;
}

/* A label is the same in every instantiation. */
static char *plan_label_site(Plan *plan, const Function *function, const char *suffix, GString *out)
{
    return plan_site(plan, function->traits & ~TRAIT_TEMPLATED, suffix, out);
}

/*
 * The runtime gets the address of a copy: a `register` parameter has none, and any other would be
 * kept out of registers for the whole call. What a reference refers to is not touched here.
 */
static void append_known(Plan *plan, const Function *function, const Parameter *parameter,
                         const char *label, GString *out)
{
    const char *name = parameter->name;
    bool is_enum = !clang_Cursor_isNull(parameter->enumeration);
    g_autofree char *site = is_enum ? plan_label_site(plan, function, "_enum", out) : NULL;
    if (parameter->is_array)
        g_string_append_printf(out, "const volatile void *__instr_copy = %s; ", name);
    else if (!parameter->is_reference)
        g_string_append_printf(out, "__typeof__(%s) __instr_copy = %s; ", name, name);
    const char *value = parameter->is_reference && !parameter->is_array ? name : "__instr_copy";
    unsigned form = parameter->form == INSTR_ARGUMENT_STRING && !parameter->is_picked
                        ? INSTR_ARGUMENT_ADDRESS
                        : parameter->form;
    g_string_append_printf(out, "__instr_%sargument(%s, %u | sizeof %s << %d, (const void *)%s(%s)",
                           is_enum ? "enum_" : "", label, form, value, INSTR_FORM_SIZE_SHIFT,
                           plan->text->dialect->is_cxx ? "__builtin_addressof" : "&", value);
    if (is_enum) {
        g_string_append_printf(out, ", &%s, ", site);
        enumeration_append(plan->text, parameter->enumeration, out);
        g_string_append(out, ", 0");
    }
    g_string_append(out, ");");
}

static void append_parameter(Plan *plan, const Function *function, const Parameter *parameter,
                             GString *out)
{
    g_string_append(out, "{ ");
    g_autofree char *site = plan_label_site(plan, function, "_label", out);
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_printf(label, "&%s, ", site);
    append_where(label, text_place(plan->text, function->name_token).line, INSTR_NAME_LABEL,
                 parameter->name, parameter->type);
    if (parameter->form)
        append_known(plan, function, parameter, label->str, out);
    else
        dependent_argument_append(parameter, label->str, out);
    g_string_append(out, " }");
}

void argument_probes_append(Plan *plan, const Function *function, GString *out)
{
    g_autoptr(GString) calls = g_string_new(NULL);
    for (guint i = 0; i < parameter_count(function); i++)
        if (recorded_parameter(function, i))
            append_parameter(plan, function, recorded_parameter(function, i), calls);
    if (calls->len)
        g_string_append_printf(out, " if (__instr_guard) { %s }", calls->str);
}

char *argument_probes_declare(const Functions *functions)
{
    const Dialect *dialect = functions->text->dialect;
    bool has_any = false;
    CXTranslationUnit with_dependent = NULL;
    for (guint i = 0; i < functions->all->len; i++) {
        const Function *function = functions->all->pdata[i];
        for (guint j = 0; j < parameter_count(function); j++) {
            const Parameter *parameter = recorded_parameter(function, j);
            has_any |= parameter != NULL;
            if (parameter && !parameter->form)
                with_dependent = clang_Cursor_getTranslationUnit(function->cursor);
        }
    }
    GString *out = g_string_new(NULL);
    if (has_any) {
        prelude_declare(dialect, "void", "argument",
                        "unsigned *, const char *, unsigned, const void *", out);
        prelude_declare(dialect, "void", "enum_argument",
                        "unsigned *, const char *, unsigned, const void *, unsigned *, "
                        "const char *, const char *",
                        out);
    }
    if (with_dependent)
        dependent_arguments_declare(functions->text, with_dependent, out);
    return g_string_free(out, false);
}
