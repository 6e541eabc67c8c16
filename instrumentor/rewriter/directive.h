/* A `#pragma omp`, taken apart. Both compilers have expanded its macros. */
#ifndef INSTRUMENTOR_DIRECTIVE_H
#define INSTRUMENTOR_DIRECTIVE_H

#include "rewriter/text.h"

typedef struct {
    char *name;         /* such as "parallel for simd" */
    char *argument;     /* of the name, as `critical` has; or "" */
    GPtrArray *clauses; /* such as "reduction(+: sum)", with no space beside its first bracket */
} Directive;

/* NULL if the token is anything else. */
Directive *directive_read(const Text *text, guint token);
void directive_free(Directive *directive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directive, directive_free)

/* Whether a clause starts with this, such as "nowait" or "reduction(task", and a word ends there.
 */
bool clause_is(const char *clause, const char *opening);
/* The first such clause, or NULL. */
const char *directive_clause(const Directive *directive, const char *opening);

/*
 * Divides a combined `parallel for` or `parallel sections` into two directives that mean the same.
 * Returns NULL, or the clause that prevents it.
 */
const char *directive_split(const Directive *combined, const Dialect *dialect, GString *parallel,
                            GString *work);

#endif
