/* What the wrapper knows about the flags and file names that gcc and clang take. */
#ifndef INSTRUMENTOR_FLAGS_H
#define INSTRUMENTOR_FLAGS_H

#include <stdbool.h>

/* A flag's role decides which of the wrapper's steps get it. Roles combine as bits. */
typedef enum {
    ROLE_COMMON = 1 << 0,       /* every step; also any flag that the table lacks */
    ROLE_INPUT = 1 << 1,        /* a file name */
    ROLE_OUTPUT = 1 << 2,       /* -o */
    ROLE_LANGUAGE = 1 << 3,     /* -x */
    ROLE_NO_LINK = 1 << 4,      /* -c */
    ROLE_NO_OBJECT = 1 << 5,    /* the command makes no machine code, and is passed through */
    ROLE_PREPROCESSOR = 1 << 6, /* must not be applied again to preprocessed text */
    ROLE_SYSTEM_PATH = 1 << 7,  /* the same, and changes where system headers are */
    ROLE_PRECOMPILED = 1 << 8,  /* names a precompiled header */
    ROLE_TEXT_FORM = 1 << 9,    /* would change the form of -E's output */
    ROLE_DEPENDENCY = 1 << 10,  /* asks for a dependency file */
    ROLE_REPORT = 1 << 11,      /* reports on the user's text: only for the untouched compile */
    ROLE_PRODUCT = 1 << 12,     /* reads or writes a file that belongs to the real object */
    ROLE_LINKER = 1 << 13,
    ROLE_ASSEMBLER = 1 << 14, /* also tells .incbin and .include where to look */
    ROLE_ANY = (1 << 15) - 1,
} Role;

typedef enum {
    VALUE_NONE,     /* -c */
    VALUE_JOINED,   /* -Wl,x */
    VALUE_SEPARATE, /* -Xlinker x */
    VALUE_EITHER,   /* -Ix or -I x */
    VALUE_LONG,     /* --sysroot=x or --sysroot x */
} ValueForm;

typedef struct {
    const char *name;
    ValueForm form;
    Role role;
    const char *alias_of;
} FlagRule;

/* The rule with the longest name that fits `word`, or NULL. */
const FlagRule *flag_rule_find(const char *word);

typedef enum {
    INPUT_LINKED,       /* objects, libraries and anything unknown */
    INPUT_SOURCE,       /* C or C++ */
    INPUT_PREPROCESSED, /* C or C++ */
    INPUT_HEADER,       /* to be precompiled */
    INPUT_FOREIGN,      /* assembly and other languages */
} InputKind;

/* `language` is the -x in force, or NULL. */
InputKind input_kind(const char *path, const char *language);

/* The last dot of the path's base name and what follows it, or the empty string at its end. */
const char *path_extension(const char *path);
char *path_with_extension(const char *path, const char *extension);

#endif
