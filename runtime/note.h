/*
 * Recording an event that is not a call: a type and at most INSTR_MAX_NOTE bytes. Like the probe,
 * these take no lock, keep errno, and are safe in a signal handler and before the runtime has
 * started. Inside a section they do nothing; use buffer_note there.
 */
#ifndef RUNTIME_NOTE_H
#define RUNTIME_NOTE_H

#include <stddef.h>
#include <stdint.h>

void note_record(unsigned type, const void *bytes, size_t size);
/* The same at the time of the thread's last event, which spares a reading of the clock. */
void note_attach(unsigned type, const void *bytes, size_t size);

/* The id by which a note can refer to a name, or 0. The arguments are those of __instr_enter. */
uint32_t note_name(unsigned *site, const char *where);

#endif
