#include "library.h"

#include "sys.h"

#include <dlfcn.h>
#include <link.h>

struct abi abi;
mpi_entry *real[FUNCTIONS], *layer[FUNCTIONS];

/* Its handles are the addresses of symbols. */
static const struct abi open_mpi = {
    .telltale = "ompi_mpi_comm_world",
    .handle_size = sizeof(void *),
    .in_place = 1,
    .no_status = 0,
    .any_source = -1,
    .no_process = -2,
    .root = -4,
    .truncated = 15,
    .in_status = 18,
    .pending = 19,
    .graph = 2,
    .cartesian = 1,
    .status_size = 24,
    .source_offset = 0,
};

/* Intel MPI, MVAPICH and Cray MPICH keep to it too. */
static const struct abi mpich = {
    .telltale = "MPIR_Dup_fn",
    .handle_size = sizeof(int),
    .world = 0x44000000,
    .self = 0x44000001,
    .no_communicator = 0x04000000,
    .no_type = 0x0c000000,
    .byte = 0x4c00010d,
    .packed = 0x4c00010f,
    .in_place = (word)-1,
    .no_status = 1,
    .any_source = -2,
    .no_process = -1,
    .root = -3,
    .truncated = 14,
    .in_status = 17,
    .pending = 18,
    .waits_fail_in_world = true,
    .graph = 1,
    .cartesian = 2,
    .status_size = 20,
    .source_offset = 8,
};

static bool in_one_object(const void *one, const void *other)
{
    Dl_info a, b;
    return dladdr(one, &a) && dladdr(other, &b) && a.dli_fbase == b.dli_fbase;
}

/* A plug-in may have brought the library, into a scope of its own. */
static void *find_scope(void)
{
    if (dlsym(RTLD_NEXT, "PMPI_Init"))
        return RTLD_NEXT;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        void *object = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void *init = object ? dlsym(object, "PMPI_Init") : NULL;
        if (init && in_one_object(init, map->l_ld) && !in_one_object(init, &abi))
            return object;
        if (object)
            dlclose(object);
    }
    return RTLD_NEXT;
}

/* The program may hold the copy that counts. */
static word find_variable(void *scope, const char *name)
{
    return (word)(dlsym(RTLD_DEFAULT, name) ?: dlsym(scope, name));
}

static void find_abi(void *scope)
{
    if (dlsym(scope, mpich.telltale)) {
        abi = mpich;
    } else if (dlsym(scope, open_mpi.telltale)) {
        abi = open_mpi;
        abi.world = find_variable(scope, "ompi_mpi_comm_world");
        abi.self = find_variable(scope, "ompi_mpi_comm_self");
        abi.no_communicator = find_variable(scope, "ompi_mpi_comm_null");
        abi.no_type = find_variable(scope, "ompi_mpi_datatype_null");
        abi.byte = find_variable(scope, "ompi_mpi_byte");
        abi.packed = find_variable(scope, "ompi_mpi_packed");
    }
}

void library_find(void)
{
#define FUNCTION_NAME(name, ...) "PMPI_" #name,
    static const char *const names[] = {TRACED_FUNCTIONS(FUNCTION_NAME)
                                            USED_FUNCTIONS(FUNCTION_NAME)};
    void *scope = find_scope();
    for (size_t i = 0; i < FUNCTIONS; i++) {
        real[i] = (mpi_entry *)dlsym(scope, names[i]);
        mpi_entry *next = (mpi_entry *)dlsym(RTLD_NEXT, names[i] + 1);
        if (next && next != real[i] && !in_one_object(next, real[i]))
            layer[i] = next;
    }
    /* Messages need the functions of MPI 3. */
    if (real[FUNCTION_Improbe])
        find_abi(scope);
    dlerror();
}

uint64_t status_bytes(word status)
{
    int count = 0;
    PMPI(Get_count, status, abi.byte, &count);
    int64_t bytes = count;
    if (unlikely(count < 0))
        PMPI(Get_elements_x, status, abi.byte, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

int error_class(int error)
{
    int class = SUCCESS;
    if (unlikely(error != SUCCESS))
        PMPI(Error_class, error, &class);
    return class;
}

uint64_t bytes_of(int64_t count, word type)
{
    int64_t size = 0;
    type = handle_of(type);
    if (count > 0 && type && type != abi.no_type)
        PMPI(Type_size_x, type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}
