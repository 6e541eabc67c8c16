#include "focus_options.h"

#include "command.h"
#include "instr_quantity.h"
#include "notes/fact.h"
#include "output/format.h"
#include "reader/model.h"
#include "reader/stem.h"
#include "reader/totals.h"

#define MARK_PREFIX "mark:"

static struct {
    GPtrArray *functions, *roots, *files, *thread_names, *locks;
    GArray *nodes, *threads, *tags;
    char *since, *until;
    uint64_t min_duration_ns, depth;
} chosen = {.depth = UINT32_MAX};

static void add_glob(GPtrArray **globs, const char *glob)
{
    if (!*globs)
        *globs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*globs, g_strdup(glob));
}

/* Reads a list such as 0,3-5. */
static bool add_ranges(GArray **ranges, const char *list)
{
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(struct number_range));
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        struct number_range range;
        if (!ends[0] ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, G_MAXINT64, &range.first,
                                        NULL) ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] != NULL]), 10, range.first,
                                        G_MAXINT64, &range.last, NULL))
            return false;
        g_array_append_val(read, range);
    }
    if (!*ranges)
        *ranges = g_array_new(false, false, sizeof(struct number_range));
    g_array_append_vals(*ranges, read->data, read->len);
    return read->len > 0;
}

static gboolean read_glob(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused, (void)error;
    add_glob(g_str_equal(option, "--function") ? &chosen.functions
             : g_str_equal(option, "--under")  ? &chosen.roots
             : g_str_equal(option, "--file")   ? &chosen.files
                                               : &chosen.locks,
             value);
    return true;
}

static gboolean read_numbers(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    if (add_ranges(g_str_equal(option, "--node") ? &chosen.nodes : &chosen.tags, value))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s %s: expected numbers such as 0,3-5", option, value);
    return false;
}

static gboolean read_threads(const char *option, const char *value, void *unused, GError **error)
{
    (void)option, (void)unused, (void)error;
    if (!add_ranges(&chosen.threads, value))
        add_glob(&chosen.thread_names, value);
    return true;
}

static gboolean read_duration(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    if (instr_parse_short_duration(value, &chosen.min_duration_ns))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s %s: expected a time with its unit, such as 10us", option, value);
    return false;
}

static gboolean read_depth(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen.depth, error);
}

/* As bytes: GLib would refuse a name that is not in the locale's character set. */
#define READ(reader) 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, reader

const GOptionEntry focus_options[] = {
    {"function", READ(read_glob), "Only these functions; globs may be given many times", "GLOB"},
    {"under", READ(read_glob), "Only these functions and all that they call", "GLOB"},
    {"file", READ(read_glob), "Only the functions of these source files", "GLOB"},
    {"node", READ(read_numbers), "Only these nodes, such as 0,3-5", "LIST"},
    {"thread", READ(read_threads), "Only these threads, by number or name", "LIST|GLOB"},
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &chosen.since,
     "From this time on (1.5s; -10ms is before the end), or from this mark", "TIME|MARK"},
    {"until", 0, 0, G_OPTION_ARG_FILENAME, &chosen.until,
     "Up to this time (+1ms is after --since), or this mark", "TIME|MARK"},
    {"min-duration", READ(read_duration), "Only calls that last this long", "TIME"},
    {"depth", READ(read_depth), "Only calls this deep, from the top or from --under", "N"},
    {"tag", READ(read_numbers), "Of messages, only those with these tags", "LIST"},
    {"lock", READ(read_glob), "Of waits for locks, only those for this one", "GLOB"},
    {0},
};

bool function_matches(const GPtrArray *globs, const char *name)
{
    g_autofree char *bare = name_without_parameters(name), *stem = name_stem(name);
    return globs_match(globs, name) || globs_match(globs, bare) || globs_match(globs, stem);
}

/* By the whole path, or by any of its ends. */
static bool file_matches(const GPtrArray *globs, const char *path)
{
    const char *slash = strchr(path, '/');
    return globs_match(globs, path) || (slash && file_matches(globs, slash + 1));
}

static void mark_functions(Trace *trace)
{
    struct focus *focus = &trace->focus;
    focus->has_names = chosen.functions || chosen.files;
    focus->has_roots = chosen.roots;
    if (!focus->has_names && !focus->has_roots)
        return;
    uint8_t any = 0;
    focus->marks = g_new0(uint8_t, trace->functions->len);
    for (guint i = 0; i < trace->functions->len; i++) {
        const struct function *function = trace_function(trace, i);
        if (function->kind == INSTR_NAME_LABEL)
            continue;
        if (function_matches(chosen.functions, function->name) &&
            file_matches(chosen.files, function->file))
            focus->marks[i] |= FOCUS_NAMED;
        if (function_matches(chosen.roots, function->name))
            focus->marks[i] |= FOCUS_ROOT;
        any |= focus->marks[i];
    }
    focus->matches_nothing = any != (FOCUS_NAMED | FOCUS_ROOT);
    if (!(any & FOCUS_NAMED))
        tell("no function of this trace matches --%s", chosen.functions ? "function" : "file");
    if (!(any & FOCUS_ROOT))
        tell("no function of this trace matches --under");
}

static bool keeps_node(const struct node *node)
{
    return ranges_have(chosen.nodes, node->head.number);
}

static bool keeps_thread(const struct thread *thread)
{
    return (chosen.threads && ranges_have(chosen.threads, thread->number)) ||
           (chosen.thread_names ? globs_match(chosen.thread_names, thread->name) : !chosen.threads);
}

struct mark_search {
    Trace *trace;
    const struct node *node;
    GPtrArray *glob;
    uint64_t from_ns, note_ns, found_ns;
};

static void try_fact(void *context, const struct fact *fact)
{
    struct mark_search *search = context;
    if (g_str_equal(fact->word, "mark") && (globs_match(search->glob, fact->name) ||
                                            (fact->text && globs_match(search->glob, fact->text))))
        search->found_ns = search->note_ns;
}

static void try_events(void *context, const struct event *events, size_t count)
{
    struct mark_search *search = context;
    for (const struct event *event = events; event < events + count; event++) {
        search->note_ns = event->time_ns;
        if (event->kind == EVENT_NOTE && event->time_ns > search->from_ns &&
            event->time_ns < search->found_ns)
            note_explain(search->trace, search->node, event, try_fact, search);
    }
}

/* The first after `from_ns`, or UINT64_MAX. */
static uint64_t find_mark(Trace *trace, const char *glob, uint64_t from_ns)
{
    const uint32_t groups =
        INSTR_NOTE_GROUP(INSTR_WATCH_NOTES) - INSTR_NOTE_GROUP(INSTR_USER_NOTES);
    g_autoptr(GPtrArray) globs = NULL;
    add_glob(&globs, glob);
    struct mark_search search = {trace, .glob = globs, .from_ns = from_ns, .found_ns = UINT64_MAX};
    FOR_EACH_THREAD (thread, trace) {
        search.node = thread->node;
        for (struct part part = {thread, .end_block = 1}; part.end_block <= thread->blocks->len;
             part.first_block = part.end_block++)
            if (part_has_notes(part, groups) && part_start_ns(part) < search.found_ns)
                stream_feed(trace, part, try_events, &search);
    }
    return search.found_ns;
}

static bool find_time(Trace *trace, const char *option, const char *text, uint64_t from_ns,
                      uint64_t *time_ns, GError **error)
{
    uint64_t ns, end_ns = trace_duration_ns(trace);
    if (!text)
        return true;
    if (instr_parse_duration(text + (*text == '-' || *text == '+'), &ns)) {
        ns = MIN(ns, INT64_MAX);
        *time_ns = *text == '-' ? end_ns - MIN(ns, end_ns) : *text == '+' ? from_ns + ns : ns;
        return true;
    }
    *time_ns = find_mark(
        trace, text + (g_str_has_prefix(text, MARK_PREFIX) ? strlen(MARK_PREFIX) : 0), from_ns);
    if (*time_ns == UINT64_MAX)
        g_set_error(error, TRACE_ERROR, 0, "%s %s: this is no time, and %s has no such mark%s",
                    option, text, trace->path, from_ns ? " after --since" : "");
    return *time_ns != UINT64_MAX;
}

static bool refuse(const Trace *trace, const char *cause, GError **error)
{
    g_set_error(error, TRACE_ERROR, 0, "%s: %s", trace->path, cause);
    return false;
}

static bool has_pooled_totals(const Trace *trace)
{
    FOR_EACH (struct node, node, trace->nodes)
        FOR_EACH (struct fold, fold, node->folds)
            if (fold_totals(fold)->threads > 1 && keeps_node(node))
                return true;
    return false;
}

bool focus_apply(Trace *trace, GError **error)
{
    /* A mark is found in any node and thread. */
    uint64_t since_ns = 0, until_ns = UINT64_MAX;
    if (!find_time(trace, "--since", chosen.since, 0, &since_ns, error) ||
        !find_time(trace, "--until", chosen.until, since_ns, &until_ns, error))
        return false;
    if (until_ns <= since_ns)
        return refuse(trace, "--until must come after --since", error);
    if (since_ns > trace_duration_ns(trace))
        tell("--since %s is after the end of the run, which lasted %s", chosen.since,
             FORMATTED(format_duration, trace_duration_ns(trace)));
    if ((chosen.threads || chosen.thread_names) && has_pooled_totals(trace))
        return refuse(
            trace,
            "threads that followed one another share its totals, so --thread cannot part them",
            error);
    if ((chosen.nodes || chosen.threads || chosen.thread_names) &&
        !trace_keep(trace, keeps_node, keeps_thread))
        return refuse(trace, "it has no such node or thread; `instr info` lists them", error);

    struct focus *focus = &trace->focus;
    focus->since_ns = since_ns;
    focus->until_ns = until_ns;
    focus->min_duration_ns = chosen.min_duration_ns;
    focus->depth = (uint32_t)MIN(chosen.depth, UINT32_MAX);
    focus->tags = chosen.tags;
    focus->locks = chosen.locks;
    mark_functions(trace);
    FOR_EACH (struct node, node, trace->nodes)
        if (focus_needs_events(focus) && node->head.mode == INSTR_MODE_PROFILE)
            return refuse(trace,
                          "a profile has no times of calls for --since, --until or --min-duration",
                          error);
    return true;
}
