/* What `report`, `tree` and `diff` share: --sort, --top, the columns of a cost, and the footer. */
#ifndef COMMANDS_RANKING_H
#define COMMANDS_RANKING_H

#include "analysis/profile.h"
#include "command.h"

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

#define SORT_BIT(key) (1U << (key))
#define COST_SORTS (SORT_BIT(SORT_P50) - 1)

extern const GOptionEntry ranking_options[];
extern enum sort_key chosen_sort;
extern uint64_t chosen_top;
extern gboolean chosen_compensation;

/* With --compensate, if it is given. */
CallTree *chosen_tree(Trace *trace);
Profile *chosen_profile(Trace *trace);

struct ranked {
    const struct cost *cost;
    const struct function *function;
};

/* An error unless --sort is absent or one of these SORT_BITs. `user` is a command or an option. */
bool check_sort(unsigned keys, const char *user, GError **error);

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

/* For programs, a cost's columns come after the name and the place. */
enum {
    PROGRAM_COST_COLUMNS = 7
};
extern const struct column program_cost_columns[PROGRAM_COST_COLUMNS];
void program_cost_cells(struct cell *cells, const struct cost *cost);

/* For people: "file.c:12", to be freed. */
char *short_place(const struct function *function);

/* Says how many rows --top has left out, if any. */
void write_left_out(Output *output, uint64_t rows);
/* A line for each node that did not exit. */
void write_unusual_endings(Output *output, const Trace *trace);
void write_footer(Output *output, const Trace *trace, const struct totals *totals,
                  uint64_t left_out);

#endif
