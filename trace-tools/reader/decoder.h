/* A part's blocks as events, whatever the focus. stream.h says what they are like. */
#ifndef READER_DECODER_H
#define READER_DECODER_H

#include "stream.h"

typedef struct decoder Decoder;

Decoder *decoder_new(Trace *trace, struct part part);
void decoder_free(Decoder *decoder);
size_t decoder_read(Decoder *decoder, struct event *events, size_t room);

#endif
