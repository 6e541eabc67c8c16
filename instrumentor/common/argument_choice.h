/* The value of --instr-args: GLOB, or GLOB:NAME,NAME. */
#ifndef INSTRUMENTOR_ARGUMENT_CHOICE_H
#define INSTRUMENTOR_ARGUMENT_CHOICE_H

#include "common/words.h"

typedef struct {
    char *pattern;
    char **names; /* NULL for every parameter */
} ArgumentChoice;

ArgumentChoice *argument_choice_new(const char *value, GError **error);
void argument_choice_free(ArgumentChoice *choice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArgumentChoice, argument_choice_free)

#endif
