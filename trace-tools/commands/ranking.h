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

struct ranked {
    const struct cost *cost;
    const struct function *function;
};

/* In the order of --sort, or of `fallback` without it. */
int compare_ranked(struct ranked a, struct ranked b, enum sort_key fallback);

/* The table that people read: a cost's columns, then the name, then any others. */
enum {
    COST_COLUMNS = 6
};
void cost_columns(struct column *columns, const struct totals *totals);
void cost_cells(struct cell *cells, const struct cost *cost, const struct totals *totals);
/* After the name of something that has unfinished calls. */
#define UNFINISHED_MARK " *"

void write_footer(Output *output, const Trace *trace, const struct totals *totals,
                  uint64_t left_out);

#endif
