#include "preload.h"

#include "reader/trace.h"

#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

/* The loader has no interpreter either, but runs what it is given with preloading. */
static bool is_loader(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_pattern_match_simple("ld*.so*", name);
}

static bool changes_user(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                        (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

/* Why the program cannot be sampled, or NULL. A script's interpreter is trusted to be dynamic. */
static const char *obstacle(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, true, NULL);
    char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    size_t size = bytes ? g_mapped_file_get_length(file) : 0;
    if (size < EI_NIDENT || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (changes_user(path))
        return "it is set-user-ID or set-group-ID";
    if (bytes[EI_CLASS] != ELFCLASS64)
        return "it is not a 64-bit program";
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    bool is_dynamic = has_interpreter(elf) || is_loader(path);
    elf_end(elf);
    /* The runtime holds the setting's name, which stripping leaves. */
    if (is_dynamic || memmem(bytes, size, "INSTR_SAMPLE", sizeof "INSTR_SAMPLE"))
        return NULL;
    return "it is linked statically; link it with cc-instr, or without -static";
}

static void add_to_list(const char *variable, const char *item)
{
    const char *list = g_getenv(variable);
    g_autofree char *longer = g_strconcat(list ?: "", list && *list ? ":" : "", item, NULL);
    if (!list || !strstr(list, item))
        g_setenv(variable, longer, true);
}

bool preload_for_sampling(const char *program, GError **error)
{
    if (!g_ascii_strtoull(g_getenv("INSTR_SAMPLE") ?: "", NULL, 10))
        return true;
    g_autofree char *path = g_find_program_in_path(program);
    const char *reason = path ? obstacle(path) : NULL;
    if (reason) {
        g_set_error(error, TRACE_ERROR, 0, "cannot sample %s: %s", program, reason);
        return false;
    }
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    g_autofree char *runtime = g_canonicalize_filename("../../lib/libinstr.so.0", self);
    if (access(runtime, R_OK) != 0) {
        g_set_error(error, TRACE_ERROR, 0, "cannot sample %s: %s is missing", program, runtime);
        return false;
    }
    /* LD_PRELOAD is split at blanks too, and the search path is not. */
    if (strchr(runtime, ' ')) {
        g_autofree char *folder = g_path_get_dirname(runtime);
        add_to_list("LD_LIBRARY_PATH", folder);
    }
    add_to_list("LD_PRELOAD", strchr(runtime, ' ') ? strrchr(runtime, '/') + 1 : runtime);
    /* AddressSanitizer works behind us, but by default refuses to. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}
