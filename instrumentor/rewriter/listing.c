#include "rewriter/listing.h"

#include "rewriter/constructs.h"
#include "rewriter/loop_probes.h"
#include "rewriter/outline.h"
#include "rewriter/parameters.h"

typedef struct {
    const Functions *functions;
    const Text *text;
    Paths *paths;
    GString *list, *warnings;
} Listing;

/* `obstacle` is NULL for what is traced. */
static void add_line(const Listing *listing, guint token, const char *name, const char *obstacle,
                     bool warns)
{
    Place place = text_place(listing->text, token);
    g_autofree char *file = printable(paths_resolve(listing->paths, place.file)->recorded);
    g_autofree char *what = printable(name);
    g_autofree char *reason = printable(obstacle ? obstacle : "selected");
    g_string_append_printf(listing->list, "%s:%u\t%s\t%s\t%s\n", file, place.line, what,
                           obstacle ? "skipped" : "traced", reason);
    if (warns)
        g_string_append_printf(listing->warnings, "%s:%u: '%s' is not traced: %s\n", file,
                               place.line, what, reason);
}

static bool has_parameter(const Function *function, const char *name)
{
    for (guint i = 0; function->parameters && i < function->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(function->parameters, Parameter, i);
        if (parameter->type && g_str_equal(parameter->name, name))
            return true;
    }
    return false;
}

static bool is_in_an_overload(const Listing *listing, const Function *function, const char *name)
{
    for (guint i = 0; i < listing->functions->all->len; i++) {
        const Function *other = listing->functions->all->pdata[i];
        if (g_str_equal(other->qualified_name, function->qualified_name) &&
            has_parameter(other, name))
            return true;
    }
    return false;
}

static void add_parameters(const Listing *listing, const Function *function)
{
    for (guint i = 0; function->parameters && i < function->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(function->parameters, Parameter, i);
        if (!parameter->is_chosen)
            continue;
        g_autofree char *name = g_strdup_printf("%s: argument %s", function->name, parameter->name);
        bool is_missed =
            parameter->obstacle && parameter->is_expected &&
            (parameter->type || !is_in_an_overload(listing, function, parameter->name));
        add_line(listing, function->name_token, name, parameter->obstacle, is_missed);
    }
}

static void add_loops(const Listing *listing, const Function *function)
{
    for (guint i = 0; function->outline && i < function->outline->loops->len; i++) {
        const Loop *loop = &g_array_index(function->outline->loops, Loop, i);
        g_autofree char *name = loop_name(listing->text, function, i);
        add_line(listing, loop->keyword, name, loop->obstacle, false);
    }
}

static void add_row(const Listing *listing, const Construct *construct, const char *word,
                    const char *obstacle)
{
    g_autofree char *name = word ? construct_row(listing->text, construct, word) : NULL;
    if (name)
        add_line(listing, construct->tokens.first, name, obstacle, false);
}

static void add_constructs(const Listing *listing, const Function *function)
{
    for (guint i = 0; function->constructs && i < function->constructs->len; i++) {
        const Construct *construct = function->constructs->pdata[i];
        add_row(listing, construct, construct->word, construct->obstacle);
        if (construct->obstacle)
            continue;
        add_row(listing, construct, construct_second_word(construct), NULL);
        if (construct->ends_in_barrier)
            add_row(listing, construct, "barrier", construct->barrier_obstacle);
    }
}

void listing_write(const Functions *functions, const Parse *parse, Paths *paths, GString *list,
                   GString *warnings)
{
    Listing listing = {functions, functions->text, paths, list, warnings};
    for (guint i = 0; i < functions->all->len; i++) {
        const Function *function = functions->all->pdata[i];
        bool is_lost = !function->is_traced && !function->reason;
        g_autofree char *cause =
            is_lost ? parse_error_before(parse, functions->text, function->body.first) : NULL;
        add_line(&listing, function->name_token, function->name, is_lost ? cause : function->reason,
                 is_lost);
        if (function->is_traced) {
            add_parameters(&listing, function);
            add_loops(&listing, function);
        }
        add_constructs(&listing, function);
    }
}
