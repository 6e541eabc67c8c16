#include "run.h"

#include "clock.h"
#include "instr_format.h"
#include "instr_settings.h"
#include "interpose.h"
#include "memory.h"
#include "message.h"
#include "settings.h"
#include "sys.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
    NODE_DIGITS = 10, /* fixed, so that the number can change in place */
    LONGEST_PROGRAM_NAME = 100,
    JOB_FIELDS = 3,
};

struct run run = {.last_node = INSTR_NO_NODE};
/* INSTR_RUN=<last node>:<id>:<checksum of INSTR_DIR>:[<job's key>:<rank>:<ranks>:]<folder> */
static char entry[PATH_MAX + 128];

static uint64_t dir_checksum; /* of the INSTR_DIR that the run began with */

static uint32_t checksum_of(const char *dir)
{
    return dir ? instr_checksum(dir, strlen(dir)) : 0;
}

/* A traced program that gives its child another INSTR_DIR wants the trace there. */
static bool allows_joining(const char *dir)
{
    return !dir || !*dir || checksum_of(dir) == dir_checksum;
}

static bool read_field(const char **value, uint64_t *number)
{
    return text_read_number(value, number) && *(*value)++ == ':';
}

static bool join(const char *value)
{
    uint64_t last_node, key = 0, rank = 0, ranks = 0;
    if (!read_field(&value, &last_node) || !read_field(&value, &run.id) ||
        !read_field(&value, &dir_checksum) ||
        (*value != '/' &&
         !(read_field(&value, &key) && read_field(&value, &rank) && read_field(&value, &ranks))) ||
        *value != '/') {
        message("ignoring " RUN_VARIABLE ": only a traced program can set it, for its children");
        return false;
    }
    /* A job is a run of its own, also if a traced program has launched it. */
    bool is_new_job = run.job.key && run.job.key != key && !(key && run.job.is_guess);
    if (is_new_job || !allows_joining(settings.dir))
        return false;
    run.job = (struct job){.key = key, .rank = (uint32_t)rank, .ranks = (uint32_t)ranks};
    run.last_node = (uint32_t)last_node;
    struct text folder = TEXT_IN(run.folder);
    text_add(&folder, value);
    return true;
}

static bool is_leap(unsigned year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* In UTC, because localtime allocates and would fix the time zone before the program sets it. */
static void add_date(struct text *text, uint64_t seconds)
{
    unsigned month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    unsigned year = 1970, month = 0, days = (unsigned)(seconds / 86400);
    for (; days >= 365U + is_leap(year); year++)
        days -= 365U + is_leap(year);
    month_days[1] += is_leap(year);
    for (; month < 11 && days >= month_days[month]; month++)
        days -= month_days[month];
    text_add_number(text, year * 10000 + (month + 1) * 100 + days + 1, 8);
    text_add_char(text, '-');
    text_add_number(text, seconds / 3600 % 24 * 10000 + seconds / 60 % 60 * 100 + seconds % 60, 6);
}

static void add_program_name(struct text *text, const char *program)
{
    const char *name = program;
    for (const char *next = program; *next; next++)
        if (*next == '/')
            name = next + 1;
    while (*name == '.' || *name == '-')
        name++;
    if (!*name)
        name = "program";
    for (size_t i = 0; name[i] && i < LONGEST_PROGRAM_NAME; i++)
        text_add_char(text, (unsigned char)name[i] <= ' ' ? '_' : name[i]);
}

/* Returns the text of run.folder, for the run's name to be added. */
static struct text start_folder(void)
{
    const char *dir = settings.dir ? settings.dir : INSTR_DEFAULT_DIR;
    struct text folder = TEXT_IN(run.folder);
    if (*dir != '/' && sys(SYS_getcwd, run.folder, sizeof run.folder) > 0) {
        folder.length = strlen(run.folder);
        text_add_char(&folder, '/');
    }
    text_add(&folder, dir);
    if (run.folder[folder.length - 1] != '/')
        text_add_char(&folder, '/');
    return folder;
}

static void found(const char *program)
{
    uint64_t wall_ns = clock_ns(CLOCK_REALTIME);
    /* The kernel's random bytes seed the stack protector, so only a digest may leave. */
    run.id = (uint64_t)instr_checksum((const void *)getauxval(AT_RANDOM), 16) << 32 ^ wall_ns;
    run.founder_pid = (int)sys(SYS_getpid);

    struct text folder = start_folder();
    add_program_name(&folder, program);
    text_add_char(&folder, '-');
    add_date(&folder, wall_ns / 1000000000);
    text_add_char(&folder, '-');
    text_add_number(&folder, (uint64_t)run.founder_pid, 1);
}

/* Whether our rank's file is there from before the rank began, or is of a job with another key. */
static bool folder_is_of_earlier_job(void)
{
    static char path[PATH_MAX];
    struct text text = TEXT_IN(path);
    run_add_node_path(&text, run.job.rank);
    struct {
        struct instr_file_header header;
        struct instr_block block;
        struct instr_node_head head;
    } start = {0};
    int fd = text.cut ? -1 : sys_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    sys(SYS_read, fd, &start, sizeof start);
    sys(SYS_close, fd);
    return start.header.run_id != run.id || start.head.wall_ns < job_start_wall_ns();
}

/* Ranks agree on neither a date nor a program. A key may come again, as a port's number does. */
static void found_for_job(void)
{
    run.id = run.job.key - 1;
    do {
        struct text folder = start_folder();
        text_add(&folder, "job-");
        text_add_number(&folder, ++run.id % 1000000000000, 12);
    } while (folder_is_of_earlier_job());
}

/*
 * As setenv would, but without malloc, and keeping what programs assume of their first environment:
 * that its last string ends the area for a process title, and that the auxiliary vector follows it.
 */
static void add_to_first_environment(char **argv, char **replaced)
{
    size_t count = count_strings(environ), auxiliary = 0;
    if (argv && environ == argv + count_strings(argv) + 1)
        while (environ[count + 1 + auxiliary])
            auxiliary += 2;
    char **longer = memory_map((count + auxiliary + 4) * sizeof *longer), **next = longer;
    if (!longer)
        return;
    *next++ = entry;
    for (size_t i = 0; i < count; i++)
        if (environ + i != replaced)
            *next++ = environ[i];
    for (size_t i = 0; i < auxiliary; i++)
        *++next = environ[count + 1 + i];
    environ = longer;
}

static void write_entry(void)
{
    struct text text = TEXT_IN(entry);
    text_add(&text, RUN_VARIABLE "=");
    const uint64_t fields[] = {run.last_node, run.id,       dir_checksum,
                               run.job.key,   run.job.rank, run.job.ranks};
    for (size_t i = 0; i < COUNT_OF(fields) - (run.job.key ? 0 : JOB_FIELDS); i++) {
        text_add_number(&text, fields[i], NODE_DIGITS);
        text_add_char(&text, ':');
    }
    text_add(&text, run.folder);
    run.environment_entry = entry;
}

void run_start(char **argv)
{
    char **inherited = environment_find(environ, RUN_VARIABLE);
    run.job = job_find();
    if (!inherited || !(*inherited)[sizeof RUN_VARIABLE] ||
        !join(*inherited + sizeof RUN_VARIABLE)) {
        if (run.job.key)
            found_for_job();
        else
            found(argv && argv[0] ? argv[0] : "");
        dir_checksum = checksum_of(settings.dir);
    }
    write_entry();
    if (inherited && strcmp(*inherited, entry) == 0)
        return;
    /* A host that is under way, such as Perl, may free the environment as malloc's. */
    if (loaded_at_start())
        add_to_first_environment(argv, inherited);
    else
        setenv(RUN_VARIABLE, entry + sizeof RUN_VARIABLE, true);
}

void run_set_node(uint32_t number)
{
    char digits[NODE_DIGITS + 1];
    struct text text = TEXT_IN(digits);
    text_add_number(&text, number, NODE_DIGITS);
    /* The environment may hold a copy of our entry. */
    char **in_use = environment_find(environ, RUN_VARIABLE);
    if (in_use && strcmp(*in_use, entry) == 0)
        memcpy(*in_use + sizeof RUN_VARIABLE, digits, NODE_DIGITS);
    memcpy(entry + sizeof RUN_VARIABLE, digits, NODE_DIGITS);
    run.last_node = number;
    run.owns_folder = true;
}

bool run_shuts_out(char *const *environment)
{
    return *run.folder && allows_joining(environment_value(environment, "INSTR_DIR")) &&
           sys(SYS_faccessat, AT_FDCWD, run.folder, W_OK | X_OK) == -EACCES;
}

static int make_folder(int mode)
{
    int error = (int)sys(SYS_mkdirat, AT_FDCWD, run.folder, mode);
    return error == -EEXIST ? 0 : error;
}

int run_make_folder(void)
{
    int error = make_folder(0700);
    if (error != -ENOENT)
        return error;
    for (char *next = run.folder + 1; *next; next++) {
        if (*next != '/')
            continue;
        *next = '\0';
        int parent_error = make_folder(0777);
        *next = '/';
        if (error == -ENOENT && parent_error)
            error = parent_error;
    }
    return make_folder(0700) == 0 ? 0 : error;
}

void run_rename_folder(void)
{
    struct text folder = {run.folder, sizeof run.folder, strlen(run.folder), false};
    text_add_char(&folder, '-');
    text_add_number(&folder, run.id % 1000000, 6);
}

void run_add_node_path(struct text *path, uint32_t number)
{
    text_add(path, run.folder);
    text_add(path, "/node-");
    text_add_number(path, number, 4);
    text_add(path, ".trc");
}
