#include "fact.h"

#include "output/format.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct {
    unsigned first_type;
    note_explainer *explain;
} families[] = {
    {INSTR_CONTROL_NOTES, explain_control_note}, {INSTR_ARGUMENT_NOTES, explain_argument_note},
    {INSTR_USER_NOTES, explain_user_note},       {INSTR_WATCH_NOTES, explain_watch_note},
    {INSTR_METRIC_NOTES, explain_metric_note},   {INSTR_SAMPLE_NOTES, explain_sample_note},
    {INSTR_MESSAGE_NOTES, explain_message_note}, {INSTR_OPENMP_NOTES, explain_openmp_note},
};

void note_explain(Trace *trace, const struct node *node, const struct event *note,
                  fact_consumer *consume, void *context)
{
    size_t family = G_N_ELEMENTS(families) - 1;
    while (note->note_type < families[family].first_type)
        family--;
    if (!families[family].explain(trace, node, note, consume, context))
        trace_add_problem(trace, "%s: a note of type %u makes no sense", node->path,
                          note->note_type);
}

/* Most values that people record have few decimals, and need no search by printf and strtod. */
static bool spell_short_decimal(char *to, double value)
{
    enum {
        SCALE = 10000
    };
    double size = fabs(value);
    if (!(size >= 1.0 / SCALE && size < 1e11))
        return false;
    uint64_t scaled = (uint64_t)(size * SCALE + 0.5);
    if ((double)scaled / SCALE != size)
        return false;
    if (value < 0)
        *to++ = '-';
    to = format_decimal(to, scaled / SCALE);
    if (scaled % SCALE)
        *to++ = '.';
    for (uint64_t rest = scaled % SCALE; rest; rest = rest * 10 % SCALE)
        *to++ = (char)('0' + rest * 10 / SCALE);
    *to = '\0';
    return true;
}

const char *fact_number_text(char *to, struct fact_number number)
{
    if (number.type == NUMBER_SIGNED) {
        snprintf(to, FACT_NUMBER_SIZE, "%" PRId64, number.as_signed);
    } else if (number.type == NUMBER_UNSIGNED) {
        snprintf(to, FACT_NUMBER_SIZE, "%" PRIu64, number.as_unsigned);
    } else if (!spell_short_decimal(to, number.as_real)) {
        for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
            snprintf(to, FACT_NUMBER_SIZE, "%.*g", digits, number.as_real);
            if (g_ascii_strtod(to, NULL) == number.as_real)
                break;
        }
    }
    return to;
}
