/*
 * The program's MPI library, found at run time. Implementations agree on the arguments of each
 * function, and differ in what struct abi holds; so no mpi.h is needed to build Instr.
 */
#ifndef RUNTIME_MESSAGES_MPI_LIBRARY_H
#define RUNTIME_MESSAGES_MPI_LIBRARY_H

#include "functions.h"

/* An argument. Where it is an int, the upper half means nothing. */
typedef uintptr_t word;
typedef int mpi_entry(word first, ...);

enum {
    SUCCESS = 0,
    ANY_TAG = -1,
    UNDEFINED = -32766,
    THREAD_MULTIPLE = 3,
};

struct abi {
    const char *telltale; /* a symbol that only libraries of this kind have */
    size_t handle_size;
    word world, self, no_communicator, no_type, byte, packed;
    word in_place, no_status;
    int any_source, no_process, root;
    int truncated, in_status, pending; /* classes of errors */
    bool waits_fail_in_world; /* a wait's error goes to that handler, whatever the communicator */
    int graph, cartesian;
    size_t status_size, source_offset; /* the tag and the error follow the source */
};

/* Large enough for that of any MPI. */
struct status {
    uint64_t words[4];
};

struct status_fields {
    int source, tag, error;
};

#pragma GCC visibility push(hidden)
extern struct abi abi;             /* all zero if the library is of no known kind */
extern mpi_entry *real[FUNCTIONS]; /* the PMPI functions; NULL for those that it lacks */
/* The MPI functions of another tool that is loaded behind us. They call our PMPI functions. */
extern mpi_entry *layer[FUNCTIONS];
#pragma GCC visibility pop

#define PMPI(name, first, ...) real[FUNCTION_##name]((word)(first), ##__VA_ARGS__)

void library_find(void);

static inline word handle_of(word argument)
{
    return abi.handle_size == sizeof(int) ? (uint32_t)argument : argument;
}

static inline word handle_at(word array, size_t index)
{
    return abi.handle_size == sizeof(int) ? ((const uint32_t *)array)[index]
                                          : ((const word *)array)[index];
}

static inline const struct status_fields *status_fields(word status)
{
    return (const struct status_fields *)(status + abi.source_offset);
}

uint64_t status_bytes(word status);
int error_class(int error);
/* 0 for arguments that MPI is about to refuse. */
uint64_t bytes_of(int64_t count, word type);

#endif
