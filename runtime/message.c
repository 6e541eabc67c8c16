#include "message.h"

#include "memory.h"
#include "sys.h"
#include "text.h"

#include <limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

static struct stat original;

void message_start(void)
{
    sys(SYS_fstat, STDERR_FILENO, &original);
}

bool message_goes_to_terminal(void)
{
    struct termios settings;
    return sys(SYS_ioctl, STDERR_FILENO, TCGETS, &settings) == 0;
}

static bool stream_is_original(void)
{
    struct stat now = {0};
    return sys(SYS_fstat, STDERR_FILENO, &now) == 0 && now.st_dev == original.st_dev &&
           now.st_ino == original.st_ino;
}

void message_parts(const char *const *parts)
{
    /* Not on the stack, which may be a small one. */
    char *line = stream_is_original() ? memory_map(PIPE_BUF) : NULL;
    if (!line)
        return;
    struct text text = text_in(line, PIPE_BUF);
    text_add(&text, "instr: ");
    for (; *parts; parts++)
        for (const char *next = *parts; *next; next++)
            text_add_char(&text, (unsigned char)*next < ' ' || *next == 0x7F ? '?' : *next);
    line[text.length] = '\n';

    uint64_t mask = signals_block();
    sys_write_all(STDERR_FILENO, line, text.length + 1, -1);
    signals_restore(mask);
    sys(SYS_munmap, line, PIPE_BUF);
}
