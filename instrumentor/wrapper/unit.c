#include "wrapper/unit.h"

#include "common/workspace.h"
#include "wrapper/response_file.h"
#include "wrapper/steps.h"
#include "wrapper/target.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Unit *unit_new(const Argument *input, const char *scratch, const char *standard_input)
{
    Unit *unit = g_new0(Unit, 1);
    unit->input = input;
    unit->standard_input = standard_input;
    unit->folder = g_strdup_printf("%s/%u", scratch, input->first_word);
    mkdir(unit->folder, 0700); /* a failure shows when the first file is written */
    return unit;
}

void unit_free(Unit *unit)
{
    g_free(unit->folder);
    g_clear_pointer(&unit->dialect, dialect_free);
    g_free(unit->header_folder);
    g_free(unit->rewritten);
    g_free(unit->failure);
    g_free(unit);
}

char *unit_path(const Unit *unit, const char *name)
{
    return g_build_filename(unit->folder, name, NULL);
}

char *unit_name_with(const Unit *unit, const char *extension)
{
    g_autofree char *name = g_path_get_basename(unit->input->value);
    return path_with_extension(name, extension);
}

static char *first_error(const char *log)
{
    g_autofree char *text = NULL;
    if (!log || !g_file_get_contents(log, &text, NULL, NULL) || !*g_strstrip(text))
        return NULL;
    g_autoptr(GRegex) colour = g_regex_new("\033\\[[0-9;]*[mK]", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(colour, text, -1, 0, "", 0, NULL);
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, "error") || strstr(*line, "undefined"))
            return g_strdup(*line);
    return g_strdup(lines[0]);
}

void unit_give_up(Unit *unit, const char *reason, const char *log)
{
    g_autofree char *cause = first_error(log);
    g_clear_pointer(&unit->rewritten, g_free);
    if (!unit->failure)
        unit->failure = g_strjoin(": ", reason, cause, NULL);
}

static bool share_file(const Unit *from, const Unit *to, const char *name)
{
    g_autofree char *source = unit_path(from, name);
    g_autofree char *target = unit_path(to, name);
    return symlink(source, target) == 0;
}

static bool have_same_dialect(const Unit *unit, const Unit *previous)
{
    return previous && previous->dialect &&
           g_strcmp0(unit->input->language, previous->input->language) == 0 &&
           g_str_equal(path_extension(unit->input->value), path_extension(previous->input->value));
}

static bool ask_compiler(const Unit *unit, const Command *command, const char *macros,
                         const char *log)
{
    /* An empty file of the same kind, because g++ takes even a .c file for C++. */
    const char *extension = path_extension(unit->input->value);
    const char *language = unit->input->language;
    if (unit->input->kind == INPUT_PREPROCESSED) {
        extension = g_str_equal(extension, ".ii") ? ".cc" : ".c";
        language = !language ? NULL : g_str_has_prefix(language, "c++") ? "c++" : "c";
    }
    g_autofree char *empty = g_strconcat(unit->folder, "/empty", extension, NULL);
    g_auto(Invocation) query = step_identify(command, empty, language);
    return write_file(empty, "", 0, NULL) &&
           process_run(&query, (Streams){"/dev/null", macros, log}) == 0;
}

void unit_identify(Unit *unit, const Command *command, const Unit *previous)
{
    if (!argument_is_instrumentable(unit->input))
        return;
    if (!argument_is_standard_input(unit->input) &&
        !g_file_test(unit->input->value, G_FILE_TEST_IS_REGULAR)) {
        if (!g_str_equal(unit->input->value, "/dev/null"))
            unit_give_up(unit, "it is not a regular file, and must be read twice", NULL);
        return;
    }
    if (command_find(command, "-fcoverage-mapping")) {
        unit_give_up(unit, "-fcoverage-mapping would describe the rewritten text; use --coverage",
                     NULL);
        return;
    }
    g_autofree char *macros = unit_path(unit, WORKSPACE_MACROS);
    g_autofree char *log = unit_path(unit, WORKSPACE_SEARCH_PATH);
    bool is_known = have_same_dialect(unit, previous) &&
                    share_file(previous, unit, WORKSPACE_MACROS) &&
                    share_file(previous, unit, WORKSPACE_SEARCH_PATH);
    g_autoptr(Dialect) dialect =
        is_known || ask_compiler(unit, command, macros, log) ? dialect_read(macros, NULL) : NULL;

    if (!dialect || dialect->compiler_version == 0)
        unit_give_up(unit, "the compiler does not answer -E -dM as gcc and clang do", NULL);
    else if (!target_of_dialect_is_ours(dialect))
        unit_give_up(unit, FOREIGN_TARGET, NULL);
    else
        unit->dialect = g_steal_pointer(&dialect);
}

/* Text that is preprocessed already may lack the line marker that names it. */
static bool copy_preprocessed(const Unit *unit, const char *target)
{
    const char *source =
        argument_is_standard_input(unit->input) ? unit->standard_input : unit->input->value;
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(source, &bytes, &size, NULL))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!g_str_has_prefix(bytes, "# ") || !g_ascii_isdigit(bytes[2])) {
        g_autofree char *name = g_strescape(unit->input->value, NULL);
        g_string_printf(text, "# 1 \"%s\"\n", name);
    }
    g_string_append_len(text, bytes, size);
    return write_file(target, text->str, text->len, NULL);
}

/* Meson puts only "all.h.gch" on the search path, and -E needs the "all.h" it was made from. */
static bool find_precompiled_source(Unit *unit, const Command *command)
{
    g_autofree char *rule = unit_path(unit, "headers");
    g_auto(Invocation) list = step_list_headers(command, unit);
    if (unit->dialect->is_clang ||
        process_run(&list, (Streams){unit->standard_input, rule, "/dev/null"}) != 0)
        return false;

    /* It prints '#pragma GCC pch_preprocess "PATH"' and a rule, quoted as a response file is. */
    g_autofree char *reference = g_strconcat("@", rule, NULL);
    g_autoptr(GPtrArray) words = words_new();
    response_file_expand(words, reference);
    if (words->len < 4 || !g_str_equal(words->pdata[2], "pch_preprocess"))
        return false;
    g_autofree char *precompiled = g_path_get_basename(words->pdata[3]);
    g_autofree char *header = path_with_extension(precompiled, "");
    for (guint i = 4; i < words->len && !unit->header_folder; i++) {
        g_autofree char *name = g_path_get_basename(words->pdata[i]);
        if (g_str_equal(name, header))
            unit->header_folder = g_path_get_dirname(words->pdata[i]);
    }
    return unit->header_folder;
}

static bool run_preprocessor(const Unit *unit, const Command *command, bool write_dependencies,
                             const char *text, const char *log)
{
    g_auto(Invocation) preprocess = step_preprocess(command, unit, write_dependencies);
    return process_run(&preprocess, (Streams){unit->standard_input, text, log}) == 0;
}

void unit_preprocess(Unit *unit, const Command *command, bool write_dependencies)
{
    g_autofree char *text = unit_path(unit, WORKSPACE_PREPROCESSED);
    g_autofree char *log = unit_path(unit, "log");
    if (unit->input->kind == INPUT_PREPROCESSED) {
        if (!copy_preprocessed(unit, text))
            unit_give_up(unit, "it cannot be copied", NULL);
        return;
    }
    if (!run_preprocessor(unit, command, write_dependencies, text, log) &&
        !(find_precompiled_source(unit, command) &&
          run_preprocessor(unit, command, write_dependencies, text, log)))
        unit_give_up(unit, "preprocessing it alone fails", log);
}

void unit_rewrite(Unit *unit, const Command *command)
{
    /* The compiler names the object and its side files after this file. */
    g_autofree char *name = unit_name_with(unit, unit->dialect->is_cxx ? ".ii" : ".i");
    unit->rewritten = unit_path(unit, name);

    g_autofree char *log = unit_path(unit, "log");
    g_auto(Invocation) rewrite = step_rewrite(command, unit);
    int status = process_run(&rewrite, (Streams){"/dev/null", "/dev/null", log});
    if (status == EXIT_FAILURE) {
        g_autofree char *cause = unit_path(unit, WORKSPACE_WARNINGS);
        unit_give_up(unit, "the rewriter stopped",
                     g_file_test(cause, G_FILE_TEST_EXISTS) ? cause : log);
    } else if (status != 0) {
        g_autofree char *reason = g_strdup_printf(status > 128 ? "%s crashed" : "%s cannot be run",
                                                  (char *)rewrite.argv->pdata[0]);
        unit_give_up(unit, reason, log);
    }
}
