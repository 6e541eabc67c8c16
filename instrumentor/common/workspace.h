/*
 * The files through which the wrapper and the rewriter talk. Each source has a temporary folder
 * that holds them, and `instr-rewrite FOLDER OUTPUT FLAG...` works in it.
 */
#ifndef INSTRUMENTOR_WORKSPACE_H
#define INSTRUMENTOR_WORKSPACE_H

/* Written by the wrapper. */
#define WORKSPACE_MACROS "macros"             /* the compiler's -E -dM */
#define WORKSPACE_SEARCH_PATH "search-path"   /* its -v, which lists the system header folders */
#define WORKSPACE_PREPROCESSED "preprocessed" /* its -E */

/* Written by the rewriter. */
#define WORKSPACE_PARSED "parsed"     /* the copy that libclang reads */
#define WORKSPACE_PREAMBLE "preamble" /* what it reads first */
#define WORKSPACE_LIST "list"         /* the text of --instr-list */
#define WORKSPACE_WARNINGS "warnings" /* one a line; after a failure, its cause */

#endif
