/* The one temporary file or folder that must not outlast us, even on Ctrl-C. */
#ifndef OUTPUT_UNFINISHED_H
#define OUTPUT_UNFINISHED_H

#define UNFINISHED_NAME ".instr-XXXXXX"

/* `path` is borrowed until the next call. NULL: there is none. */
void unfinished_guard(const char *path);
/* Removes it now, with all that it holds. */
void unfinished_remove(void);

#endif
