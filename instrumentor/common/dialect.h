/* What the real compiler makes of a source file, read from its predefined macros. */
#ifndef INSTRUMENTOR_DIALECT_H
#define INSTRUMENTOR_DIALECT_H

#include "common/words.h"

enum {
    CXX_11 = 201103,
    CXX_14 = 201402,
    CXX_17 = 201703,
    CXX_20 = 202002,
};

typedef struct {
    char *macros; /* the output of -E -dM */
    bool is_clang, is_cxx;
    long compiler_version; /* the major number */
    long standard;         /* __cplusplus or __STDC_VERSION__; 0 for C89 */
} Dialect;

Dialect *dialect_new(const char *macros);
Dialect *dialect_read(const char *path, GError **error);
void dialect_free(Dialect *dialect);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dialect, dialect_free)

bool dialect_defines(const Dialect *dialect, const char *macro);
/* The macro's value, or 0 if it has none. */
long dialect_number(const Dialect *dialect, const char *macro);

/* Whether a probe can stand in a function that may be evaluated at compile time. */
bool dialect_allows_constexpr_probe(const Dialect *dialect);

#endif
