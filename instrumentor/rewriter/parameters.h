/* A function's parameters: which are asked for, and how each can be recorded. */
#ifndef INSTRUMENTOR_PARAMETERS_H
#define INSTRUMENTOR_PARAMETERS_H

#include "instr_arguments.h"
#include "rewriter/function.h"

typedef struct {
    char *name;
    char *type;           /* as it is declared; NULL if the function has no such parameter */
    const char *obstacle; /* why it cannot be recorded, or NULL */
    /* An instr_argument_type; 0 if that depends on the instantiation. */
    unsigned form;
    CXCursor enumeration; /* its declaration, or null */
    bool is_pack, is_reference;
    bool is_array; /* a reference to one */
    bool is_chosen;
    bool is_picked;   /* by name */
    bool is_expected; /* picked in a function that was given by its very name */
} Parameter;

/* Chooses those with these names, or all if `names` is NULL. May be repeated. */
void parameters_choose(const Text *text, Function *function, char *const *names, bool is_exact);

#endif
