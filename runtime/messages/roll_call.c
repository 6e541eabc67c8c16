#include "roll_call.h"

#include "run.h"
#include "sys.h"

#include <sys/stat.h>
#include <unistd.h>

static char open_path[PATH_MAX], full_path[PATH_MAX];

static void name_file(char *path, const char *name)
{
    struct text text = text_in(path, PATH_MAX);
    text_add(&text, run.folder);
    text_add(&text, name);
}

void roll_answer(void)
{
    if (!run.job.key)
        return;
    name_file(open_path, "/.roll");
    name_file(full_path, "/.full");
    int fd = sys_open(open_path, O_WRONLY | O_CREAT | O_APPEND);
    if (fd < 0)
        return;
    uint64_t mask = signals_block();
    sys_write_all(fd, "+", 1, -1);
    signals_restore(mask);
    sys(SYS_close, fd);
}

bool roll_is_full(uint32_t ranks)
{
    if (!run.job.key)
        return false;
    /* Opening makes a network file system ask its server for the size. */
    struct stat status = {0};
    int fd = sys_open(open_path, O_RDONLY);
    if (fd >= 0) {
        sys(SYS_fstat, fd, &status);
        sys(SYS_close, fd);
    }
    if (status.st_size != ranks || sys(SYS_renameat, AT_FDCWD, open_path, AT_FDCWD, full_path) < 0)
        sys(SYS_unlinkat, AT_FDCWD, open_path, 0);
    return sys(SYS_faccessat, AT_FDCWD, full_path, F_OK) == 0;
}

void roll_remove(void)
{
    sys(SYS_unlinkat, AT_FDCWD, full_path, 0);
}
