#include "wrapper/command.h"

#include "wrapper/response_file.h"

#include <string.h>
#include <sys/stat.h>

static bool split_variable(const char *variable, GPtrArray *words, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(g_getenv(variable) ? g_getenv(variable) : ""));
    g_auto(GStrv) parts = NULL;
    if (!*text)
        return true;
    if (g_path_is_absolute(text) && g_file_test(text, G_FILE_TEST_IS_REGULAR)) {
        words_add(words, text, NULL); /* a path with spaces needs no quotes */
        return true;
    }
    if (!g_shell_parse_argv(text, NULL, &parts, error)) {
        g_prefix_error(error, "%s: ", variable);
        return false;
    }
    for (char **part = parts; *part; part++)
        words_add(words, *part, NULL);
    return true;
}

static bool read_environment_options(Options *options, GError **error)
{
    g_autoptr(GPtrArray) words = words_new();
    if (!split_variable("INSTR_FLAGS", words, error))
        return false;
    for (guint i = 0; i < words->len; i++) {
        if (!options_add(options, words->pdata[i], error)) {
            g_prefix_error(error, "INSTR_FLAGS: ");
            return false;
        }
    }
    return true;
}

/* Libraries are often executable, and on some file systems every file is. */
static bool names_program(const char *word)
{
    static const char *const not_programs[] = {"-*",    "@*",  "*.o",  "*.lo",        "*.os",
                                               "*.obj", "*.a", "*.so", "*.so.[0-9]*", NULL};
    if (matches_any(not_programs, word) || input_kind(word, NULL) != INPUT_LINKED)
        return false;
    g_autofree char *program = g_find_program_in_path(word);
    return program;
}

/* Moves the compiler from the front of the words, where a launcher's caller puts it. */
static bool find_compiler(Command *command, bool is_cxx_wrapper, GError **error)
{
    GPtrArray *words = command->words;
    if (words->len == 0 || !names_program(words->pdata[0])) {
        g_autoptr(GPtrArray) named = words_new();
        if (!split_variable(is_cxx_wrapper ? "INSTR_CXX" : "INSTR_CC", named, error))
            return false;
        if (named->len == 0)
            words_add(named, is_cxx_wrapper ? "c++" : "cc", NULL);
        for (guint i = 0; i < named->len; i++)
            g_ptr_array_insert(words, i, g_strdup(named->pdata[i]));
    }
    do
        g_ptr_array_add(command->compiler, g_ptr_array_steal_index(words, 0));
    while (words->len > 0 && names_program(words->pdata[0]));
    return true;
}

/* CMake hands clang its precompiled header as "-Xclang -include-pch -Xclang FILE". */
static void join_frontend_pair(Argument *flag, const char *const *words, guint available)
{
    const FlagRule *inner = flag_rule_find(flag->value);
    if (available < 4 || !g_str_equal(words[2], "-Xclang") || !inner ||
        !g_str_equal(inner->name, flag->value) ||
        !(inner->role & (ROLE_PREPROCESSOR | ROLE_PRECOMPILED)))
        return;
    flag->role = inner->role;
    flag->name = inner->name;
    flag->value = words[3];
    flag->word_count = 4;
}

static void classify_flag(Argument *flag, const char *const *words, guint available)
{
    const FlagRule *rule = flag_rule_find(words[0]);
    if (!rule)
        return;
    const char *rest = words[0] + strlen(rule->name);
    flag->role = rule->role;
    flag->name = rule->alias_of ? rule->alias_of : rule->name;
    if (*rest || rule->form == VALUE_NONE || rule->form == VALUE_JOINED) {
        flag->value = rest + (rule->form == VALUE_LONG);
    } else if (available < 2) {
        flag->role = ROLE_NO_OBJECT; /* the compiler will say that the value is missing */
    } else {
        flag->value = words[1];
        flag->word_count = 2;
        if (g_str_equal(flag->name, "-Xclang"))
            join_frontend_pair(flag, words, available);
    }
}

static void classify_words(Command *command)
{
    const char *language = NULL;
    for (guint i = 0; i < command->words->len;) {
        const char *const *words = (const char *const *)command->words->pdata + i;
        Argument *argument = g_new(Argument, 1);
        *argument = (Argument){ROLE_COMMON, i, 1, words[0], "", NULL, INPUT_LINKED};
        if (words[0][0] == '-' && words[0][1]) {
            classify_flag(argument, words, command->words->len - i);
        } else {
            argument->role = ROLE_INPUT;
            argument->value = words[0];
            argument->language = language;
            argument->kind = input_kind(words[0], language);
        }
        if (argument->role == ROLE_LANGUAGE)
            language = g_str_equal(argument->value, "none") ? NULL : argument->value;
        if (argument->role == ROLE_OUTPUT)
            command->output = argument->value;
        g_ptr_array_add(command->arguments, argument);
        i += argument->word_count;
    }
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return other && stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static Mode find_mode(const Command *command)
{
    Role roles = 0;
    guint compiled = 0, headers = 0, inputs = 0;
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        /* gcc refuses to write over a source, but only over one that it is shown. */
        if (argument_is_instrumentable(argument) && is_same_file(argument->value, command->output))
            return MODE_PASS;
        roles |= argument->role;
        inputs += argument->role == ROLE_INPUT;
        headers += argument->kind == INPUT_HEADER;
        compiled += argument_is_compiled(argument);
    }
    if (roles & ROLE_NO_OBJECT)
        return MODE_PASS;
    if (roles & ROLE_NO_LINK) /* one -o for several objects is the compiler's error to report */
        return compiled == 0 || (compiled > 1 && command->output) ? MODE_PASS : MODE_COMPILE;
    if (inputs > headers || command_find(command, "-l"))
        return MODE_LINK;
    bool has_linker_words = command_find(command, "-Wl,") || command_find(command, "-Xlinker");
    return inputs == 0 && has_linker_words && command->output ? MODE_LINK : MODE_PASS;
}

Command *command_parse(const char *const *argv, bool is_cxx_wrapper, GError **error)
{
    g_autoptr(Command) command = g_new0(Command, 1);
    command->options = options_new();
    command->compiler = words_new();
    command->words = words_new();
    command->arguments = g_ptr_array_new_with_free_func(g_free);
    if (!read_environment_options(command->options, error))
        return NULL;

    g_autoptr(GPtrArray) expanded = words_new();
    for (; *argv; argv++)
        response_file_expand(expanded, *argv);
    for (guint i = 0; i < expanded->len; i++) {
        if (!is_own_option(expanded->pdata[i]))
            g_ptr_array_add(command->words, g_steal_pointer(&expanded->pdata[i]));
        else if (!options_add(command->options, expanded->pdata[i], error))
            return NULL;
    }
    if (!find_compiler(command, is_cxx_wrapper, error))
        return NULL;
    classify_words(command);
    command->mode = find_mode(command);
    return g_steal_pointer(&command);
}

void command_free(Command *command)
{
    options_free(command->options);
    g_ptr_array_unref(command->compiler);
    g_ptr_array_unref(command->words);
    g_ptr_array_unref(command->arguments);
    g_free(command);
}

const Argument *command_find(const Command *command, const char *name)
{
    for (guint i = command->arguments->len; i-- > 0;) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument->role != ROLE_INPUT && g_str_equal(argument->name, name))
            return argument;
    }
    return NULL;
}

bool argument_is_instrumentable(const Argument *argument)
{
    return argument->kind == INPUT_SOURCE || argument->kind == INPUT_PREPROCESSED;
}

bool argument_is_compiled(const Argument *argument)
{
    return argument->kind != INPUT_LINKED;
}

bool argument_is_standard_input(const Argument *argument)
{
    static const char *const names[] = {"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0", NULL};
    return argument->role == ROLE_INPUT && g_strv_contains(names, argument->value);
}

void command_copy(const Command *command, const Argument *argument, GPtrArray *argv)
{
    for (guint i = 0; i < argument->word_count; i++)
        words_add(argv, command->words->pdata[argument->first_word + i], NULL);
}
