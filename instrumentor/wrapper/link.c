#include "wrapper/link.h"

#include "instr_interposed.h"
#include "wrapper/layout.h"

#include <string.h>

bool link_names_libc(const Argument *argument)
{
    static const char *const libraries[] = {"c", ":libc.a", ":libc.so*", NULL};
    static const char *const files[] = {"*/libc.a", "*/libc.so", "*/libc.so.6", NULL};
    if (argument->role == ROLE_INPUT)
        return strstr(argument->value, "/libc.") && matches_any(files, argument->value);
    return g_str_equal(argument->name, "-l") && matches_any(libraries, argument->value);
}

/* The place of the last word from -Wl or -Xlinker that matches a pattern, from 1; 0 if none. */
static guint linker_gets(const Command *command, const char *const *patterns)
{
    guint place = 0, last_match = 0;
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (!g_str_equal(argument->name, "-Wl,") && !g_str_equal(argument->name, "-Xlinker"))
            continue;
        g_auto(GStrv) words = g_strsplit(argument->value, ",", -1);
        for (char **word = words; *word; word++) {
            place++;
            if (matches_any(patterns, *word))
                last_match = place;
        }
    }
    return last_match;
}

/* Whether the linker is left taking archives only, so that the driver's -lc finds libc.a. */
static bool ends_static(const Command *command)
{
    static const char *const on[] = {"-static", "--static", "-Bstatic", "-dn", NULL};
    static const char *const off[] = {"-Bdynamic", "-dy", "-call_shared", "--pop-state", NULL};
    return linker_gets(command, on) > linker_gets(command, off);
}

static bool links_libc(const Command *command)
{
    if (!command_find(command, "-nostdlib") && !command_find(command, "-nodefaultlibs") &&
        !command_find(command, "-nolibc"))
        return true;
    for (guint i = 0; i < command->arguments->len; i++)
        if (link_names_libc(command->arguments->pdata[i]))
            return true;
    return linker_gets(command, (const char *const[]){"-lc", NULL});
}

Runtime link_choose_runtime(const Command *command)
{
    static const char *const partial[] = {"-r", "-i", "-Ur", "--relocatable", "-relocatable", NULL};
    if (command_find(command, "-r") || linker_gets(command, partial))
        return RUNTIME_ABSENT;
    if (command_find(command, "-shared"))
        return links_libc(command) ? RUNTIME_SHARED : RUNTIME_SHARED_IF_NEEDED;
    if (!links_libc(command))
        return RUNTIME_IDLE;
    if (command_find(command, "-static") || command_find(command, "-static-pie") ||
        ends_static(command))
        return RUNTIME_STATIC;
    return RUNTIME_SHARED;
}

/* Never a bare file name, to which the user's last -x would apply. */
static void add_linker_word(GPtrArray *argv, const char *word)
{
    if (strchr(word, ','))
        words_add(argv, "-Xlinker", word, NULL);
    else
        g_ptr_array_add(argv, g_strconcat("-Wl,", word, NULL));
}

static void add_library(GPtrArray *argv, const char *relative_path)
{
    g_autofree char *path = layout_path(relative_path);
    add_linker_word(argv, path);
}

static void add_run_path(GPtrArray *argv, const char *folders)
{
    g_autofree char *word = g_strconcat("-rpath=", folders, NULL);
    add_linker_word(argv, word);
}

static void add_shared_runtime(const Command *command, bool only_if_needed, GPtrArray *argv)
{
    words_add(argv,
              only_if_needed ? "-Wl,--push-state,-Bdynamic,--as-needed"
                             : "-Wl,--push-state,-Bdynamic,--no-as-needed",
              NULL);
    add_library(argv, "lib/libinstr.so");
    words_add(argv, "-Wl,--pop-state", NULL);

    /* The linker reads LD_RUN_PATH only when it gets no -rpath, and we are about to give it one. */
    static const char *const run_path[] = {"-rpath",    "--rpath", "-rpath=*",
                                           "--rpath=*", "-R*",     NULL};
    const char *inherited = g_getenv("LD_RUN_PATH");
    if (inherited && *inherited && !linker_gets(command, run_path))
        add_run_path(argv, inherited);
    g_autofree char *folder = layout_path("lib/instr");
    add_run_path(argv, folder);
}

bool link_has_mpi(const Command *command)
{
    static const char *const compilers[] = {"mpi*", "h5pcc*", "h5pc++*", "oshcc", "oshc++", NULL};
    static const char *const libraries[] = {"mpi",   "mpi_*",    "mpich*", "mpicxx",
                                            "mpi++", ":libmpi*", NULL};
    static const char *const files[] = {"libmpi.*",   "libmpi_*",   "libmpich*",
                                        "*/libmpi.*", "*/libmpi_*", "*/libmpich*",
                                        "-lmpi",      "-lmpich",    NULL};
    for (guint i = 0; i < command->compiler->len; i++) {
        g_autofree char *name = g_path_get_basename(command->compiler->pdata[i]);
        if (matches_any(compilers, name))
            return true;
    }
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument->role == ROLE_INPUT
                ? argument->kind == INPUT_LINKED && strstr(argument->value, "libmpi") &&
                      !g_str_has_suffix(argument->value, ".o") &&
                      matches_any(files, argument->value)
                : g_str_equal(argument->name, "-l") && matches_any(libraries, argument->value))
            return true;
    }
    /* Cray's compilers are called cc and CC, and add their MPI by themselves. */
    return linker_gets(command, files) || g_getenv("CRAY_MPICH_DIR");
}

void link_add_mpi(const Command *command, Runtime runtime, GPtrArray *argv)
{
    if (runtime != RUNTIME_SHARED || !link_has_mpi(command))
        return;
    words_add(argv, "-Wl,--push-state,-Bdynamic,--no-as-needed", NULL);
    add_library(argv, "libexec/instr/libinstr-mpi-stub.so");
    words_add(argv, "-Wl,--pop-state", NULL);
}

static bool may_load_library(const Command *command)
{
    bool names_library = command_find(command, "-l");
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        names_library |= argument->role == ROLE_INPUT && strstr(argument->value, ".so");
    }
    return names_library && links_libc(command) && !command_find(command, "-static");
}

void link_add_runtime(const Command *command, Runtime runtime, GPtrArray *argv)
{
    switch (runtime) {
    case RUNTIME_ABSENT:
        break;
    case RUNTIME_SHARED:
    case RUNTIME_SHARED_IF_NEEDED:
        add_shared_runtime(command, runtime == RUNTIME_SHARED_IF_NEEDED, argv);
        break;
    case RUNTIME_STATIC:
        /* Members of libc refer to the wrapped names after the linker has left our archive. */
#define WRAP(name) ",--wrap=" #name
        words_add(argv, "-Wl,-u,__instr_enter" INSTR_INTERPOSED(WRAP), NULL);
#define KEEP(name) ",-u," #name
        words_add(argv, "-Wl,-u,__instr_exit" INSTR_WATCHED(KEEP) INSTR_WATCHED(WRAP), NULL);
        /* Sampling unwinds by this index, which gcc leaves out of a static program. */
        words_add(argv, "-Wl,--eh-frame-hdr", NULL);
        add_library(argv, "lib/libinstr.a");
        break;
    case RUNTIME_IDLE:
        /* The idle probe then also takes the real one's place in an instrumented shared library. */
        if (may_load_library(command))
            words_add(argv,
                      "-Wl,-u,__instr_enter,--export-dynamic-symbol=__instr_enter,--export-dynamic-"
                      "symbol=__instr_enter_instance",
                      NULL);
        add_library(argv, "lib/libinstr-none.a");
        break;
    }
}
