/* Stands in for otf2.c where libotf2 was not found. */
#include "exporters.h"

void export_otf2(struct conversion *conversion)
{
    g_set_error(&conversion->error, TRACE_ERROR, 0,
                "this instr was built without libotf2; install version 3 or later (on Debian or "
                "Ubuntu, libopen-trace-format2-dev) and build Instr again");
}
