/* The user's command line, split into the real compiler, our options and classified arguments. */
#ifndef INSTRUMENTOR_COMMAND_H
#define INSTRUMENTOR_COMMAND_H

#include "common/options.h"
#include "wrapper/flags.h"

typedef struct {
    Role role;
    guint first_word, word_count;
    const char *name;     /* a known flag's usual spelling; otherwise the word itself */
    const char *value;    /* a flag's value or an input's path; otherwise empty */
    const char *language; /* the -x in force at an input, or NULL */
    InputKind kind;
} Argument;

typedef enum {
    MODE_PASS,    /* makes no object and links nothing */
    MODE_COMPILE, /* -c */
    MODE_LINK,    /* may compile first */
} Mode;

typedef struct {
    Options *options;
    GPtrArray *compiler;  /* the real compiler, after any launchers: "ccache", "gcc" */
    GPtrArray *words;     /* its arguments, with response files expanded */
    GPtrArray *arguments; /* of Argument, covering `words` in order */
    Mode mode;
    const char *output; /* -o, or NULL */
} Command;

/* `argv` excludes the wrapper's name. Also reads INSTR_FLAGS, and INSTR_CC or INSTR_CXX. */
Command *command_parse(const char *const *argv, bool is_cxx_wrapper, GError **error);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

/* The last flag of that name, or NULL. */
const Argument *command_find(const Command *command, const char *name);

/* Whether the argument is C or C++ that is to become machine code. */
bool argument_is_instrumentable(const Argument *argument);
/* Whether the argument is a file for the compiler, as opposed to a flag or a linker's input. */
bool argument_is_compiled(const Argument *argument);
bool argument_is_standard_input(const Argument *argument);

/* Appends the argument's words to `argv`. */
void command_copy(const Command *command, const Argument *argument, GPtrArray *argv);

#endif
