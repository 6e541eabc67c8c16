/* instr-rewrite FOLDER OUTPUT FLAG...: adds probes to one preprocessed unit. See workspace.h. */
#include "common/workspace.h"
#include "rewriter/constructs.h"
#include "rewriter/edits.h"
#include "rewriter/fate.h"
#include "rewriter/find.h"
#include "rewriter/listing.h"
#include "rewriter/probes.h"
#include "rewriter/recover.h"
#include "rewriter/suitability.h"
#include "rewriter/traits.h"

#include <stdlib.h>

typedef struct {
    const char *workspace, *output;
    const Options *options;
    const GPtrArray *flags;
} Request;

static char *load(const Request *request, const char *name, gsize *size, GError **error)
{
    g_autofree char *path = g_build_filename(request->workspace, name, NULL);
    char *bytes = NULL;
    g_file_get_contents(path, &bytes, size, error);
    return bytes;
}

static bool save(const Request *request, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(request->workspace, name, NULL);
    return write_file(path, text, strlen(text), error);
}

static bool report_fates(const Request *request, const Functions *functions, const Parse *parse,
                         Paths *paths, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) warnings = g_string_new(NULL);
    listing_write(functions, parse, paths, list, warnings);
    return save(request, WORKSPACE_LIST, list->str, error) &&
           save(request, WORKSPACE_WARNINGS, warnings->str, error);
}

static GPtrArray *read_argument_choices(const Options *options)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func((GDestroyNotify)argument_choice_free);
    for (guint i = 0; i < options->args->len; i++) /* options_add has checked them */
        g_ptr_array_add(choices, argument_choice_new(options->args->pdata[i], NULL));
    return choices;
}

static bool rewrite_text(const Request *request, const Text *text, GError **error)
{
    g_autoptr(Selection) selection = selection_load(request->options, error);
    if (!selection || !suitability_check(text, error))
        return false;
    g_autoptr(Parse) parse = parse_new(text, request->workspace, request->flags, error);
    if (!parse)
        return false;

    g_autoptr(Functions) functions = functions_new(text);
    find_functions(functions, parse, selection_needs_mangled_names(selection));
    recover_functions(functions);
    functions_sort(functions);
    traits_complete(functions);

    g_autoptr(Paths) paths = paths_new(request->flags);
    g_autoptr(GPtrArray) arguments = read_argument_choices(request->options);
    fate_decide(functions, &(Wishes){selection, arguments, request->options->all}, paths);
    constructs_find(functions);

    g_autoptr(GArray) edits = edits_new();
    probes_plan(functions, request->flags, paths, edits);
    g_autoptr(GString) rewritten = edits_apply(edits, text->bytes, text->size);
    return write_file(request->output, rewritten->str, rewritten->len, error) &&
           report_fates(request, functions, parse, paths, error);
}

static bool rewrite(const Request *request, GError **error)
{
    gsize size;
    g_autofree char *macros = load(request, WORKSPACE_MACROS, NULL, error);
    g_autofree char *search_path =
        macros ? load(request, WORKSPACE_SEARCH_PATH, NULL, error) : NULL;
    g_autofree char *bytes =
        search_path ? load(request, WORKSPACE_PREPROCESSED, &size, error) : NULL;
    if (!bytes)
        return false;
    if (size > G_MAXINT)
        return fail_with(error, "it is larger than 2 GiB when preprocessed");
    g_autoptr(Dialect) dialect = dialect_new(macros);
    g_autoptr(Text) text = text_new(bytes, size, dialect, search_path);
    return rewrite_text(request, text, error);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("instr-rewrite is a part of cc-instr, and of no use alone\n", stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(Options) options = options_new();
    g_autoptr(GPtrArray) flags = words_new();
    g_autoptr(GError) error = NULL;
    for (int i = 3; i < argc && !error; i++) {
        if (is_own_option(argv[i]))
            options_add(options, argv[i], &error);
        else
            words_add(flags, argv[i], NULL);
    }
    Request request = {argv[1], argv[2], options, flags};
    if (!error && rewrite(&request, &error))
        return EXIT_SUCCESS;
    save(&request, WORKSPACE_WARNINGS, error->message, NULL);
    _Exit(EXIT_FAILURE); /* after a crash, libclang is in no state to clean up */
}
