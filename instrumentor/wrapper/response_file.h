/* @FILE arguments, in the syntax of gcc, which is not the shell's. */
#ifndef INSTRUMENTOR_RESPONSE_FILE_H
#define INSTRUMENTOR_RESPONSE_FILE_H

#include "common/words.h"

/* Adds `word` to `words`, or if it names a readable response file, the words in that file. */
void response_file_expand(GPtrArray *words, const char *word);

/* The text of a response file that holds `words` from index `first` on. */
char *response_file_format(const GPtrArray *words, guint first);

#endif
