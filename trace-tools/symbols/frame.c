#include "frame.h"

#include "reader/printable.h"

#include <glib.h>

const char *frame_text(char *text)
{
    g_autofree char *safe = printable(text);
    g_free(text);
    return g_intern_string(safe);
}
