/* The functions of one unit, as the stages of the rewriter fill them in. */
#ifndef INSTRUMENTOR_FUNCTION_H
#define INSTRUMENTOR_FUNCTION_H

#include "rewriter/parse.h"

typedef enum {
    TRAIT_INLINE = 1 << 0,
    TRAIT_TEMPLATED = 1 << 1, /* a template, or inside one */
    TRAIT_CONSTEXPR = 1 << 2,
    TRAIT_CONSTEVAL = 1 << 3,
    TRAIT_LOOP = 1 << 4,
    TRAIT_REAL_CALL = 1 << 5, /* to something that is not trivial */
    TRAIT_COROUTINE = 1 << 6,
    TRAIT_MUSTTAIL = 1 << 7,
    TRAIT_NAKED = 1 << 8,
    TRAIT_KEEPS_REGISTERS = 1 << 9,
    TRAIT_OPTED_OUT = 1 << 10,
    TRAIT_RESOLVER = 1 << 11,
    TRAIT_SANITIZER_HOOK = 1 << 12,
    TRAIT_DEFAULTED = 1 << 13,
    TRAIT_OWN_TARGET = 1 << 14, /* compiled for other processor features than the unit */
    TRAIT_OPENMP = 1 << 15,
    TRAIT_RETURNS_TWICE = 1 << 16,
    TRAIT_LAMBDA = 1 << 17,
    TRAIT_UNPARSED = 1 << 18,         /* found by its tokens, not by libclang */
    TRAIT_UNNAMED = 1 << 19,          /* and not understood well enough to be named */
    TRAIT_SEES_NO_GLOBALS = 1 << 20,  /* clang takes OpenMP's default(none) to cover lambdas too */
    TRAIT_IN_CLOSED_REGION = 1 << 21, /* it stands inside such a region itself */
} Traits;

typedef struct {
    char *name;           /* as reports show it */
    char *qualified_name; /* without parameters */
    char *signature;      /* with the return type; may be NULL */
    char *mangled_name;   /* may be NULL */
    CXCursor cursor;      /* null if libclang has not shown it */
    guint name_token;
    guint identity;        /* the name token of its first declaration */
    TokenRange body;       /* the braces; zeros if it is defaulted */
    guint end_of_handlers; /* of a function-try-block that can be put in braces; otherwise 0 */
    Traits traits;
    GArray *callees;         /* identities of the functions that an inline one calls */
    GArray *rejoins;         /* TokenRange of each call that returns twice */
    GArray *handlers;        /* the opening brace of each catch block */
    struct outline *outline; /* if its loops are to be timed; otherwise NULL */
    GArray *parameters;      /* of Parameter: those that are asked for; or NULL */
    GPtrArray *constructs;   /* of Construct: those of OpenMP; or NULL */
    bool is_traced;
    bool is_excluded; /* it must have no probe; a trivial one is neither traced nor excluded */
    char *reason;     /* for its fate */
} Function;

typedef struct {
    const Text *text;
    GPtrArray *all;
    GHashTable *by_body;         /* by opening brace */
    GHashTable *declared_traits; /* by identity, from every declaration */
    GHashTable *returns_twice;   /* a name, and whether a call by that name returns twice */
} Functions;

Functions *functions_new(const Text *text);
void functions_free(Functions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Functions, functions_free)

Function *functions_add(Functions *functions, guint name_token, TokenRange body);
Function *functions_find_body(const Functions *functions, guint opening_brace);
void functions_sort(Functions *functions);

/* Names a lambda by its place. `outer` is the qualified name of what holds it, or NULL. */
void functions_name_lambda(const Functions *functions, Function *lambda, const char *outer,
                           const char *parameters);

#endif
