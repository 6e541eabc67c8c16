/* diff, and its gate. */
#include "analysis/metric.h"
#include "analysis/pairing.h"
#include "diff.h"
#include "reader/printable.h"

enum {
    /* Growth below both is noise, unless --noise says otherwise. */
    NOISE_PERCENT = 2,
    NOISE_NS = 1000000,
};

struct change {
    const struct function *function; /* as the later run has it, if it does */
    struct cost before, after;
    struct cost size; /* of the change, either way */
    bool fails;
};

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static void add_change(GArray *changes, const struct function *function, struct cost before,
                       struct cost after)
{
    struct change change = {function, before, after,
                            .size = {distance(before.calls, after.calls),
                                     distance(before.total_ns, after.total_ns),
                                     .self_ns = distance(before.self_ns, after.self_ns)}};
    if (!cost_is_empty(&before) || !cost_is_empty(&after))
        g_array_append_val(changes, change);
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return compare_ranked((struct ranked){&a->size, a->function},
                          (struct ranked){&b->size, b->function}, SORT_SELF);
}

static GArray *find_changes(Trace *before, Trace *after)
{
    g_autoptr(Profile) old = chosen_profile(before), new = chosen_profile(after);
    g_autofree uint32_t *partners = pair_functions(before, after);
    GArray *changes = g_array_new(false, false, sizeof(struct change));
    for (guint i = 0; i < before->functions->len; i++) {
        if (partners[i] == UNPAIRED) {
            add_change(changes, trace_function(before, i), old->costs[i], (struct cost){0});
            continue;
        }
        add_change(changes, trace_function(after, partners[i]), old->costs[i],
                   new->costs[partners[i]]);
        new->costs[partners[i]] = (struct cost){0};
    }
    for (guint i = 0; i < after->functions->len; i++)
        add_change(changes, trace_function(after, i), (struct cost){0}, new->costs[i]);
    g_array_sort(changes, compare_changes);
    return changes;
}

/* With a sign, in `text`, which has room for FORMATTED_SIZE + 1. */
static struct cell change_cell(char *text, char *(*format)(char *, uint64_t), uint64_t before,
                               uint64_t after)
{
    bool is_for_people = chosen_format == TABLE_TEXT;
    text[0] = after < before ? '-' : '+';
    format_terminated(text + 1, is_for_people ? format : format_decimal, distance(before, after));
    if (is_for_people)
        return TEXT(after == before ? "" : text);
    return NUMERAL(text + (after >= before));
}

#define CHANGE(format, before, after) \
    change_cell((char[FORMATTED_SIZE + 1]){0}, format, before, after)

static const char *growth_text(char *text, uint64_t before, uint64_t after)
{
    if (!before || !after)
        return before ? "gone" : after ? "new" : "";
    text[0] = after < before ? '-' : '+';
    format_terminated(text + 1, format_percent, permille(distance(before, after), before));
    return text;
}

#define GROWTH(before, after) growth_text((char[FORMATTED_SIZE + 1]){0}, before, after)

/* A new function has no time to compare with, so it is judged as part of its callers. */
static bool judge(const struct gate *gate, uint64_t noise_ns, const char *name, uint64_t before_ns,
                  uint64_t after_ns, GPtrArray *failures)
{
    uint64_t growth_ns = after_ns - MIN(before_ns, after_ns);
    bool fails =
        gate->is_set && before_ns && growth_ns > noise_ns &&
        (unsigned __int128)growth_ns * 1000000 > (unsigned __int128)before_ns * gate->share_ppm;
    if (fails)
        g_ptr_array_add(failures, g_strdup_printf("over the limit: %s took %s, up from %s (%s)",
                                                  name, FORMATTED(format_duration, after_ns),
                                                  FORMATTED(format_duration, before_ns),
                                                  GROWTH(before_ns, after_ns)));
    return fails;
}

static void write_change(Sheet *sheet, const struct change *change)
{
    const struct cost *a = &change->before, *b = &change->after;
    const struct function *function = change->function;
    bool is_estimate = a->is_estimate || b->is_estimate;
    g_autofree char *name = g_strconcat(function->name, is_estimate ? " ~" : "", NULL);
    g_autofree char *place = short_place(function);
    struct cell calls = CHANGE(format_count, a->calls, b->calls);
    struct cell total = CHANGE(format_duration, a->total_ns, b->total_ns);
    struct cell self = CHANGE(format_duration, a->self_ns, b->self_ns);
    sheet_row(sheet, (struct cell[]){TEXT(function->name),
                                     TEXT(function->file),
                                     NUMBER(function->line),
                                     NUMBER(a->calls),
                                     NUMBER(b->calls),
                                     calls,
                                     NUMBER(a->total_ns),
                                     NUMBER(b->total_ns),
                                     total,
                                     NUMBER(a->self_ns),
                                     NUMBER(b->self_ns),
                                     self,
                                     TEXT(GROWTH(a->self_ns, b->self_ns)),
                                     NUMBER(b->total_ns),
                                     total,
                                     NUMBER(b->calls),
                                     calls,
                                     NUMBER(is_estimate),
                                     NUMBER(change->fails),
                                     TEXT(name),
                                     TEXT(place)});
}

static void write_changes(Output *output, const GArray *changes)
{
    static const struct field fields[] = {
        {"function", NULL, NULL},
        {"file", NULL, NULL},
        {"line", NULL, format_decimal},
        {"calls_a", NULL, format_decimal},
        {"calls_b", NULL, format_decimal},
        {"calls_change", NULL, format_decimal},
        {"total_ns_a", NULL, format_decimal},
        {"total_ns_b", NULL, format_decimal},
        {"total_ns_change", NULL, format_decimal},
        {"self_ns_a", "self A", format_duration},
        {"self_ns_b", "self B", format_duration},
        {"self_ns_change", "change", format_decimal},
        {NULL, "%", format_decimal},
        {NULL, "total B", format_duration},
        {NULL, "change", format_decimal},
        {NULL, "calls B", format_count},
        {NULL, "change", format_decimal},
        {"estimated", NULL, format_decimal},
        {"over_limit", NULL, format_decimal},
        {NULL, "function", NULL},
        {NULL, "place", NULL},
    };
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    for (guint i = 0; i < MIN(changes->len, chosen_top); i++)
        write_change(sheet, &g_array_index(changes, struct change, i));
    sheet_end(sheet);
}

static void write_sum(Output *output, const char *letter, const Trace *trace,
                      const struct cost *sum)
{
    g_autofree char *path = printable(trace->path);
    output_printf(output, "%s: %s call%s took %s in %s\n", letter,
                  FORMATTED(format_count, sum->calls), plural(sum->calls),
                  FORMATTED(format_duration, sum->self_ns), path);
}

GPtrArray *diff_costs(Trace *before, Trace *after, const struct gate *gate, Output *output)
{
    g_autoptr(GArray) changes = find_changes(before, after);
    struct cost a = {0}, b = {0};
    for (guint i = 0; i < changes->len; i++) {
        cost_add(&a, &g_array_index(changes, struct change, i).before);
        cost_add(&b, &g_array_index(changes, struct change, i).after);
    }
    uint64_t noise_ns =
        gate->has_noise ? gate->noise_ns : MAX(a.self_ns / 100 * NOISE_PERCENT, NOISE_NS);
    GPtrArray *failures = g_ptr_array_new_with_free_func(g_free);
    judge(gate, noise_ns, "the whole", a.self_ns, b.self_ns, failures);
    for (guint i = 0; i < changes->len; i++) {
        struct change *change = &g_array_index(changes, struct change, i);
        change->fails = judge(gate, noise_ns, change->function->name, change->before.total_ns,
                              change->after.total_ns, failures);
    }
    write_changes(output, changes);
    if (chosen_format != TABLE_TEXT)
        return failures;
    write_left_out(output, changes->len - MIN(changes->len, chosen_top));
    output_char(output, '\n');
    write_sum(output, "A", before, &a);
    write_sum(output, "B", after, &b);
    if (a.self_ns && b.self_ns)
        output_printf(output, "The time changed by %s.\n", GROWTH(a.self_ns, b.self_ns));
    if (a.is_estimate || b.is_estimate)
        output_text(output, "~ An estimate.\n");
    return failures;
}
