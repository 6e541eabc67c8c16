#include "wrapper/target.h"

#include "wrapper/layout.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The build says what the runtime is for: how its target triples start. */
#define PROCESSOR_MACRO "__" PROCESSOR_NAME "__"

static const char *const foreign_flags[] = {"-m16", "-m31", "-m32", "-mx32", "-mabi=ilp32", NULL};
static const char *const foreign_libcs[] = {"*musl*", "*android*", "*uclibc*", "*gnux32*", NULL};
static const char *const foreign_compilers[] = {"*-none-*", "*-elf-*", "*mingw*", "*-apple-*",
                                                "avr-*",    "emcc",    "em++",    NULL};

static bool triple_is_ours(const char *triple)
{
    return g_str_has_prefix(triple, PROCESSOR_NAME) && strstr(triple, "linux") &&
           !matches_any(foreign_libcs, triple);
}

static bool compiler_is_ours(const Command *command)
{
    g_autofree char *name =
        g_path_get_basename(command->compiler->pdata[command->compiler->len - 1]);
    if (strstr(name, "-linux-"))
        return triple_is_ours(name);
    return !matches_any(foreign_libcs, name) && !matches_any(foreign_compilers, name);
}

/* The fields that we compare lie at the same offsets in 32-bit and 64-bit files. */
static bool read_elf_header(const char *path, Elf32_Ehdr *header)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool whole = pread(file, header, sizeof *header, 0) == sizeof *header;
    close(file);
    return whole && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

static bool object_is_ours(const char *path)
{
    Elf32_Ehdr theirs, ours;
    g_autofree char *runtime = layout_path("lib/libinstr.so");
    if (!read_elf_header(path, &theirs) || !read_elf_header(runtime, &ours))
        return true;
    return theirs.e_machine == ours.e_machine && theirs.e_ident[EI_CLASS] == ours.e_ident[EI_CLASS];
}

bool target_of_command_is_ours(const Command *command)
{
    const Argument *triple = command_find(command, "--target");
    const char *first_object = NULL;
    bool has_foreign_flag = false;
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument->role == ROLE_COMMON && g_strv_contains(foreign_flags, argument->name))
            has_foreign_flag = true;
        else if (g_str_equal(argument->name, "-m64"))
            has_foreign_flag = false;
        else if (!first_object && argument->role == ROLE_INPUT && !argument_is_compiled(argument))
            first_object = argument->value;
    }
    return !has_foreign_flag &&
           (triple ? triple_is_ours(triple->value) : compiler_is_ours(command)) &&
           (!first_object || object_is_ours(first_object));
}

bool target_of_dialect_is_ours(const Dialect *dialect)
{
    return dialect_defines(dialect, PROCESSOR_MACRO) && dialect_defines(dialect, "__linux__") &&
           !dialect_defines(dialect, "__ANDROID__") &&
           dialect_number(dialect, "__SIZEOF_POINTER__") == sizeof(void *);
}
