/* Drops the calls that are shorter than a limit, by holding events back until it is known. */
#ifndef READER_LONG_CALLS_H
#define READER_LONG_CALLS_H

#include "stream.h"

typedef struct long_calls LongCalls;

LongCalls *long_calls_new(uint64_t shortest_ns);
void long_calls_free(LongCalls *filter);

/* Takes `*count` events. Returns those that can go on, which last until the next call. */
const struct event *long_calls_pass(LongCalls *filter, const struct event *events, size_t *count);

#endif
