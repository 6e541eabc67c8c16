/*
 * Messages and collectives as OTF2's MPI records. Its ranks count the nodes that have notes on
 * messages, and so are those of MPI_COMM_WORLD unless some are missing.
 */
#ifndef EXPORT_OTF2_MPI_H
#define EXPORT_OTF2_MPI_H

#include "notes/message_notes.h"

#include <otf2/otf2.h>

typedef struct mpi_records MpiRecords;

/* Each thread is a location, numbered in the trace's order. */
MpiRecords *mpi_records_new(const Trace *trace);
void mpi_records_free(MpiRecords *records);

void mpi_records_begin_thread(MpiRecords *records, const struct node *node, OTF2_EvtWriter *events);
/* False if the format has no record for the note, which is then left to be shown as a fact. */
bool mpi_records_write(MpiRecords *records, uint64_t time_ns, const struct message_note *note);
/* Before any other record is written; `call` is NULL unless that opens or closes one. */
void mpi_records_catch_up(MpiRecords *records, const struct event *call);

typedef OTF2_StringRef string_definer(void *context, const char *text);
void mpi_records_define(MpiRecords *records, OTF2_GlobalDefWriter *definitions,
                        string_definer *string, void *context);

#endif
