#include "wrapper/process.h"

#include "wrapper/message.h"
#include "wrapper/response_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 127,
    STATUS_SIGNALLED = 128,
    /* The least that Linux allows for arguments and environment together is twice this. */
    LONGEST_DIRECT_BYTES = 64 * 1024,
};

static volatile sig_atomic_t interruption, foreground_pid, background_pid;

static void pass_signal_on(int number)
{
    int saved_errno = errno;
    interruption = number;
    if (foreground_pid)
        kill(foreground_pid, number);
    if (background_pid)
        kill(background_pid, number);
    errno = saved_errno;
}

void process_catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction old, ours = {.sa_handler = pass_signal_on};
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal[i], &ours, NULL);
    }
    signal(SIGCHLD, SIG_DFL); /* if ignored, there would be no status to wait for */
}

int process_interruption(void)
{
    return interruption;
}

void process_die_if_interrupted(void)
{
    if (interruption) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
}

void invocation_clear(Invocation *invocation)
{
    g_clear_pointer(&invocation->argv, g_ptr_array_unref);
}

/* A long command goes through a response file that has no name, and so needs no clean-up. */
static GPtrArray *make_argv(const Invocation *invocation, int *response_file)
{
    const GPtrArray *words = invocation->argv;
    size_t bytes = 0;
    for (guint i = 0; i < words->len; i++)
        bytes += strlen(words->pdata[i]) + 1;

    bool is_indirect = false;
    *response_file = -1;
    if (bytes > LONGEST_DIRECT_BYTES && invocation->program_words < words->len) {
        g_autofree char *text = response_file_format(words, invocation->program_words);
        *response_file = memfd_create("arguments", 0);
        is_indirect = pwrite(*response_file, text, strlen(text), 0) == (ssize_t)strlen(text);
    }
    GPtrArray *argv = words_new();
    for (guint i = 0; i < (is_indirect ? invocation->program_words : words->len); i++)
        words_add(argv, words->pdata[i], NULL);
    if (is_indirect)
        g_ptr_array_add(argv, g_strdup_printf("@/proc/self/fd/%d", *response_file));
    g_ptr_array_add(argv, NULL);
    return argv;
}

static int cannot_run(const char *program, int cause)
{
    report_error("cannot run '%s': %s", program, g_strerror(cause));
    return STATUS_CANNOT_RUN;
}

static int decode_status(int raw)
{
    return WIFSIGNALED(raw) ? STATUS_SIGNALLED + WTERMSIG(raw) : WEXITSTATUS(raw);
}

static int wait_for(pid_t pid)
{
    int raw;
    while (waitpid(pid, &raw, 0) < 0)
        if (errno != EINTR)
            return STATUS_CANNOT_RUN;
    return decode_status(raw);
}

/* Covers a signal that arrived while the child was being started. */
static void adopt(volatile sig_atomic_t *slot, pid_t pid)
{
    *slot = pid;
    if (interruption)
        kill(pid, interruption);
}

int process_run(const Invocation *invocation, Streams streams)
{
    if (interruption)
        return STATUS_SIGNALLED + interruption;

    const char *paths[] = {streams.in, streams.out, streams.err};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; stream++)
        if (paths[stream])
            posix_spawn_file_actions_addopen(&actions, stream, paths[stream],
                                             stream ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY,
                                             0600);
    int response_file;
    g_autoptr(GPtrArray) argv = make_argv(invocation, &response_file);
    g_auto(GStrv) environment = g_get_environ();
    if (!invocation->writes_dependencies) {
        environment = g_environ_unsetenv(environment, "DEPENDENCIES_OUTPUT");
        environment = g_environ_unsetenv(environment, "SUNPRO_DEPENDENCIES");
    }
    pid_t pid;
    int cause =
        posix_spawnp(&pid, argv->pdata[0], &actions, NULL, (char **)argv->pdata, environment);
    posix_spawn_file_actions_destroy(&actions);
    if (response_file >= 0)
        close(response_file);
    if (cause)
        return streams.err ? STATUS_CANNOT_RUN : cannot_run(argv->pdata[0], cause);

    adopt(&foreground_pid, pid);
    int status = wait_for(pid);
    foreground_pid = 0;
    return status;
}

int process_become(const Invocation *invocation)
{
    int response_file;
    g_autoptr(GPtrArray) argv = make_argv(invocation, &response_file);
    fflush(stdout);
    execvp(argv->pdata[0], (char **)argv->pdata);
    return cannot_run(argv->pdata[0], errno);
}

Background background_start(int (*function)(void *), void *data)
{
    pid_t pid = fork();
    if (pid == 0)
        _exit(function(data));
    if (pid < 0)
        return (Background){.status = function(data)};
    adopt(&background_pid, pid);
    return (Background){.pid = pid};
}

static void background_end(Background *background, int status)
{
    background_pid = 0;
    *background = (Background){.status = status};
}

int background_wait(Background *background)
{
    if (background->pid)
        background_end(background, wait_for(background->pid));
    return background->status;
}

bool background_has_failed(Background *background)
{
    int raw;
    if (background->pid && waitpid(background->pid, &raw, WNOHANG) > 0)
        background_end(background, decode_status(raw));
    return background->status != 0;
}
