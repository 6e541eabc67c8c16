#include "common/options.h"

#include "common/argument_choice.h"

#include <string.h>

#define PREFIX "--instr-"

/* A rule with a value fills a GPtrArray of Options; one without sets a bool. */
static const struct option_rule {
    const char *name, *value;
    size_t field;
    const char *help;
} option_rules[] = {
    {"all", NULL, offsetof(Options, all), "trace trivial inline functions too"},
    {"include", "GLOB", offsetof(Options, include), "trace only the functions that match"},
    {"exclude", "GLOB", offsetof(Options, exclude), "leave the functions that match alone"},
    {"include-file", "GLOB", offsetof(Options, include_file), "trace only in the files that match"},
    {"exclude-file", "GLOB", offsetof(Options, exclude_file), "leave the files that match alone"},
    {"select", "FILE", offsetof(Options, select), "obey a TAU or Score-P selection file"},
    {"args", "GLOB[:NAMES]", offsetof(Options, args), "record the matching functions' arguments"},
    {"loops", "GLOB", offsetof(Options, loops), "time the matching functions' outer loops"},
    {"list", NULL, offsetof(Options, list), "print each function, its fate and the reason"},
    {"list", "FILE", offsetof(Options, list_to), "append that list to FILE"},
    {"keep", NULL, offsetof(Options, keep), "keep the rewritten text beside the output"},
    {"strict", NULL, offsetof(Options, strict), "fail where the wrapper would warn"},
    {"no-warnings", NULL, offsetof(Options, no_warnings), "skip the compile that gives warnings"},
    {"libs", NULL, offsetof(Options, libs), "print the flags for linking with another driver"},
    {"help", NULL, offsetof(Options, help), "print this text"},
};

Options *options_new(void)
{
    Options *options = g_new0(Options, 1);
    options->given = words_new();
    for (size_t i = 0; i < G_N_ELEMENTS(option_rules); i++)
        if (option_rules[i].value)
            G_STRUCT_MEMBER(GPtrArray *, options, option_rules[i].field) = words_new();
    return options;
}

void options_free(Options *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(option_rules); i++)
        if (option_rules[i].value)
            g_ptr_array_unref(G_STRUCT_MEMBER(GPtrArray *, options, option_rules[i].field));
    g_ptr_array_unref(options->given);
    g_free(options);
}

bool is_own_option(const char *word)
{
    return g_str_has_prefix(word, PREFIX);
}

static const struct option_rule *find_rule(const char *name, bool with_value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(option_rules); i++)
        if (g_str_equal(option_rules[i].name, name) &&
            (option_rules[i].value != NULL) == with_value)
            return &option_rules[i];
    return NULL;
}

bool options_add(Options *options, const char *word, GError **error)
{
    if (!is_own_option(word))
        return fail_with(error, "'%s' does not start with " PREFIX, word);
    g_auto(GStrv) parts = g_strsplit(word + strlen(PREFIX), "=", 2);
    const char *name = parts[0] ? parts[0] : "";
    const char *value = parts[0] ? parts[1] : NULL;

    const struct option_rule *rule = find_rule(name, value);
    const struct option_rule *with_value = find_rule(name, true);
    if (with_value && (value ? !*value : !rule))
        return fail_with(error, PREFIX "%s needs a value: " PREFIX "%s=%s", name, name,
                         with_value->value);
    if (!rule && find_rule(name, false))
        return fail_with(error, PREFIX "%s takes no value", name);
    if (!rule)
        return fail_with(error, "unknown option '%s'; " PREFIX "help lists the options", word);

    if (rule->field == offsetof(Options, args)) {
        g_autoptr(ArgumentChoice) choice = argument_choice_new(value, error);
        if (!choice)
            return false;
    }

    if (value)
        words_add(G_STRUCT_MEMBER(GPtrArray *, options, rule->field), value, NULL);
    else
        G_STRUCT_MEMBER(bool, options, rule->field) = true;
    words_add(options->given, word, NULL);
    return true;
}

void options_describe(FILE *out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(option_rules); i++) {
        const struct option_rule *rule = &option_rules[i];
        g_autofree char *form = g_strjoin("=", rule->name, rule->value, NULL);
        fprintf(out, "  " PREFIX "%-19s %s\n", form, rule->help);
    }
}
