#include "wrapper/layout.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

static char *own_path(void)
{
    char *path = g_file_read_link("/proc/self/exe", NULL);
    return path ? path : g_strdup(program_invocation_name);
}

char *layout_path(const char *relative)
{
    g_autofree char *self = own_path();
    g_autofree char *path = g_build_filename(self, "..", "..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

bool layout_is_cxx_wrapper(void)
{
    g_autofree char *self = own_path();
    g_autofree char *name = g_path_get_basename(self);
    return strstr(name, "++") || strstr(program_invocation_short_name, "++");
}
