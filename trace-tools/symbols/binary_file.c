#include "binary_file.h"

#include "instr_sample_notes.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* The descriptor stays open, since libdw finds related files by it. NULL with errno. */
static Elf *open_elf(const char *path, struct stat *status, int *fd)
{
    if (stat(path, status) != 0)
        return NULL;
    errno = ENOEXEC;
    if (!S_ISREG(status->st_mode) || (*fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
        return NULL;
    Elf *elf = elf_begin(*fd, ELF_C_READ_MMAP, NULL);
    if (!elf)
        close(*fd);
    return elf;
}

static Elf *keep_if(bool is_right, Elf *elf, int fd)
{
    if (is_right)
        return elf;
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return NULL;
}

/* The kernel's own library has no file. Under the same kernel, ours is the same. */
static Elf *open_vdso(void)
{
    const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    return elf_memory(g_memdup2(header, size), size);
}

static bool has_build_id(const struct binary_identity *identity)
{
    return strlen(identity->build_id) > 2;
}

static bool build_id_matches(Elf *elf, const struct binary_identity *identity)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    g_autoptr(GString) digits = g_string_new(size > 0 ? "" : "-");
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(digits, "%02x", ((const uint8_t *)bytes)[i]);
    return g_str_equal(digits->str, identity->build_id);
}

Elf *binary_file_open(const struct binary_identity *identity, const char **reason)
{
    elf_version(EV_CURRENT);
    struct stat status = {0};
    int fd = -1;
    Elf *elf = g_str_equal(identity->path, INSTR_VDSO_PATH)
                   ? open_vdso()
                   : open_elf(identity->path, &status, &fd);
    *reason = elf ? "it has changed since it was sampled" : g_strerror(errno);
    uint64_t modified_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    bool is_untouched =
        (uint64_t)status.st_size == identity->size && modified_ns == identity->modified_ns;
    return elf ? keep_if(build_id_matches(elf, identity) &&
                             (has_build_id(identity) || is_untouched),
                         elf, fd)
               : NULL;
}

static bool checksum_matches(Elf *elf, GElf_Word checksum)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

Elf *binary_file_open_debug(const struct binary_identity *identity, Elf *binary)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *own_folders = g_getenv("INSTR_DEBUG_PATH"), *id = identity->build_id;
    g_autofree char *list = g_strconcat(SYSTEM_DEBUG_FOLDER ":", own_folders, NULL);
    g_auto(GStrv) folders = g_strsplit(list, ":", -1);
    for (char **folder = folders; *folder && has_build_id(identity); folder++)
        g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", *folder, id, id + 2));

    GElf_Word checksum = 0;
    const char *link = binary ? dwelf_elf_gnu_debuglink(binary, &checksum) : NULL;
    if (link) {
        g_autofree char *home = g_path_get_dirname(identity->path);
        g_ptr_array_add(paths, g_build_filename(home, link, NULL));
        g_ptr_array_add(paths, g_build_filename(home, ".debug", link, NULL));
        g_ptr_array_add(paths, g_build_filename(SYSTEM_DEBUG_FOLDER, home, link, NULL));
    }

    Elf *elf = NULL;
    for (guint i = 0; i < paths->len && !elf; i++) {
        struct stat status;
        int fd = -1;
        elf = open_elf(paths->pdata[i], &status, &fd);
        if (elf)
            elf = keep_if(has_build_id(identity) ? build_id_matches(elf, identity)
                                                 : checksum_matches(elf, checksum),
                          elf, fd);
    }
    return elf;
}
