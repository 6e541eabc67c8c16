/* Which functions the user wants traced, from options and from TAU and Score-P files. */
#ifndef INSTRUMENTOR_SELECTION_H
#define INSTRUMENTOR_SELECTION_H

#include "common/options.h"
#include "select/judge.h"

typedef struct {
    struct select_set set;
    GPtrArray *warnings; /* about lines that we cannot honour */
} Selection;

typedef struct select_candidate Candidate;

typedef struct {
    char *excluded_by; /* the option or the line that leaves it out, or NULL; the caller frees it */
    bool is_named;     /* included by a pattern without wildcards */
} Verdict;

Selection *selection_new(void);
Selection *selection_load(const Options *options, GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Adds the content of a selection file of either kind. `path` is for messages. */
bool selection_add_file(Selection *selection, const char *path, const char *bytes, size_t size,
                        GError **error);

bool selection_needs_mangled_names(const Selection *selection);
Verdict selection_judge(const Selection *selection, const Candidate *candidate);

/* Whether --instr-loops or one of TAU's `loops` lines asks for the function's outer loops. */
bool selection_times_loops(const Selection *selection, const Candidate *candidate);

/* Whether --instr-include=PATTERN would take the function. */
bool selection_name_matches(const char *pattern, const Candidate *candidate);

#endif
