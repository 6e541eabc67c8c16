/* What `report` and `tree` share: --sort, --top, the columns of a cost, and the footer. */
#ifndef COMMANDS_RANKING_H
#define COMMANDS_RANKING_H

#include "analysis/costs.h"
#include "command.h"

enum sort_key {
    SORT_SELF,
    SORT_TOTAL,
    SORT_CALLS,
    SORT_NAME,
    SORT_DEFAULT,
};

extern const GOptionEntry ranking_options[];
extern uint64_t chosen_top;
extern gboolean chosen_compensation;

struct ranked {
    const struct cost *cost;
    const struct function *function;
};

/* In the order of --sort, or of `fallback` without it. */
int compare_ranked(struct ranked a, struct ranked b, enum sort_key fallback);

/* The table that people read: a cost's columns, then the name, then any others. */
enum {
    COST_COLUMNS = 7
};
void cost_columns(struct column *columns, const struct totals *totals);
void cost_cells(struct cell *cells, const struct cost *cost, const struct totals *totals);
/* What follows a name, for people: nothing, or a blank and the marks that the footer explains. */
const char *cost_marks(const struct cost *cost, const struct totals *totals);

/* For programs, a cost's columns come after the name and the place. */
enum {
    PROGRAM_COST_COLUMNS = 7
};
extern const struct column program_cost_columns[PROGRAM_COST_COLUMNS];
void program_cost_cells(struct cell *cells, const struct cost *cost);

void write_footer(Output *output, const Trace *trace, const struct totals *totals,
                  uint64_t left_out);

#endif
