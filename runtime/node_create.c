#include "node_create.h"

#include "instr_message_notes.h"
#include "run.h"
#include "settings.h"
#include "sys.h"

#include <linux/fs.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    FOLDER_NAMES_TO_TRY = 4,
    NOT_OUR_FOLDER = 1
};

static char command[4096];

/* Static, like everything large here: the stack may be small, and the node's lock is held. */
static struct {
    struct instr_file_header header;
    struct instr_block block;
    struct instr_node_head head;
    char body[sizeof(struct utsname) + sizeof command + 2 * PATH_MAX + sizeof settings.filter +
              INSTR_ALIGNMENT];
} opening;
static char node_path[PATH_MAX];

void node_note_command(char **argv)
{
    struct text text = TEXT_IN(command);
    for (size_t i = 0; argv && argv[i] && !text.cut; i++) {
        text_add(&text, i ? " " : "");
        text_add(&text, argv[i]);
    }
}

static struct instr_file_header file_header(enum instr_file_kind kind, uint64_t size)
{
    return (struct instr_file_header){.magic = INSTR_MAGIC,
                                      .version = INSTR_FORMAT_VERSION,
                                      .kind = kind,
                                      .committed = instr_seal(size),
                                      .run_id = run.id};
}

static int write_opening(const struct instr_node_head *head, struct file *trace,
                         const struct file *buffers)
{
    static struct utsname host;
    sys(SYS_uname, &host);
    const char *program = (const char *)getauxval(AT_EXECFN);
    const char *strings[] = {host.nodename, program ? program : "", command,
                             buffers->fd ? buffers->path : "", settings.filter};
    struct text body = text_in(opening.body, sizeof opening.body - INSTR_ALIGNMENT);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        text_add(&body, strings[i]);
        text_add_char(&body, '\0');
    }

    opening.head = *head;
    opening.block = (struct instr_block){
        .kind = INSTR_BLOCK_NODE, .head_size = sizeof *head, .body_size = (uint32_t)body.length};
    instr_block_finish(&opening.block);
    size_t size = sizeof opening.header + instr_block_size(&opening.block);
    opening.header = file_header(INSTR_FILE_NODE, size);
    opening.header.status.buffers_elsewhere = buffers->fd != 0;
    trace->size = 0;
    return file_append(trace, &opening, size, 0);
}

/* The name is unique even among hosts and containers whose processes have the same id. */
static int create_in(struct file *file, const char *folder, const char *prefix,
                     const struct instr_node_head *head)
{
    struct text path = TEXT_IN(file->path);
    text_add(&path, folder);
    text_add(&path, prefix);
    const uint64_t parts[] = {run.id, head->pid, head->start_ns};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_add_char(&path, '-');
        text_add_number(&path, parts[i], 1);
    }
    return path.cut ? -ENAMETOOLONG : file_create(file);
}

static void discard(struct file *file)
{
    if (file->fd)
        sys(SYS_unlinkat, AT_FDCWD, file->path, 0);
    file_close(file);
}

static int create_buffers(struct file *buffers, const struct instr_node_head *head)
{
    const char *folders[] = {settings.buffer_dir, "/dev/shm", "/tmp"};
    struct instr_file_header header = file_header(INSTR_FILE_BUFFERS, sizeof header);
    header.status.buffers_elsewhere = true;
    int error = 0;
    for (size_t i = !*settings.buffer_dir; i < COUNT_OF(folders); i++) {
        error = create_in(buffers, folders[i], "/instr-buffers", head);
        if (!error)
            error = file_append(buffers, &header, sizeof header, 0);
        if (!error)
            break;
        discard(buffers);
    }
    return error;
}

static const char *path_of_node(uint32_t number)
{
    struct text path = TEXT_IN(node_path);
    run_add_node_path(&path, number);
    return node_path;
}

/* Of the run's process with this index; in a job, of the rank's. */
static uint32_t number_at(uint32_t index)
{
    return run.job.key ? run.job.rank + index * instr_rank_stride(run.job.ranks) : index;
}

static bool node_exists(uint32_t index)
{
    return sys(SYS_faccessat, AT_FDCWD, path_of_node(number_at(index)), F_OK) == 0;
}

/* Numbers are taken in order, so bisection finds the next among thousands in a few tries. */
static uint32_t free_index_from(uint32_t low)
{
    uint32_t high = low;
    for (uint32_t step = 1; node_exists(high); step *= 2) {
        low = high + 1;
        high += step;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (node_exists(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

/* A folder belongs to the run that wrote its first node. */
static bool folder_is_ours(void)
{
    struct instr_file_header header = {0};
    int fd = sys_open(path_of_node(0), O_RDONLY);
    if (fd < 0)
        return false;
    sys(SYS_read, fd, &header, sizeof header);
    sys(SYS_close, fd);
    return header.run_id == run.id;
}

/* Renames without replacing. NFS cannot do that in one step, and FAT has no links. */
static int publish(const char *from, const char *to)
{
    long error = sys(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (error && error != -EEXIST) {
        error = sys(SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
        if (!error)
            sys(SYS_unlinkat, AT_FDCWD, from, 0);
    }
    return (int)error;
}

static int take_number(struct instr_node_head *head, struct file *trace, const struct file *buffers)
{
    int error = -EEXIST;
    head->rank = run.job.rank;
    head->ranks = run.job.ranks;
    for (uint32_t index = 0; error == -EEXIST; index++) {
        index = free_index_from(index);
        head->number = number_at(index);
        if (index && !run.job.key && !run.owns_folder && !folder_is_ours())
            return NOT_OUR_FOLDER;
        error = write_opening(head, trace, buffers);
        if (!error)
            error = publish(trace->path, path_of_node(head->number));
    }
    return error;
}

static int create_in_run_folder(struct instr_node_head *head, struct file *trace,
                                struct file *buffers)
{
    /* If an ancestor's folder is not there, we are in another root, or it has been moved. */
    int error = run.last_node == INSTR_NO_NODE ? run_make_folder() : 0;
    if (!error)
        error = create_in(trace, run.folder, "/.new", head);
    if (!error && (*settings.buffer_dir || !file_is_safe_to_map(trace)))
        error = create_buffers(buffers, head);
    if (!error)
        error = take_number(head, trace, buffers);
    if (error) {
        discard(trace);
        discard(buffers);
    }
    struct text path = TEXT_IN(trace->path);
    text_add(&path, error ? run.folder : node_path);
    return error;
}

int node_create(struct instr_node_head *head, struct file *trace, struct file *buffers)
{
    for (int try = 0; try < FOLDER_NAMES_TO_TRY; try++) {
        int error = create_in_run_folder(head, trace, buffers);
        if (error != NOT_OUR_FOLDER)
            return error;
        run_rename_folder();
    }
    return -EEXIST;
}
