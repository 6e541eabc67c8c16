/*
 * Whether every rank of the job is traced, learned without a message, since an untraced rank would
 * never answer one. Each rank adds a byte to a file in the run's folder. Later each renames that
 * file if it is full, or else removes it. Only the first of them succeeds, so all ranks that get
 * this far reach the same verdict, whatever their timing; and none waits for another.
 */
#ifndef RUNTIME_MESSAGES_ROLL_CALL_H
#define RUNTIME_MESSAGES_ROLL_CALL_H

#include <stdbool.h>
#include <stdint.h>

void roll_answer(void);
bool roll_is_full(uint32_t ranks);
/* A full one, once all ranks have seen it. */
void roll_remove(void);

#endif
