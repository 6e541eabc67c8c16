/*
 * Two compiles run side by side. The untouched one gives the diagnostics, the exit status and the
 * dependency file; the one of the rewritten text gives the outputs. If only the second fails, the
 * fault is ours, and the plain source takes the place of the rewritten text.
 */
#include "wrapper/build.h"

#include "wrapper/message.h"
#include "wrapper/outcome.h"
#include "wrapper/scratch.h"
#include "wrapper/steps.h"
#include "wrapper/target.h"

#include <sys/stat.h>
#include <unistd.h>

/* The units that make one output: one for an object, all for a link. */
typedef struct {
    const Command *command;
    Runtime runtime;
    GPtrArray *units;
    const char *standard_input;
    const char *log;
    bool is_diagnosed;
} Job;

static Unit *unit_at(const Job *job, guint index)
{
    return job->units->pdata[index];
}

static bool any_unit(const Job *job, bool (*test)(const Unit *))
{
    for (guint i = 0; i < job->units->len; i++)
        if (test(unit_at(job, i)))
            return true;
    return false;
}

static bool is_rewritten(const Unit *unit)
{
    return unit->rewritten;
}

static bool is_rewritable(const Unit *unit)
{
    return unit->dialect && !unit->failure;
}

static bool is_foreign(const Unit *unit)
{
    return !argument_is_instrumentable(unit->input);
}

static bool is_unrepeatable(const Unit *unit)
{
    return !unit->dialect && !is_foreign(unit);
}

static int diagnose(void *data)
{
    const Job *job = data;
    int worst = 0;
    for (guint i = 0; i < job->units->len; i++) {
        const Unit *unit = unit_at(job, i);
        if (is_unrepeatable(unit))
            continue;
        g_auto(Invocation) step = step_diagnose(job->command, unit);
        int status = process_run(&step, (Streams){.in = job->standard_input});
        worst = MAX(worst, status);
    }
    return worst;
}

static int produce(const Job *job, const char *log)
{
    g_auto(Invocation) step =
        step_produce(job->command, job->units, job->runtime, job->is_diagnosed);
    return process_run(&step, (Streams){.in = job->standard_input, .err = log});
}

static void remove_output(const Job *job)
{
    const Command *command = job->command;
    g_autofree char *object = unit_name_with(unit_at(job, 0), ".o");
    const char *output = command->output              ? command->output
                         : command->mode == MODE_LINK ? "a.out"
                                                      : object;
    struct stat status;
    if (lstat(output, &status) == 0 && S_ISREG(status.st_mode))
        unlink(output);
}

/* After a failed link of several sources, finds those whose rewritten text is to blame. */
static bool drop_broken_units(const Job *job)
{
    bool found = false;
    for (guint i = 0; job->units->len > 1 && i < job->units->len; i++) {
        Unit *unit = unit_at(job, i);
        if (!unit->rewritten)
            continue;
        g_autofree char *log = unit_path(unit, "log");
        g_auto(Invocation) step = step_try(job->command, unit);
        if (process_run(&step, (Streams){.err = log}) != 0) {
            unit_give_up(unit, "the compiler rejects the rewritten text", log);
            found = true;
        }
    }
    return found;
}

static int recover(const Job *job)
{
    if (drop_broken_units(job) && any_unit(job, is_rewritten) && produce(job, job->log) == 0)
        return 0;
    for (guint i = 0; i < job->units->len; i++)
        if (unit_at(job, i)->rewritten)
            unit_give_up(unit_at(job, i), "the compiler rejects the rewritten text", job->log);
    return produce(job, NULL);
}

static void rewrite_units(const Job *job, Background *diagnosis)
{
    for (guint i = 0; i < job->units->len; i++) {
        Unit *unit = unit_at(job, i);
        if (is_rewritable(unit) && !background_has_failed(diagnosis))
            unit_preprocess(unit, job->command, !job->is_diagnosed);
        if (is_rewritable(unit) && !background_has_failed(diagnosis))
            unit_rewrite(unit, job->command);
        if (unit->rewritten)
            outcome_keep_text(job->command, unit);
    }
}

static bool wants_diagnosis(const Job *job)
{
    const Command *command = job->command;
    bool is_quiet = command->options->no_warnings || command_find(command, "-w");
    for (guint i = 0; i < command->arguments->len; i++)
        is_quiet &= ((const Argument *)command->arguments->pdata[i])->role != ROLE_REPORT;
    return any_unit(job, is_rewritable) && (!is_quiet || any_unit(job, is_foreign));
}

static int run_job(Job *job)
{
    job->is_diagnosed = wants_diagnosis(job);
    Background diagnosis = job->is_diagnosed ? background_start(diagnose, job) : (Background){0};
    rewrite_units(job, &diagnosis);
    if (any_unit(job, is_foreign))
        background_wait(&diagnosis); /* both compiles of Fortran would write its module files */

    bool is_attempted = any_unit(job, is_rewritten) && !background_has_failed(&diagnosis);
    bool is_made = is_attempted && produce(job, job->log) == 0;
    int status = background_wait(&diagnosis);
    if (status != 0 || process_interruption()) {
        if (is_made || (is_attempted && process_interruption()))
            remove_output(job);
        return status ? status : EXIT_FAILURE;
    }
    if (!is_made && (status = recover(job)) != 0)
        return status;

    if (any_unit(job, is_rewritten) && (job->command->mode == MODE_LINK || !job->is_diagnosed))
        scratch_replay(job->log);
    for (guint i = 0; i < job->units->len; i++)
        if (!outcome_report(job->command, unit_at(job, i)))
            status = EXIT_FAILURE;
    if (status != 0)
        remove_output(job);
    return status;
}

static int run_jobs(const Command *command, Runtime runtime, const char *scratch,
                    const char *standard_input)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (!argument_is_compiled(argument))
            continue;
        Unit *unit = unit_new(argument, scratch, standard_input);
        unit_identify(unit, command, units->len ? units->pdata[units->len - 1] : NULL);
        if (g_strcmp0(unit->failure, FOREIGN_TARGET) == 0)
            runtime = RUNTIME_ABSENT;
        g_ptr_array_add(units, unit);
    }

    g_autofree char *log = g_build_filename(scratch, "log", NULL);
    Job job = {command, runtime, units, standard_input, log, false};
    if (command->mode == MODE_LINK)
        return run_job(&job);

    int worst = 0;
    for (guint i = 0; i < units->len; i++) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, units->pdata[i]);
        job.units = alone;
        int status = run_job(&job);
        worst = MAX(worst, status);
    }
    return worst;
}

static bool reads_standard_input(const Command *command)
{
    for (guint i = 0; i < command->arguments->len; i++)
        if (argument_is_standard_input(command->arguments->pdata[i]))
            return true;
    return false;
}

int build_run(const Command *command, Runtime runtime)
{
    g_autoptr(GError) error = NULL;
    process_catch_signals();
    g_autofree char *scratch = scratch_create(&error);
    if (!scratch)
        return report_error("%s", error->message);

    g_autofree char *spool =
        reads_standard_input(command) ? g_build_filename(scratch, "input", NULL) : NULL;
    int status = spool && !scratch_spool_input(spool, &error)
                     ? report_error("%s", error->message)
                     : run_jobs(command, runtime, scratch, spool);
    scratch_remove(scratch);
    process_die_if_interrupted();
    return status;
}
