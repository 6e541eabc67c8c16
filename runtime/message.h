/* Lines for the user, on the standard error stream. */
#ifndef RUNTIME_MESSAGE_H
#define RUNTIME_MESSAGE_H

#include <stdbool.h>

/* Notes which file that stream is, so that we never write into one that has taken its number. */
void message_start(void);
bool message_goes_to_terminal(void);

/* Prints "instr: ", the parts up to NULL, and a newline. */
void message_parts(const char *const *parts);
#define message(...) message_parts((const char *const[]){__VA_ARGS__, 0})

#endif
