#include "cost_table.h"

#include "analysis/overhead.h"

enum sort_key chosen_sort = SORT_DEFAULT;
gboolean chosen_compensation;

static uint64_t weight(const struct cost *cost, enum sort_key key)
{
    switch (key) {
    case SORT_SELF:
        return cost->self_ns;
    case SORT_TOTAL:
        return cost->total_ns;
    case SORT_CALLS:
        return cost->calls;
    default:
        return 0;
    }
}

int compare_ranked(struct ranked a, struct ranked b, enum sort_key fallback)
{
    enum sort_key key = chosen_sort > SORT_NAME ? fallback : chosen_sort;
    uint64_t x = weight(a.cost, key), y = weight(b.cost, key);
    if (x != y)
        return x > y ? -1 : 1;
    int by_name = strcmp(a.function->name, b.function->name);
    return by_name ? by_name : strcmp(a.function->file, b.function->file);
}

void cost_columns(struct column *columns, const struct totals *totals)
{
    unsigned calls_width = (unsigned)strlen(FORMATTED(format_count, totals->cost.calls));
    const struct column own[COST_COLUMNS] = {
        {"self", format_duration, 8},
        {"%", format_percent, 6},
        {"total", format_duration, 8},
        {"%", format_percent, 6},
        {"calls", format_count, MAX(calls_width, 5)},
        {"per call", format_duration, 8},
        {"overhead", format_duration, 8},
    };
    memcpy(columns, own, sizeof own);
}

static uint64_t shown_overhead_ns(uint64_t overhead_ns, uint64_t time_ns)
{
    return chosen_compensation ? overhead_ns : MIN(overhead_ns, time_ns);
}

void cost_cells(struct cell *cells, const struct cost *cost, const struct totals *totals)
{
    const struct cell own[COST_COLUMNS] = {
        {.number = cost->self_ns},
        {.number = permille(cost->self_ns, totals->cost.self_ns)},
        {.number = cost->total_ns},
        {.number = permille(cost->total_ns, totals->cost.self_ns)},
        {.number = cost->calls},
        cost->calls ? NUMBER(cost->total_ns / cost->calls) : TEXT(""),
        {.number = shown_overhead_ns(cost->self_overhead_ns, cost->self_ns)},
    };
    memcpy(cells, own, sizeof own);
}

const char *cost_marks(const struct cost *cost, const struct totals *totals)
{
    static const char *const marks[] = {"", " *", " ~", " *~", " !", " *!", " ~!", " *~!"};
    return marks[(cost->unfinished > 0) | cost->is_estimate << 1 |
                 cost_is_mostly_overhead(cost, totals) << 2];
}

const struct column program_cost_columns[PROGRAM_COST_COLUMNS] = {
    {"calls", format_decimal, 0},
    {"total_ns", format_decimal, 0},
    {"self_ns", format_decimal, 0},
    {"unfinished", format_decimal, 0},
    {"estimated", format_decimal, 0},
    {"total_overhead_ns", format_decimal, 0},
    {"self_overhead_ns", format_decimal, 0},
};

void program_cost_cells(struct cell *cells, const struct cost *cost)
{
    const struct cell own[PROGRAM_COST_COLUMNS] = {
        {.number = cost->calls},
        {.number = cost->total_ns},
        {.number = cost->self_ns},
        {.number = cost->unfinished},
        {.number = cost->is_estimate},
        {.number = shown_overhead_ns(cost->total_overhead_ns, cost->total_ns)},
        {.number = shown_overhead_ns(cost->self_overhead_ns, cost->self_ns)},
    };
    memcpy(cells, own, sizeof own);
}

char *name_with_mark(const char *name, bool is_estimate)
{
    return g_strconcat(name, is_estimate ? " ~" : "", NULL);
}
