/*
 * Turns another tool's events into our blocks, in the trace's spool file, so that every command
 * reads them like our own. Threads may take turns in any way; their unwritten events are bounded.
 */
#ifndef IMPORT_SPOOL_H
#define IMPORT_SPOOL_H

#include "reader/trace.h"

typedef struct spool Spool;
typedef struct spooled_thread SpooledThread;

Spool *spool_new(Trace *trace, GError **error);
/* Writes what is left, and gives each node its start and end. */
bool spool_finish(Spool *spool, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* The id of a name, for all of the spool's nodes. */
uint32_t spool_name(Spool *spool, enum instr_name_kind kind, const char *name, const char *file,
                    uint32_t line);

/* It is added if it is new, and so is its node, which is then known by `path`. */
SpooledThread *spool_thread(Spool *spool, uint32_t node, uint32_t number, const char *path);
struct node *spooled_node(const SpooledThread *thread);

/* Sets the Unix time of the thread's next events. False if it lies in the past, and is ignored. */
bool spool_set_time(SpooledThread *thread, uint64_t time_ns);

void spool_enter(SpooledThread *thread, uint32_t id);
/* Calls that are open inside it are unwound. One that was never entered lasts no time. */
void spool_exit(SpooledThread *thread, uint32_t id);
void spool_begin_flush(SpooledThread *thread);
void spool_end_flush(SpooledThread *thread);
void spool_note(SpooledThread *thread, unsigned type, const uint8_t *bytes, size_t size);

#endif
