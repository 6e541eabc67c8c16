/*
 * A pause is recorded as leaving the stack and coming back to it, so its time is no call's. In
 * between, the probe keeps the stack alone.
 */
#ifndef RUNTIME_PAUSE_H
#define RUNTIME_PAUSE_H

#include "buffer.h"

/* Brings a locked buffer that has caught up into line with the node. */
void pause_follow(struct buffer *buffer);

#endif
