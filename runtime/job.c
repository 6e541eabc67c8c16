#include "job.h"

#include "clock.h"
#include "instr_checksum.h"
#include "instr_message_notes.h"
#include "settings.h"
#include "sys.h"
#include "text.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Where a job's key comes from, besides its variables. */
enum source {
    VARIABLES,
    HYDRA,  /* which has none; but its proxy on each host is told where mpiexec listens */
    PARENT, /* the process that has started the rank */
};

/* Launchers nest, so those that start others come last. */
static const struct launcher {
    enum source source;
    const char *rank;
    const char *sizes[2];
    const char *required;
    const char *names[4];
} launchers[] = {
    {VARIABLES,
     "OMPI_COMM_WORLD_RANK",
     {"OMPI_COMM_WORLD_SIZE"},
     NULL,
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {HYDRA, "PMI_RANK", {"PMI_SIZE"}, NULL, {0}},
    {VARIABLES,
     "RANK",
     {"WORLD_SIZE"},
     "TORCHELASTIC_RUN_ID",
     {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR", "MASTER_PORT"}},
    {VARIABLES, "PALS_RANKID", {"PMI_SIZE"}, NULL, {"PALS_APID"}},
    {VARIABLES, "FLUX_TASK_RANK", {"FLUX_JOB_SIZE"}, NULL, {"FLUX_JOB_ID", "SLURM_JOB_ID"}},
    /* A batch script has a rank too, but is no step. */
    {VARIABLES,
     "SLURM_PROCID",
     {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
     "SLURM_STEP_ID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_CLUSTER_NAME"}},
    {VARIABLES,
     "SLURM_PROCID",
     {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
     "SLURM_STEPID",
     {"SLURM_JOBID", "SLURM_STEPID"}},
    {VARIABLES, "PMIX_RANK", {0}, "PMIX_NAMESPACE", {"PMIX_NAMESPACE"}},
    {PARENT, "PMI_RANK", {"PMI_SIZE"}, NULL, {0}},
};

enum {
    MOST_ANCESTORS = 64
};

static const struct launcher *launcher;

struct process {
    int pid, parent;
    uint64_t start_ticks; /* since boot */
};

static const char *proc_path(int pid, const char *name)
{
    static char path[64];
    struct text text = TEXT_IN(path);
    text_add(&text, "/proc/");
    text_add_number(&text, (uint64_t)pid, 1);
    text_add(&text, name);
    return path;
}

static struct process process_of(int pid)
{
    enum {
        PARENT_FIELD = 4,
        START_FIELD = 22,
    };
    char line[512];
    sys_read_text(proc_path(pid, "/stat"), line, sizeof line);
    const char *next = line;
    for (const char *at = line; *at; at++)
        if (*at == ')') /* the end of the second field, which may hold anything */
            next = at;
    uint64_t parent = 0, start_ticks = 0;
    for (int field = 2; *next;) {
        if (*next++ != ' ')
            continue;
        if (++field == PARENT_FIELD || field == START_FIELD)
            text_read_number(&next, field == PARENT_FIELD ? &parent : &start_ticks);
    }
    return (struct process){pid, (int)parent, start_ticks};
}

/* What follows `prefix` in the first of a file's strings that starts with it, or NULL. */
static const char *find_string(int pid, const char *file, const char *prefix)
{
    static char strings[256 << 10];
    int fd = sys_open(proc_path(pid, file), O_RDONLY);
    if (fd < 0)
        return NULL;
    long size = sys(SYS_read, fd, strings, sizeof strings - 2);
    sys(SYS_close, fd);
    if (size < 0)
        return NULL;
    strings[size] = strings[size + 1] = '\0';
    for (const char *next = strings; next < strings + size; next += strlen(next) + 1)
        if (text_starts_with(next, prefix))
            return next + strlen(prefix);
    return NULL;
}

static bool has_our_rank(int pid)
{
    char prefix[32];
    struct text text = TEXT_IN(prefix);
    text_add(&text, launcher->rank);
    text_add_char(&text, '=');
    const char *theirs = find_string(pid, "/environ", prefix);
    const char *ours = environment_value(environ, launcher->rank);
    return theirs && ours && strcmp(theirs, ours) == 0;
}

static const char *hydra_option(int pid, const char *option)
{
    const char *rest = find_string(pid, "/cmdline", option);
    return rest && !*rest ? rest + 1 : NULL;
}

static bool is_hydra(int pid)
{
    return hydra_option(pid, "--control-port");
}

/* The process that the launcher has started: this one, or a script that leads to it. */
static struct process first_of_rank(void)
{
    struct process process = process_of((int)sys(SYS_getpid));
    for (int i = 0; i < MOST_ANCESTORS && has_our_rank(process.parent) && !is_hydra(process.parent);
         i++)
        process = process_of(process.parent);
    return process;
}

static void add_to_key(uint64_t *key, const void *bytes, size_t size)
{
    *key = (*key ^ *key >> 29) * UINT64_C(0x9E3779B97F4A7C15) + instr_checksum(bytes, size);
}

static bool add_text_to_key(uint64_t *key, const char *text)
{
    add_to_key(key, text ? text : "", text ? strlen(text) : 0);
    return text;
}

static bool read_variable(const char *name, uint32_t *value)
{
    const char *text = name ? environment_value(environ, name) : NULL;
    uint64_t number;
    if (!text || !text_read_number(&text, &number) || *text || number > INT32_MAX)
        return false;
    *value = (uint32_t)number;
    return true;
}

static bool find_key(struct job *job)
{
    for (size_t i = 0; i < COUNT_OF(launcher->names) && launcher->names[i]; i++)
        add_text_to_key(&job->key, environment_value(environ, launcher->names[i]));
    if (launcher->source == VARIABLES)
        return true;
    struct process starter = process_of(first_of_rank().parent);
    uint32_t local_ranks = job->ranks;
    if (launcher->source == HYDRA) {
        if (!add_text_to_key(&job->key, hydra_option(starter.pid, "--control-port")))
            return false;
        add_text_to_key(&job->key, hydra_option(starter.pid, "--pgid"));
        read_variable("MPI_LOCALNRANKS", &local_ranks);
    }
    if (local_ranks == job->ranks)
        add_to_key(&job->key, &starter, sizeof starter);
    job->is_guess = launcher->source == PARENT;
    return true;
}

/* Slurm gives the shell of an allocation a step number that is beyond any int. */
static bool applies(struct job *job)
{
    uint32_t step;
    if (!read_variable(launcher->rank, &job->rank) ||
        (launcher->required && !environment_value(environ, launcher->required)) ||
        (text_starts_with(launcher->rank, "SLURM") && !read_variable(launcher->required, &step)))
        return false;
    if (!read_variable(launcher->sizes[0], &job->ranks))
        read_variable(launcher->sizes[1], &job->ranks);
    job->key = job->ranks;
    return job->rank < instr_rank_stride(job->ranks) && find_key(job);
}

struct job job_find(void)
{
    for (launcher = launchers; launcher < launchers + COUNT_OF(launchers); launcher++) {
        struct job job = {0};
        if (!applies(&job))
            continue;
        job.key = (job.key ^ job.key >> 32) >> 2 | 1;
        return job.ranks == 1 ? (struct job){0} : job;
    }
    launcher = NULL;
    return (struct job){0};
}

uint64_t job_start_wall_ns(void)
{
    struct timespec up = {0};
    uint64_t start_ns = first_of_rank().start_ticks * (1000000000 / getauxval(AT_CLKTCK));
    uint64_t wall_ns = clock_ns(CLOCK_REALTIME);
    sys(SYS_clock_gettime, CLOCK_BOOTTIME, &up);
    uint64_t age_ns = (uint64_t)up.tv_sec * 1000000000 + (uint64_t)up.tv_nsec - start_ns;
    return wall_ns > age_ns ? wall_ns - age_ns : 0;
}

bool job_shows_on_terminal(void)
{
    if (!launcher)
        return false;
    int pid = first_of_rank().parent;
    if (launcher->source == HYDRA)
        pid = process_of(pid).parent;
    char target[16] = "";
    sys(SYS_readlinkat, AT_FDCWD, proc_path(pid, "/fd/2"), target, sizeof target - 1);
    if (!text_starts_with(target, "/dev/pts/") && !text_starts_with(target, "/dev/tty"))
        return false;
    sys(SYS_readlinkat, AT_FDCWD, "/proc/self/fd/2", target, sizeof target - 1);
    return text_starts_with(target, "pipe:");
}
