/* cc-instr and c++-instr: stand in for the compiler, and add probes to what it compiles. */
#include "selection/selection.h"
#include "wrapper/build.h"
#include "wrapper/feature_probe.h"
#include "wrapper/layout.h"
#include "wrapper/message.h"
#include "wrapper/outcome.h"
#include "wrapper/steps.h"
#include "wrapper/target.h"

#include <stdlib.h>
#include <string.h>

/* Grows by one character in each wrapper, so that one which another has started can tell. */
#define NESTING_VARIABLE "INSTR_WRAPPER_NESTING"
enum {
    MAX_NESTING = 4
};

static int print_help(void)
{
    puts("Builds C and C++ programs that trace their own calls (Instr " INSTR_VERSION ").\n\n"
         "  make CC=cc-instr CXX=c++-instr\n"
         "  cc-instr ARGUMENTS...           runs $INSTR_CC (default cc)\n"
         "  c++-instr ARGUMENTS...          runs $INSTR_CXX (default c++)\n"
         "  cc-instr COMPILER ARGUMENTS...  runs COMPILER\n\n"
         "Options, which may also stand in $INSTR_FLAGS:");
    options_describe(stdout);
    return EXIT_SUCCESS;
}

static int print_libraries(const Command *command)
{
    g_autoptr(GPtrArray) flags = words_new();
    link_add_mpi(command, link_choose_runtime(command), flags);
    link_add_runtime(command, link_choose_runtime(command), flags);
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        bool is_plain = !strpbrk(flag, " \t\n\"'\\$`&|;<>()*?[#");
        g_autofree char *word = is_plain ? g_strdup(flag) : g_shell_quote(flag);
        printf("%s%s", i ? " " : "", word);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

static int become_compiler(const Command *command, Runtime runtime)
{
    g_auto(Invocation) plain = step_plain(command, runtime);
    return process_become(&plain);
}

typedef bool Report(const Command *command, const char *source, const char *reason);

static int compile_without_probes(const Command *command, Runtime runtime, Report *report,
                                  const char *reason)
{
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument_is_instrumentable(argument) && !report(command, argument->value, reason))
            return EXIT_FAILURE;
    }
    return become_compiler(command, runtime);
}

/*
 * A feature probe may link a library that has probes. Under -v it gets not even the idle runtime,
 * because the build system then copies the linker's words into every later link.
 */
static Runtime runtime_for_feature_probe(const Command *command, Runtime usual)
{
    return usual == RUNTIME_ABSENT || command_find(command, "-v") ? RUNTIME_ABSENT : RUNTIME_IDLE;
}

static bool has_instrumentable_source(const Command *command)
{
    for (guint i = 0; i < command->arguments->len; i++)
        if (argument_is_instrumentable(command->arguments->pdata[i]))
            return true;
    return false;
}

static bool check_selection(const Options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Selection) selection = selection_load(options, &error);
    if (!selection) {
        report_error("%s", error->message);
        return false;
    }
    bool is_usable = true;
    for (guint i = 0; i < selection->warnings->len; i++)
        is_usable &= report_shortfall(options, "%s", (char *)selection->warnings->pdata[i]);
    return is_usable;
}

/* Through the environment, since clang warns of a flag that some input has no use for. */
static void add_header_folder(const char *relative)
{
    static const char *const variables[] = {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    g_autofree char *folder = layout_path(relative);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *own = g_getenv(variables[i]);
        g_autofree char *path = own && *own ? g_strconcat(own, ":", folder, NULL) : NULL;
        g_setenv(variables[i], path ? path : folder, true);
    }
}

/* Without the second folder, <instr.h> compiles to nothing. */
static void offer_header(const Command *command)
{
    add_header_folder("libexec/instr/header");
    if (target_of_command_is_ours(command) && !is_feature_probe(command))
        add_header_folder("libexec/instr/include");
}

static int run(const Command *command, bool is_nested)
{
    if (command->options->help)
        return print_help();
    if (command->options->libs)
        return print_libraries(command);
    if (!is_nested)
        offer_header(command);
    if (command->mode == MODE_PASS || is_nested)
        return become_compiler(command, RUNTIME_ABSENT);

    bool is_our_target = target_of_command_is_ours(command);
    Runtime runtime =
        command->mode == MODE_LINK && is_our_target ? link_choose_runtime(command) : RUNTIME_ABSENT;
    if (is_feature_probe(command))
        return compile_without_probes(command, runtime_for_feature_probe(command, runtime),
                                      outcome_list_plain, "a build system's feature probe");
    if (!is_our_target)
        return compile_without_probes(command, runtime, outcome_report_plain, FOREIGN_TARGET);
    if (runtime == RUNTIME_STATIC && link_has_mpi(command) &&
        !report_shortfall(command->options, "the MPI calls of a static program are not recorded; "
                                            "link with the shared MPI library"))
        return EXIT_FAILURE;
    if (!has_instrumentable_source(command))
        return become_compiler(command, runtime);
    return check_selection(command->options) ? build_run(command, runtime) : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const char *outer = g_getenv(NESTING_VARIABLE);
    size_t nesting = outer ? strlen(outer) : 0;
    if (nesting > MAX_NESTING)
        return report_error("the compiler that this wrapper runs is the wrapper itself; "
                            "set INSTR_CC and INSTR_CXX to real compilers");
    g_autofree char *inner = g_strnfill(nesting + 1, '+');
    g_setenv(NESTING_VARIABLE, inner, true);

    g_autoptr(GError) error = NULL;
    g_autoptr(Command) command =
        command_parse((const char *const *)argv + (argc > 0), layout_is_cxx_wrapper(), &error);
    return command ? run(command, nesting > 0) : report_error("%s", error->message);
}
