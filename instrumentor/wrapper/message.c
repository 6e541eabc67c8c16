#include "wrapper/message.h"

#include <errno.h>
#include <stdlib.h>

G_GNUC_PRINTF(2, 0) static void report(const char *level, const char *format, va_list list)
{
    g_autofree char *raw = g_strdup_vprintf(format, list);
    g_autofree char *text = printable(raw);
    fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, level, text);
}

int report_error(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report("error", format, list);
    va_end(list);
    return EXIT_FAILURE;
}

bool report_shortfall(const Options *options, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report(options->strict ? "error" : "warning", format, list);
    va_end(list);
    return !options->strict;
}
