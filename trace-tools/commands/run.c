#include "command.h"
#include "instr_quantity.h"
#include "instr_settings.h"
#include "live/ticker.h"
#include "preload.h"
#include "reader/parallel.h"

#include <errno.h>
#include <unistd.h>

#define VARIABLE(variable, flag, value, help) #variable,
#define SLOT(variable, flag, value, help) SLOT_##variable,
#define OPTION(variable, flag, value, help) \
    {flag, 0, 0, G_OPTION_ARG_FILENAME, &values[SLOT_##variable], #variable ": " help, value},

enum {
    INSTR_SETTINGS(SLOT) SLOT_COUNT
};

static const char *const variables[] = {INSTR_SETTINGS(VARIABLE)};
static char *values[SLOT_COUNT];
static const GOptionEntry run_options[] = {INSTR_SETTINGS(OPTION){0}};

static bool start_clock(GError **error)
{
    const char *clock = g_getenv("INSTR_CLOCK");
    if (!clock || !instr_is_word(clock, "tick"))
        return true;
    if (worker_count() > 1)
        return ticker_start(error);
    tell("the tick clock needs a core of its own; using the real clock");
    g_unsetenv("INSTR_CLOCK");
    return true;
}

static int run_program(char **operands, GError **error)
{
    if (!*operands) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "name the program to run");
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < SLOT_COUNT; i++)
        if (values[i])
            g_setenv(variables[i], values[i], true);
    if (!preload_for_sampling(operands[0], error) || !start_clock(error))
        return EXIT_FAILURE;
    execvp(operands[0], operands);
    int cause = errno;
    g_set_error(error, TRACE_ERROR, 0, "cannot run %s: %s", operands[0], g_strerror(cause));
    return cause == ENOENT ? 127 : 126; /* as a shell would */
}

const struct command run_command = {
    .name = "run",
    .operands = "[--] PROGRAM [ARGUMENT...]",
    .summary = "Run a traced program, with its settings as options",
    .example = "instr run --dir /scratch/traces -- ./app input.dat",
    .options = {run_options},
    .run = run_program,
    .options_come_first = true,
};
