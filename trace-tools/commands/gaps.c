#include "gaps.h"

#include "ranking.h"

static gboolean read_top(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen_top, error);
}

const GOptionEntry top_option[] = {
    {"top", 0, 0, G_OPTION_ARG_CALLBACK, read_top, "Show the N largest rows", "N"},
    {0},
};

void write_gaps(Output *output, const Trace *trace, uint64_t rows_left_out, const GPtrArray *gaps)
{
    if (chosen_format != TABLE_TEXT) {
        FOR_EACH (char, gap, gaps)
            tell("%s", gap);
        return;
    }
    write_left_out(output, rows_left_out);
    FOR_EACH (char, gap, gaps)
        output_printf(output, "%s\n", gap);
    write_remarks(output, trace);
}
