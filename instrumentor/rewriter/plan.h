/* What the insertions of every kind of probe share: sites, names, and keeping the text's lines. */
#ifndef INSTRUMENTOR_PLAN_H
#define INSTRUMENTOR_PLAN_H

#include "instr_format.h"
#include "rewriter/edits.h"
#include "rewriter/function.h"
#include "rewriter/paths.h"
#include "rewriter/prelude.h"

typedef struct {
    const Text *text;
    Paths *paths;
    GArray *edits;
    ProbeStyle style;
    guint sites;
} Plan;

/* A function or a loop. */
typedef struct {
    const char *name;
    guint token; /* gives its place */
    enum instr_name_kind kind;
    Traits traits;
    const char *suffix; /* tells its variables from those of the function's other probes */
} Timed;

/* Appends a `where` as a string literal; see instr_probe.h. */
void append_where(GString *out, guint line, enum instr_name_kind kind, const char *name,
                  const char *file);

/* The expression for a new site. What that needs is appended to `declarations`. */
char *plan_site(Plan *plan, Traits traits, const char *suffix, GString *declarations);
/* An expression that records the entry and gives the guard. `declarations` is as above. */
char *plan_entry(Plan *plan, const Timed *timed, GString *declarations);
/* Appends the variable __instr_guardSUFFIX, which records the exit as its scope ends. */
void append_guard(const Plan *plan, const Timed *timed, const char *value, GString *out);

/* With "enter" or the like, calls the runtime. */
const char *call_prefix(const Plan *plan, Traits traits);
/* The function that takes the address of a guard and records the exit. */
const char *leave_function(Traits traits);

/* The code gets a line of its own, and what follows keeps its line and column. */
void insert_after(const Plan *plan, guint token, Rank rank, const char *code);
void insert_first_in_block(const Plan *plan, guint brace, const char *code);

#endif
