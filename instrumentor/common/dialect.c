#include "common/dialect.h"

#include <stdlib.h>
#include <string.h>

Dialect *dialect_new(const char *macros)
{
    Dialect *dialect = g_new0(Dialect, 1);
    dialect->macros = g_strdup(macros);
    dialect->is_clang = dialect_defines(dialect, "__clang__");
    dialect->is_cxx = dialect_defines(dialect, "__cplusplus");
    dialect->compiler_version =
        dialect_number(dialect, dialect->is_clang ? "__clang_major__" : "__GNUC__");
    dialect->standard =
        dialect_number(dialect, dialect->is_cxx ? "__cplusplus" : "__STDC_VERSION__");
    return dialect;
}

Dialect *dialect_read(const char *path, GError **error)
{
    g_autofree char *macros = NULL;
    return g_file_get_contents(path, &macros, NULL, error) ? dialect_new(macros) : NULL;
}

void dialect_free(Dialect *dialect)
{
    g_free(dialect->macros);
    g_free(dialect);
}

static const char *find_value(const Dialect *dialect, const char *macro)
{
    g_autofree char *start = g_strdup_printf("#define %s ", macro);
    const char *found = strstr(dialect->macros, start);
    return found ? found + strlen(start) : NULL;
}

bool dialect_defines(const Dialect *dialect, const char *macro)
{
    return find_value(dialect, macro);
}

long dialect_number(const Dialect *dialect, const char *macro)
{
    const char *value = find_value(dialect, macro);
    return value ? strtol(value, NULL, 10) : 0;
}

bool dialect_allows_constexpr_probe(const Dialect *dialect)
{
    /* Both compilers gained __builtin_is_constant_evaluated in version 9. */
    return dialect->is_cxx && dialect->standard >= CXX_14 && dialect->compiler_version >= 9;
}
