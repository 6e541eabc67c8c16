/*
 * Notes that an exec ends this node, and keeps the new image in the run when it is given an
 * environment of its own. A program that is not traced gets exactly the environment it was given.
 */
#include "ending.h"
#include "executable.h"
#include "interpose.h"
#include "node.h"
#include "run.h"
#include "sample/sample.h"
#include "settings.h"

#include <stdarg.h>

typedef char *const *strings;

/* What is to be run, and how. With `spawn` it runs in a child, and otherwise in our place. */
struct launch {
    const char *name; /* or else the descriptor */
    int fd;
    bool search;
    strings arguments;
    strings environment;
    const struct spawn {
        pid_t *pid;
        const posix_spawn_file_actions_t *actions;
        const posix_spawnattr_t *attributes;
    } * spawn;
};

/* Returns what the libc function returns, which is 0 only if a child was started. */
static int launch_with(const struct launch *launch, strings environment)
{
    const struct spawn *spawn = launch->spawn;
    if (spawn)
        return (launch->search ? REAL(posix_spawnp) : REAL(posix_spawn))(
            spawn->pid, launch->name, spawn->actions, spawn->attributes, launch->arguments,
            environment);
    bool was_sampled = sample_stop_for_exec();
    ending_by_exec();
    int result = !launch->name    ? REAL(fexecve)(launch->fd, launch->arguments, environment)
                 : launch->search ? REAL(execvpe)(launch->name, launch->arguments, environment)
                                  : REAL(execve)(launch->name, launch->arguments, environment);
    ending_undone();
    if (was_sampled)
        sample_resume();
    return result;
}

static bool will_be_traced(const struct launch *launch)
{
    const char *preloaded = environment_value(launch->environment, "LD_PRELOAD");
    if (preloaded && text_contains(preloaded, "libinstr.so"))
        return true;
    return launch->name ? executable_at_is_traced(launch->name, launch->search)
                        : executable_is_traced(launch->fd);
}

static int start(struct launch launch)
{
    bool lacks_run = run.environment_entry && !environment_find(launch.environment, RUN_VARIABLE);
    bool shut_out = run_shuts_out(launch.environment);
    if ((!lacks_run && !shut_out) || !will_be_traced(&launch))
        return launch_with(&launch, launch.environment);

    /* On the stack, since a vfork child can free nothing. */
    size_t count = count_strings(launch.environment);
    char *joined[count + 2];
    for (size_t i = 0; i < count; i++)
        joined[i] = launch.environment[i];
    joined[count] = lacks_run ? run.environment_entry : NULL;
    joined[count + 1] = NULL;
    /* The new image will have no way to say that it is missing. */
    node_count_missing_children(shut_out);
    int result = launch_with(&launch, joined);
    if (result)
        node_count_missing_children(-shut_out);
    return result;
}

static int exec_named(const char *name, bool search, strings arguments, strings environment)
{
    return start((struct launch){
        .name = name, .search = search, .arguments = arguments, .environment = environment});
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
    return start((struct launch){.fd = fd, .arguments = arguments, .environment = environment});
}

#define INTERPOSE_SPAWN(function, searches)                                                  \
    INTERPOSE(EARLY_GLIBC("2.15"), int, function,                                            \
              (pid_t * pid, const char *name, const posix_spawn_file_actions_t *actions,     \
               const posix_spawnattr_t *attributes, strings arguments, strings environment)) \
    {                                                                                        \
        struct spawn spawn = {pid, actions, attributes};                                     \
        return start((struct launch){name, -1, searches, arguments, environment, &spawn});   \
    }

INTERPOSE_SPAWN(posix_spawn, false)
INTERPOSE_SPAWN(posix_spawnp, true)
