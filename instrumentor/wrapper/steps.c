#include "wrapper/steps.h"

#include "wrapper/layout.h"

#define ROLES_OF_SOURCE (ROLE_PREPROCESSOR | ROLE_SYSTEM_PATH | ROLE_PRECOMPILED | ROLE_TEXT_FORM)

static Invocation start(const Command *command, Role roles)
{
    Invocation step = {words_new(), command->compiler->len, roles & ROLE_DEPENDENCY};
    words_add_all(step.argv, command->compiler);
    return step;
}

/*
 * Without a link, a file of no known kind is most likely the value of a flag that we do not know,
 * so it stays where it is.
 */
static Invocation start_with_flags(const Command *command, Role roles)
{
    Invocation step = start(command, roles);
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        bool is_stray = command->mode == MODE_COMPILE && argument->role == ROLE_INPUT &&
                        !argument_is_compiled(argument);
        if (is_stray || (argument->role & roles))
            command_copy(command, argument, step.argv);
    }
    return step;
}

static void add_file(GPtrArray *argv, const char *path, const char *language)
{
    if (language)
        words_add(argv, "-x", language, NULL);
    words_add(argv, path, NULL);
}

static const char *rewritten_language(const Unit *unit)
{
    return unit->dialect->is_cxx ? "c++-cpp-output" : "cpp-output";
}

static bool is_clang(const Unit *unit)
{
    return unit->dialect && unit->dialect->is_clang;
}

/* Our -o differs from the user's, so spell out the names that the compiler derives from it. */
static void name_dependencies(const Command *command, const Unit *unit, GPtrArray *argv)
{
    bool by_driver = command_find(command, "-MD") || command_find(command, "-MMD");
    bool has_target = command_find(command, "-MT") || command_find(command, "-MQ");
    if (!has_target && (by_driver || (is_clang(unit) && command_find(command, "-Wp,-MD,")))) {
        g_autofree char *object = unit_name_with(unit, ".o");
        words_add(argv, "-MQ", command->output ? command->output : object, NULL);
    }
    if (!by_driver || command_find(command, "-MF"))
        return;
    g_autofree char *file =
        command->output ? path_with_extension(command->output, ".d") : unit_name_with(unit, ".d");
    bool is_after_a_out = !command->output && command->mode == MODE_LINK && unit->dialect &&
                          !is_clang(unit) && unit->dialect->compiler_version >= 11 &&
                          !g_str_equal(file, "a.d");
    words_add(argv, "-MF", NULL);
    g_ptr_array_add(argv, g_strconcat(is_after_a_out ? "a-" : "", file, NULL));
}

static void add_spare_object(const Unit *unit, const char *name, GPtrArray *argv)
{
    words_add(argv, "-c", "-o", NULL);
    g_ptr_array_add(argv, unit_path(unit, name));
}

/*
 * Preprocessed text draws warnings that macros and comments held back. clang makes some of them
 * errors by default, which -w leaves on; only after a diagnosis is it safe to drop those too.
 */
static void silence_warnings(const Unit *unit, bool is_diagnosed, GPtrArray *argv)
{
    words_add(argv, "-w", NULL);
    if (is_diagnosed && unit->dialect)
        words_add(argv, is_clang(unit) ? "-Wno-everything" : "-Wno-psabi", NULL);
}

Invocation step_identify(const Command *command, const char *empty_file, const char *language)
{
    Invocation step = start_with_flags(command, ROLE_COMMON | ROLE_SYSTEM_PATH);
    words_add(step.argv, "-w", "-E", "-dM", "-v", NULL);
    add_file(step.argv, empty_file, language);
    return step;
}

Invocation step_diagnose(const Command *command, const Unit *unit)
{
    Role roles = ROLE_COMMON | ROLES_OF_SOURCE | ROLE_DEPENDENCY | ROLE_REPORT;
    Invocation step =
        start_with_flags(command, command->mode == MODE_COMPILE ? roles | ROLE_LINKER : roles);
    if (command->mode == MODE_LINK && is_clang(unit))
        words_add(step.argv, "-Qunused-arguments", NULL);
    name_dependencies(command, unit, step.argv);
    add_spare_object(unit, "untouched.o", step.argv);
    add_file(step.argv, unit->input->value, unit->input->language);
    return step;
}

Invocation step_preprocess(const Command *command, const Unit *unit, bool write_dependencies)
{
    Role roles = ROLE_COMMON | ROLE_PREPROCESSOR | ROLE_SYSTEM_PATH;
    /* For -include-pch, clang -E includes the header it was made from. Once is enough. */
    if (!command_find(command, "-include"))
        roles |= ROLE_PRECOMPILED;
    Invocation step =
        start_with_flags(command, write_dependencies ? roles | ROLE_DEPENDENCY : roles);
    if (unit->header_folder)
        words_add(step.argv, "-iquote", unit->header_folder, NULL);
    if (write_dependencies)
        name_dependencies(command, unit, step.argv);
    if (is_clang(unit))
        words_add(step.argv, "-dD", NULL); /* for macros in pragmas, which its -E leaves alone */
    words_add(step.argv, "-w", "-E", NULL);
    add_file(step.argv, unit->input->value, unit->input->language);
    return step;
}

Invocation step_list_headers(const Command *command, const Unit *unit)
{
    Invocation step = start_with_flags(command, ROLE_COMMON | ROLE_PREPROCESSOR | ROLE_SYSTEM_PATH);
    words_add(step.argv, "-w", "-M", "-fpch-preprocess", "-fpch-deps", NULL);
    add_file(step.argv, unit->input->value, unit->input->language);
    return step;
}

Invocation step_rewrite(const Command *command, const Unit *unit)
{
    Invocation step = {.argv = words_new(), .program_words = G_MAXUINT};
    g_ptr_array_add(step.argv, layout_path("libexec/instr/instr-rewrite"));
    words_add(step.argv, unit->folder, unit->rewritten, NULL);
    words_add_all(step.argv, command->options->given);
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument->role == ROLE_COMMON &&
            (g_str_has_prefix(argument->name, "-f") || g_str_equal(argument->name, "--coverage")))
            words_add(step.argv, argument->name, NULL);
    }
    return step;
}

/* For preprocessed text, clang's driver keeps -I from the front end, which assembles too. */
static void add_assembler_path(const Command *command, GPtrArray *argv)
{
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument->role & ROLE_ASSEMBLER)
            words_add(argv, "-Xclang", "-I", "-Xclang", argument->value, NULL);
    }
}

Invocation step_try(const Command *command, const Unit *unit)
{
    Invocation step = start_with_flags(command, ROLE_COMMON | ROLE_ASSEMBLER);
    silence_warnings(unit, true, step.argv);
    add_spare_object(unit, "tried.o", step.argv);
    add_file(step.argv, unit->rewritten, rewritten_language(unit));
    return step;
}

static const Unit *find_unit(const GPtrArray *units, const Argument *input)
{
    for (guint i = 0; i < units->len; i++)
        if (((const Unit *)units->pdata[i])->input == input)
            return units->pdata[i];
    return NULL;
}

static void add_input(const Argument *input, const Unit *unit, const char **language_in_force,
                      GPtrArray *argv)
{
    bool is_rewritten = unit && unit->rewritten;
    const char *language = is_rewritten ? rewritten_language(unit) : input->language;
    /* Repeated for each file, since g++ takes a .i file for C++ unless a -x comes just before. */
    if (language || *language_in_force)
        words_add(argv, "-x", language ? language : "none", NULL);
    *language_in_force = language;
    words_add(argv, is_rewritten ? unit->rewritten : input->value, NULL);
}

/* The user's command in its own order. With `units`, only those sources, each with its own -x. */
static Invocation rebuild(const Command *command, Role roles, const GPtrArray *units,
                          Runtime runtime)
{
    Invocation step = start(command, roles);
    const char *language_in_force = NULL;
    link_add_mpi(command, runtime, step.argv);
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (runtime != RUNTIME_ABSENT && link_names_libc(argument)) {
            link_add_runtime(command, runtime, step.argv);
            runtime = RUNTIME_ABSENT;
        }
        if (units && argument->role == ROLE_INPUT) {
            const Unit *unit = find_unit(units, argument);
            if (unit || !argument_is_compiled(argument))
                add_input(argument, unit, &language_in_force, step.argv);
        } else if (argument->role & roles) {
            command_copy(command, argument, step.argv);
        }
    }
    link_add_runtime(command, runtime, step.argv);
    return step;
}

Invocation step_plain(const Command *command, Runtime runtime)
{
    return rebuild(command, ROLE_ANY, NULL, runtime);
}

/* Unoptimised, the guard's address makes "strong" protect every function, which takes a libc. */
static bool would_gain_stack_protector(const Command *command, const Dialect *dialect)
{
    return dialect_defines(dialect, "__SSP_STRONG__") &&
           !dialect_defines(dialect, "__OPTIMIZE__") &&
           (command_find(command, "-ffreestanding") || command_find(command, "-nostdlib"));
}

Invocation step_produce(const Command *command, const GPtrArray *units, Runtime runtime,
                        bool is_diagnosed)
{
    const Unit *a_rewritten = NULL;
    bool has_plain = false;
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        a_rewritten = unit->rewritten ? unit : a_rewritten;
        has_plain |= !unit->rewritten;
    }
    Role roles = ROLE_ANY & ~ROLE_LANGUAGE;
    if (!has_plain)
        roles &= ~ROLES_OF_SOURCE;
    if (a_rewritten || is_diagnosed)
        roles &= ~(ROLE_DEPENDENCY | ROLE_REPORT);

    Invocation step = rebuild(command, roles, units, runtime);
    if (a_rewritten && is_clang(a_rewritten))
        add_assembler_path(command, step.argv);
    if (a_rewritten && would_gain_stack_protector(command, a_rewritten->dialect))
        words_add(step.argv, "-fstack-protector", NULL);
    if (a_rewritten || is_diagnosed || command->options->no_warnings)
        silence_warnings(a_rewritten ? a_rewritten : units->pdata[0], is_diagnosed, step.argv);
    return step;
}
