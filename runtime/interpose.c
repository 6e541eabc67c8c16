#include "interpose.h"

#ifdef INSTR_STATIC

#define DECLARE_REAL(name) extern __typeof__(name) __real_##name;
INSTR_INTERPOSED(DECLARE_REAL)
/* libc's own name for it: the program may define clock_gettime to fake the time. */
extern __typeof__(clock_gettime) __clock_gettime;

const struct real_functions *real_functions(void)
{
#define REAL_ENTRY(name) .name = __real_##name,
    static const struct real_functions functions = {.clock_gettime = __clock_gettime,
                                                    INSTR_INTERPOSED(REAL_ENTRY)};
    return &functions;
}

bool interposed_everywhere(void)
{
    return true;
}

bool loaded_at_start(void)
{
    return true;
}

#else

#include "text.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

/* The loader's list is in the order of loading, in which it also looks for symbols. */
static bool loaded_before(const char *library)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (map->l_ld == _DYNAMIC)
            return true;
        if (text_contains(map->l_name, library))
            break;
    }
    return false;
}

bool interposed_everywhere(void)
{
    return loaded_before("/" LIBC_SO);
}

bool loaded_at_start(void)
{
    return loaded_before("/" LD_SO);
}

/* Looked up when the runtime starts, since dlsym is not safe in a signal handler, or before that
 * if another library's constructor calls one. */
const struct real_functions *real_functions(void)
{
    static struct real_functions functions;
    static bool found;
    if (!__atomic_load_n(&found, __ATOMIC_ACQUIRE)) {
        void *scope = interposed_everywhere() ? RTLD_NEXT : RTLD_DEFAULT;
#define FIND_REAL(name) functions.name = dlsym(scope, #name);
        INSTR_INTERPOSED(FIND_REAL)
        /* libc's own, never a host's mock of it. */
        if (scope == RTLD_DEFAULT)
            scope = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
        FIND_REAL(clock_gettime)
        __atomic_store_n(&found, true, __ATOMIC_RELEASE);
    }
    return &functions;
}

#endif
