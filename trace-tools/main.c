/* instr COMMAND [OPTIONS] [TRACE] */
#include "commands/command.h"
#include "commands/focus_options.h"
#include "commands/mpi_team.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

#define ABOUT_TRACES                                                                       \
    "TRACE is a run, a node file, a merged file, or a folder of runs (then the newest).\n" \
    "Without it: $INSTR_DIR, or ./instr-traces."

static const struct command *const commands[] = {
    &report_command, &view_command,     &tree_command,   &replay_command, &diff_command,
    &dump_command,   &messages_command, &waits_command,  &info_command,   &check_command,
    &merge_command,  &convert_command,  &advise_command, &run_command,    &top_command,
    &ctl_command,    &clean_command,
};

static void print_commands(FILE *to)
{
    fputs("Usage: instr COMMAND [OPTIONS] [TRACE]\n\n"
          "Example:\n  make CC=cc-instr CXX=c++-instr && ./app && instr report\n\nCommands:\n",
          to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\n" ABOUT_TRACES
        "\n`instr COMMAND --help` gives a command's options, and `instr --version` the version.\n",
        to);
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i]->name))
            return commands[i];
    return NULL;
}

/* `arguments` start with the command's name, and are left as that and the operands. */
static bool parse_options(const struct command *command, GStrv *arguments, GError **error)
{
    g_autofree char *title = g_strconcat("instr ", command->name, NULL);
    g_autofree char *summary =
        g_strdup_printf("%s.\n\nExample:\n  %s", command->summary, command->example);
    g_set_prgname(title);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, command->write ? ABOUT_TRACES : NULL);
    /* The options after a program's name are that program's. */
    g_option_context_set_strict_posix(context, command->options_come_first);
    for (const GOptionEntry *const *options = command->options; *options; options++)
        g_option_context_add_main_entries(context, *options, NULL);
    if (command->add_options)
        command->add_options(context);
    if (command->write)
        g_option_context_add_main_entries(context, focus_options, NULL);
    return g_option_context_parse_strv(context, arguments, error);
}

static bool join_team(const struct command *command, GError **error)
{
    static const char *const shared_out[] = {"report", "tree", "messages", "waits", NULL};
    if (!mpi_team_join(error))
        return false;
    if (!g_strv_contains(shared_out, command->name))
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "instr-mpi has only report, tree, messages and waits");
    return !*error;
}

static int execute(const struct command *command, char **argv, GError **error)
{
    g_auto(GStrv) arguments = g_strdupv(argv);
    if (!parse_options(command, &arguments, error))
        return EXIT_USAGE;
    char **operands = arguments + 1;
    if (*operands && g_str_equal(*operands, "--"))
        operands++;
    if (command->run)
        return command->run(operands, error);
    return command_read_and_write(command, operands, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* For help, which GLib prints before it exits, and the version. Answers go through an Output. */
static void check_standard_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tell("cannot write standard output: %s", g_strerror(errno));
        _exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    atexit(check_standard_output);
    /* Only the character set: numbers are written the same way everywhere. */
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_commands(stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(argv[1], "--version")) {
        printf("instr " INSTR_VERSION " (trace format %d)\n", INSTR_FORMAT_VERSION);
        return EXIT_SUCCESS;
    }
    const struct command *command = find_command(argv[1]);
    if (!command) {
        tell("no command '%s'; `instr --help` lists them", argv[1]);
        return EXIT_USAGE;
    }

    g_autoptr(GError) error = NULL;
    bool is_team = g_str_has_suffix(argv[0], "instr-mpi");
    int status =
        is_team && !join_team(command, &error) ? EXIT_FAILURE : execute(command, argv + 1, &error);
    if (error && error->domain == G_OPTION_ERROR) {
        tell("%s (see `instr %s --help`)", error->message, command->name);
        return EXIT_USAGE;
    }
    if (error)
        tell("%s", error->message);
    return status;
}
