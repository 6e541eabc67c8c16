/*
 * Notes that an exec ends this node, and keeps the new image in the run when it is given an
 * environment of its own. A program that is not traced gets exactly the environment it was given.
 */
#include "ending.h"
#include "executable.h"
#include "interpose.h"
#include "run.h"
#include "settings.h"

#include <stdarg.h>

typedef char *const *strings;

static bool lacks_run(strings environment)
{
    return run.environment_entry && !environment_find(environment, RUN_VARIABLE);
}

static size_t count_strings(strings list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static strings copy_with_run(char **copy, strings environment)
{
    size_t count = count_strings(environment);
    for (size_t i = 0; i < count; i++)
        copy[i] = environment[i];
    copy[count] = run.environment_entry;
    copy[count + 1] = NULL;
    return copy;
}

/* The copy is on the caller's stack, since a vfork child can free nothing. */
#define WITH_RUN(environment, is_traced)                                                      \
    (lacks_run(environment) && (is_traced)                                                    \
         ? copy_with_run(__builtin_alloca((count_strings(environment) + 2) * sizeof(char *)), \
                         environment)                                                         \
         : (environment))

static int exec_named(const char *name, bool search, strings arguments, strings environment)
{
    strings joined = WITH_RUN(environment, executable_at_is_traced(name, search));
    ending_by_exec();
    int result = (search ? REAL(execvpe) : REAL(execve))(name, arguments, joined);
    ending_undone();
    return result;
}

static int exec_listed(const char *name, bool search, bool ends_in_environment, const char *first,
                       va_list rest)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *next = first; next; next = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec_named(name, search, arguments,
                      ends_in_environment ? va_arg(rest, strings) : environ);
}

#define INTERPOSE_LISTED(function, search, ends_in_environment)                       \
    INTERPOSE(FIRST_GLIBC, int, function, (const char *name, const char *first, ...)) \
    {                                                                                 \
        va_list rest;                                                                 \
        va_start(rest, first);                                                        \
        int result = exec_listed(name, search, ends_in_environment, first, rest);     \
        va_end(rest);                                                                 \
        return result;                                                                \
    }

INTERPOSE_LISTED(execl, false, false)
INTERPOSE_LISTED(execlp, true, false)
INTERPOSE_LISTED(execle, false, true)

INTERPOSE(FIRST_GLIBC, int, execv, (const char *path, strings arguments))
{
    return exec_named(path, false, arguments, environ);
}

INTERPOSE(FIRST_GLIBC, int, execvp, (const char *name, strings arguments))
{
    return exec_named(name, true, arguments, environ);
}

INTERPOSE(FIRST_GLIBC, int, execve, (const char *path, strings arguments, strings environment))
{
    return exec_named(path, false, arguments, environment);
}

INTERPOSE(EARLY_GLIBC("2.11"), int, execvpe,
          (const char *name, strings arguments, strings environment))
{
    return exec_named(name, true, arguments, environment);
}

INTERPOSE(FIRST_GLIBC, int, fexecve, (int fd, strings arguments, strings environment))
{
    strings joined = WITH_RUN(environment, executable_is_traced(fd));
    ending_by_exec();
    int result = REAL(fexecve)(fd, arguments, joined);
    ending_undone();
    return result;
}

#define INTERPOSE_SPAWN(function, search)                                                    \
    INTERPOSE(EARLY_GLIBC("2.15"), int, function,                                            \
              (pid_t * pid, const char *name, const posix_spawn_file_actions_t *actions,     \
               const posix_spawnattr_t *attributes, strings arguments, strings environment)) \
    {                                                                                        \
        strings joined = WITH_RUN(environment, executable_at_is_traced(name, search));       \
        return REAL(function)(pid, name, actions, attributes, arguments, joined);            \
    }

INTERPOSE_SPAWN(posix_spawn, false)
INTERPOSE_SPAWN(posix_spawnp, true)
