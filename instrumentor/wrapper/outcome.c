#include "wrapper/outcome.h"

#include "common/workspace.h"
#include "wrapper/message.h"

#include <string.h>
#include <unistd.h>

static bool list(const Options *options, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (options->list)
        write_all(STDOUT_FILENO, text, strlen(text));
    for (guint i = 0; i < options->list_to->len && !error; i++)
        if (!append_to_file(options->list_to->pdata[i], text, &error))
            report_error("--instr-list: %s", error->message);
    return !error;
}

bool outcome_list_plain(const Command *command, const char *source, const char *reason)
{
    g_autofree char *absolute = g_canonicalize_filename(source, NULL);
    g_autofree char *file = printable(absolute);
    g_autofree char *why = printable(reason);
    g_autofree char *line = g_strdup_printf("%s:0\t*\tskipped\t%s\n", file, why);
    return list(command->options, line);
}

bool outcome_report_plain(const Command *command, const char *source, const char *reason)
{
    bool is_listed = outcome_list_plain(command, source, reason);
    return report_shortfall(command->options, "%s is not instrumented: %s", source, reason) &&
           is_listed;
}

static char *read_from_workspace(const Unit *unit, const char *name)
{
    g_autofree char *path = unit_path(unit, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

bool outcome_report(const Command *command, const Unit *unit)
{
    if (unit->failure)
        return outcome_report_plain(command, unit->input->value, unit->failure);

    g_autofree char *functions = read_from_workspace(unit, WORKSPACE_LIST);
    g_autofree char *warnings = read_from_workspace(unit, WORKSPACE_WARNINGS);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(warnings), "\n", -1);
    bool may_succeed = list(command->options, functions);
    for (char **line = lines; *line; line++)
        may_succeed &= report_shortfall(command->options, "%s", *line);
    return may_succeed;
}

void outcome_keep_text(const Command *command, const Unit *unit)
{
    if (!command->options->keep)
        return;
    bool has_place = command->output && !g_str_has_prefix(command->output, "/dev/");
    g_autofree char *folder = g_path_get_dirname(has_place ? command->output : "");
    g_autofree char *name = unit_name_with(unit, unit->dialect->is_cxx ? ".instr.ii" : ".instr.i");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize size;
    if (!g_file_get_contents(unit->rewritten, &text, &size, &error) ||
        !write_file(path, text, size, &error))
        report_shortfall(command->options, "cannot keep the rewritten text: %s", error->message);
}
