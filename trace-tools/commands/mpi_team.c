/*
 * The MPI library is loaded at run time, so one installation serves whichever launcher starts it.
 * The few calls that are needed differ only in their handles: Open MPI's are addresses, and those
 * of MPICH and the libraries that share its ABI are numbers.
 */
#include "mpi_team.h"

#include "command.h"
#include "reader/team.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MPICH_COMM_WORLD = 0x44000000,
    MPICH_BYTE = 0x4c00010d,
    LARGEST_MESSAGE = 1 << 30,
    FUNNELED = 1,
};

/* In place of a size: this rank has finished, or failed. */
#define LEAVING UINT64_MAX

typedef uintptr_t handle;

static struct {
    handle world, byte;
    int (*Init_thread)(int *, char ***, int, int *);
    int (*Finalize)(void);
    int (*Comm_rank)(handle, int *);
    int (*Comm_size)(handle, int *);
    int (*Allgather)(const void *, int, handle, void *, int, handle, handle);
    int (*Bcast)(void *, int, handle, int, handle);
} mpi;

static bool has_left;

static void *open_library(void)
{
    static const char *const of_open_mpi[] = {"libmpi.so.40", "libmpi.so", NULL};
    static const char *const of_mpich[] = {"libmpi.so.12", "libmpich.so.12", "libmpi.so", NULL};
    static const char *const of_any[] = {"libmpi.so", "libmpi.so.40", "libmpi.so.12",
                                         "libmpich.so.12", NULL};
    const char *const *name = g_getenv("OMPI_COMM_WORLD_SIZE") ? of_open_mpi
                              : g_getenv("MPI_LOCALRANKID")    ? of_mpich
                                                               : of_any;
    void *library = NULL;
    while (*name && !library)
        library = dlopen(*name++, RTLD_NOW | RTLD_GLOBAL);
    return library;
}

static bool load(void)
{
    void *library = open_library();
    if (!library)
        return false;
    mpi.world = (handle)dlsym(library, "ompi_mpi_comm_world") ?: MPICH_COMM_WORLD;
    mpi.byte = (handle)dlsym(library, "ompi_mpi_byte") ?: MPICH_BYTE;
#define FIND(name) (mpi.name = dlsym(library, "MPI_" #name))
    return FIND(Init_thread) && FIND(Finalize) && FIND(Comm_rank) && FIND(Comm_size) &&
           FIND(Allgather) && FIND(Bcast);
}

static uint64_t *exchange_sizes(uint64_t size)
{
    uint64_t *sizes = g_new(uint64_t, team.size);
    mpi.Allgather(&size, sizeof size, mpi.byte, sizes, sizeof size, mpi.byte, mpi.world);
    return sizes;
}

static void leave(void)
{
    fflush(stdout);
    if (!has_left)
        g_free(exchange_sizes(LEAVING));
    mpi.Finalize();
}

static GPtrArray *exchange(const void *bytes, size_t size)
{
    g_autofree uint64_t *sizes = exchange_sizes(size);
    for (uint32_t member = 0; member < team.size && !has_left; member++) {
        has_left = sizes[member] == LEAVING;
        if (has_left)
            tell("rank %u cannot read the trace; every rank must see all of it", member);
    }
    if (has_left)
        exit(EXIT_FAILURE);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (uint32_t member = 0; member < team.size; member++) {
        char *found = member == team.member ? g_memdup2(bytes, size) : g_malloc(sizes[member]);
        for (uint64_t done = 0; done < sizes[member]; done += LARGEST_MESSAGE)
            mpi.Bcast(found + done, (int)MIN(sizes[member] - done, LARGEST_MESSAGE), mpi.byte,
                      (int)member, mpi.world);
        g_ptr_array_add(all, g_bytes_new_take(found, sizes[member]));
    }
    return all;
}

bool mpi_team_join(GError **error)
{
    if (!load()) {
        g_set_error(error, TRACE_ERROR, 0,
                    "no MPI library is on the library path; install Open MPI or MPICH (on Debian, "
                    "openmpi-bin or mpich), or load its module");
        return false;
    }
    int provided, rank, size;
    mpi.Init_thread(NULL, NULL, FUNNELED, &provided);
    mpi.Comm_rank(mpi.world, &rank);
    mpi.Comm_size(mpi.world, &size);
    team = (struct team){(uint32_t)rank, (uint32_t)size, exchange};
    atexit(leave);
    if (rank > 0) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    return true;
}
