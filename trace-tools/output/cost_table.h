/* The order and the columns of any table whose rows are costs. */
#ifndef OUTPUT_COST_TABLE_H
#define OUTPUT_COST_TABLE_H

#include "analysis/costs.h"
#include "table.h"

enum sort_key {
    SORT_SELF,
    SORT_TOTAL,
    SORT_CALLS,
    SORT_NAME,
    /* These are not in a cost. */
    SORT_P50,
    SORT_P90,
    SORT_P99,
    SORT_MAX,
    SORT_IMBALANCE,
    SORT_DEFAULT,
};

/* --sort and --compensate. */
extern enum sort_key chosen_sort;
extern gboolean chosen_compensation;

struct ranked {
    const struct cost *cost;
    const struct function *function;
};

static inline int larger_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

/* In the order of --sort, or of `fallback` if that names nothing in a cost. */
int compare_ranked(struct ranked a, struct ranked b, enum sort_key fallback);

/* The table that people read: a cost's columns, then the name, then any others. */
enum {
    COST_COLUMNS = 7
};
void cost_columns(struct column *columns, const struct totals *totals);
void cost_cells(struct cell *cells, const struct cost *cost, const struct totals *totals);
/* What follows a name, for people: nothing, or a blank and the marks that the footer explains. */
const char *cost_marks(const struct cost *cost, const struct totals *totals);
/* For people: the name, and the mark of an estimate. To be freed. */
char *name_with_mark(const char *name, bool is_estimate);

/* For programs, a cost's columns come after the name and the place. */
enum {
    PROGRAM_COST_COLUMNS = 7
};
extern const struct column program_cost_columns[PROGRAM_COST_COLUMNS];
void program_cost_cells(struct cell *cells, const struct cost *cost);

#endif
