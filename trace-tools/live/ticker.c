#include "ticker.h"

#include "instr_control.h"
#include "reader/trace.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_NS = 1000,
    SPINS_PER_LOOK = 4,    /* at the clock */
    TICKS_PER_LOOK = 4096, /* at whether the program is still there */
};

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void tick(volatile struct instr_ticker *ticker, uint64_t last[2])
{
    uint64_t now[2];
    /* The core may share its units with the program's. */
    while ((now[1] = monotonic_ns()) - last[1] < TICK_NS)
        for (int i = 0; i < SPINS_PER_LOOK; i++)
            instr_relax();
    now[0] = instr_cycle_counter();
    for (int clock = 0; clock < 2 && now[1] - last[1] > INSTR_STALL_NS; clock++) {
        ticker->stall_began[clock] = last[clock];
        ticker->stall_ended[clock] = now[clock];
    }
    for (int clock = 0; clock < 2; clock++)
        ticker->now[clock] = last[clock] = now[clock];
}

/* It keeps no descriptor of the program's, or a pipe would not end with that. */
G_GNUC_NORETURN static void keep_time(struct instr_ticker *ticker, int page, int program)
{
    setsid();
    prctl(PR_SET_NAME, "instr-ticker");
    program = fcntl(program, F_DUPFD, 2);
    dup2(page, STDIN_FILENO);
    dup2(program, STDOUT_FILENO);
    closefrom(STDERR_FILENO);
    uint64_t last[2] = {instr_cycle_counter(), monotonic_ns()};
    do
        for (int i = 0; i < TICKS_PER_LOOK; i++)
            tick(ticker, last);
    while (poll(&(struct pollfd){STDOUT_FILENO, POLLIN, 0}, 1, 0) <= 0);
    _exit(0);
}

bool ticker_start(GError **error)
{
    int page = memfd_create("instr-ticker", MFD_CLOEXEC);
    int program = (int)syscall(SYS_pidfd_open, getpid(), 0);
    const int access = PROT_READ | PROT_WRITE;
    struct instr_ticker *ticker = page >= 0 && program >= 0 && !ftruncate(page, sizeof *ticker)
                                      ? mmap(NULL, sizeof *ticker, access, MAP_SHARED, page, 0)
                                      : MAP_FAILED;
    pid_t between = ticker == MAP_FAILED ? -1 : fork();
    if (between == 0) {
        pid_t pid = fork();
        if (pid == 0)
            keep_time(ticker, page, program);
        ticker->pid = pid;
        _exit(0);
    }
    if (between > 0)
        waitpid(between, NULL, 0);
    if (between < 0 || ticker->pid <= 0) {
        g_set_error(error, TRACE_ERROR, 0, "cannot start the ticker: %s", g_strerror(errno));
        return false;
    }
    memcpy(ticker->magic, INSTR_MAGIC, sizeof ticker->magic);
    for (int tries = 0; tries < 10000 && !__atomic_load_n(&ticker->now[1], __ATOMIC_RELAXED);
         tries++)
        g_usleep(100);
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", ticker->pid, STDIN_FILENO);
    return g_setenv(INSTR_TICKER_VARIABLE, path, true);
}
