/* How a node ended, and where each of its threads stood then. */
#ifndef ANALYSIS_FATE_H
#define ANALYSIS_FATE_H

#include "reader/trace.h"

/* In one word: exit, _exit, signal, exec, running or unknown. */
const char *node_end_word(const struct node *node);
/* As the end of a sentence, such as "was killed by SIGSEGV (signal 11) in thread 2". */
char *node_end_phrase(const struct node *node);
/* Such as "SIGSEGV"; the text lasts as long as the program. */
const char *signal_name(uint32_t number);

/* The functions (uint32_t) whose calls were open at the last known time, innermost first. */
GArray *thread_last_stack(Trace *trace, const struct thread *thread);

#endif
