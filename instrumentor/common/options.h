/* The wrapper's own options, which all start with --instr-. */
#ifndef INSTRUMENTOR_OPTIONS_H
#define INSTRUMENTOR_OPTIONS_H

#include "common/words.h"

#include <stdio.h>

typedef struct {
    bool all, keep, strict, no_warnings, list, libs, help;
    /* Each holds the values of one option, in order. */
    GPtrArray *list_to, *select, *include, *exclude, *include_file, *exclude_file, *args, *loops;
    GPtrArray *given; /* the options as they were spelled, for the rewriter */
} Options;

Options *options_new(void);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

bool is_own_option(const char *word);
bool options_add(Options *options, const char *word, GError **error);
void options_describe(FILE *out);

#endif
