/* A command of `instr`, and the options and steps that commands share. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include "output/table.h"
#include "reader/trace.h"

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *example;
    const GOptionEntry *options[6];               /* each ends in an empty entry */
    void (*add_options)(GOptionContext *context); /* may be NULL */

    /* Most commands read one trace and write to the standard output, or to -o if they take it. */
    bool (*write)(Trace *trace, Output *output, GError **error);
    bool many_traces;
    bool has_footer; /* for people it calls write_remarks; otherwise they go to stderr */
    bool needs_output_file;
    /* Called before anything is opened, to check the options as a whole. May be NULL. */
    bool (*prepare)(GError **error);

    /* The others have this instead. It returns the exit status, and sets `error` if it fails. */
    int (*run)(char **operands, GError **error);
    bool options_come_first; /* what follows the first operand is not ours to read */
};

extern const struct command report_command, view_command, tree_command, replay_command,
    diff_command, dump_command, info_command, check_command, merge_command, convert_command,
    run_command, advise_command, top_command, ctl_command, clean_command, messages_command,
    waits_command;

extern const GOptionEntry format_option[];
extern enum table_format chosen_format;

extern const GOptionEntry output_option[];
extern char *chosen_output;

/* For an option's callback: finds `value` among `choices`, which end in NULL. */
bool parse_choice(const char *option, const char *value, const char *const *choices, int *choice,
                  GError **error);
bool parse_count(const char *option, const char *value, uint64_t *count, GError **error);
bool parse_time(const char *option, const char *value, uint64_t *ns, GError **error);

/* If the trace was found as the newest in a folder of runs, that folder. Otherwise NULL. */
extern const char *runs_folder;

/* With the focus that the options ask for. */
Trace *command_open_trace(char **operands, GError **error);
/* output_open, unless the path is one of the trace's own files. */
Output *command_open_output(const Trace *trace, const char *path, GError **error);

/* Opens the trace and the output, has the command write, and prints the trace's problems. */
bool command_read_and_write(const struct command *command, char **operands, GError **error);

/* What the trace leaves out because it was asked to, a line for each. */
void write_remarks(Output *output, const Trace *trace);
/* The same, and what is lost or damaged, on the standard error stream. */
void tell_remarks(const Trace *trace);
void tell_problems(const Trace *trace);

/* Prints "instr: " and the message, as printable text, on the standard error stream. */
void tell(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
