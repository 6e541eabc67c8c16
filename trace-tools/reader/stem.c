#include "stem.h"

#include "select/name.h"

#include <glib.h>

/* Ours have no return type, so a blank does not end one. */
static struct select_shape shape_of(const char *name)
{
    struct select_shape shape = select_shape_of(name);
    shape.name = name;
    return shape;
}

char *name_without_parameters(const char *name)
{
    return g_strndup(name, (size_t)(shape_of(name).parameters - name));
}

char *name_stem(const char *name)
{
    g_autofree char *room = g_malloc(strlen(name) + 1);
    return g_strdup(select_stem(room, shape_of(name)));
}

bool name_has_arguments(const char *name)
{
    return shape_of(name).has_arguments;
}
