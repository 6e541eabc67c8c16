#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <sys/wait.h>

enum { NOBODY = 65534 };

static void in_child(void) { repeat_work(30000); }
static void reap(void) { while (wait(NULL) > 0) {} }
SCENARIO(child) { in_child(); }

SCENARIO(forks) { repeat_work(10); if (!fork()) { in_child(); if (!fork()) in_child(); reap(); return; } reap(); work(); }
SCENARIO(fork_without_handlers)
{
    repeat_work(10);
    if (!_Fork()) { in_child(); return; }
    if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) { in_child(); return; }
    repeat_work(30000);
    reap();
}
SCENARIO(many_forks) { for (int i = atoi(arguments[2]); i--;) if (!fork()) { work(); _exit(0); } reap(); }
SCENARIO(forks_at_descriptor_limit)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024});
    while (open("/dev/null", O_RDONLY) >= 0) {}
    if (!fork()) { in_child(); _exit(0); }
    reap();
}
SCENARIO(forks_in_jail) { mkdir("jail", 0755); if (!chroot("jail") && !fork()) { in_child(); _exit(0); } reap(); }

/* The child goes on in the probe that the signal has interrupted. */
static volatile int forked, is_child, failed;
static void fork_here(int number)
{
    int status;
    pid_t pid = number && forked % 2 ? fork() : _Fork();
    if (!pid) { is_child = 1; return; }
    waitpid(pid, &status, 0);
    failed += status != 0;
    if (++forked < 300) ualarm(100, 0);
}
SCENARIO(forks_in_handler)
{
    signal(SIGALRM, fork_here);
    ualarm(100, 0);
    while (forked < 300) { work(); if (is_child) _exit(0); }
    printf("%d\n", failed);
}

static ucontext_t home, away;
static void fiber(void) { swapcontext(&away, &home); work(); }
SCENARIO(forks_with_waiting_fiber)
{
    static char stack[1 << 16];
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, fiber, 0);
    swapcontext(&home, &away);
    if (!fork()) { if (!fork()) swapcontext(&home, &away); reap(); _exit(0); }
    reap();
}
SCENARIO(becomes_daemon) { if (!daemon(1, 1)) in_child(); }
SCENARIO(silent_child) { if (!fork()) _exit(0); reap(); }

static void *keep_busy(void *unused) { for (;;) { repeat_work(3000); usleep(50); } return unused; }
SCENARIO(fork_beside_threads)
{
    pthread_t t;
    pthread_create(&t, NULL, keep_busy, NULL);
    for (int i = 0; i < 30; i++) if (!fork()) { in_child(); _exit(0); }
    reap();
}

static void exec_child(void) { execl(arguments[0], arguments[0], "child", (char *)0); _exit(1); }
static void after(void) {}
SCENARIO(vforks) { if (!vfork()) exec_child(); reap(); after(); }
SCENARIO(execs) { exec_child(); }
SCENARIO(spawns) { pid_t pid; posix_spawn(&pid, arguments[0], NULL, NULL, (char *[]){"x", "child", NULL}, environ); reap(); }
SCENARIO(shells) { char line[4096]; snprintf(line, sizeof line, "cd / && %s child", arguments[0]); sink = system(line); }

static char *bare[] = {"A=1", NULL};
SCENARIO(execs_bare) { if (!chdir("/")) execle(arguments[2], "x", "child", (char *)0, bare); }
SCENARIO(spawns_bare) { pid_t pid; posix_spawnp(&pid, arguments[2], NULL, NULL, (char *[]){"x", "child", NULL}, bare); reap(); }
SCENARIO(execs_env) { execle("/usr/bin/env", "env", (char *)0, bare); }
SCENARIO(other_dir) { setenv("INSTR_DIR", "elsewhere", 1); exec_child(); }

static void close_all(void) { for (int fd = 3; fd < 2048; fd++) close(fd); closefrom(3); close_range(3, ~0U, 0); }
static void serve(void) { repeat_work(200000); }
static void *serving(void *unused) { serve(); return unused; }
SCENARIO(daemonize)
{
    int done[2];
    char byte;
    if (pipe(done)) exit(1);
    if (fork()) { close(done[1]); sink = read(done[0], &byte, 1); return; }
    setsid();
    if (fork()) _exit(0);
    dup2(done[1], 0);
    if (chdir("/") || setgid(NOBODY) || setuid(NOBODY)) _exit(1);
    close_all();
    pthread_t t;
    pthread_create(&t, NULL, serving, NULL);
    pthread_join(t, NULL);
    serve();
    for (int i = atoi(arguments[2]); i--;) if (!fork()) { in_child(); _exit(0); }
    reap();
}

SCENARIO(execs_as_nobody) { if (!setuid(NOBODY)) { spawns(); vforks(); sink = system("true"); } }

static void use_plugin(void)
{
    void *plugin = dlopen(arguments[2], RTLD_NOW);
    if (!plugin) { puts(dlerror()); exit(1); }
    ((void (*)(void))dlsym(plugin, "plugin_run"))();
    dlclose(plugin);
}
SCENARIO(plugins)
{
    struct sigaction interrupt;
    for (int i = 0; i < 3; i++) use_plugin();
    if (!fork()) { use_plugin(); _exit(0); }
    reap();
    sigaction(SIGINT, NULL, &interrupt);
    printf("%d\n", interrupt.sa_handler == SIG_DFL);
}
SCENARIO(crash_after_plugin) { use_plugin(); *(volatile int *)0 = 1; }
