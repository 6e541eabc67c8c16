/* What `report`, `tree` and `diff` share: --sort, --top, --compensate and the footer. */
#ifndef COMMANDS_RANKING_H
#define COMMANDS_RANKING_H

#include "analysis/profile.h"
#include "command.h"
#include "output/cost_table.h"

#define SORT_BIT(key) (1U << (key))
#define COST_SORTS (SORT_BIT(SORT_P50) - 1)

extern const GOptionEntry ranking_options[];
extern uint64_t chosen_top;

/* With --compensate, if it is given. */
CallTree *chosen_tree(Trace *trace);
Profile *chosen_profile(Trace *trace);

/* An error unless --sort is absent or one of these SORT_BITs. `user` is a command or an option. */
bool check_sort(unsigned keys, const char *user, GError **error);

/* For people: "file.c:12", to be freed. */
char *short_place(const struct function *function);

/* Says how many rows --top has left out, if any. */
void write_left_out(Output *output, uint64_t rows);
/* A line for each node that did not exit. */
void write_unusual_endings(Output *output, const Trace *trace);
void write_footer(Output *output, const Trace *trace, const struct totals *totals,
                  uint64_t left_out);

#endif
