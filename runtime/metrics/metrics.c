#include "recorders.h"

const struct recorder metrics_recorder;

const char *read_INSTR_METRICS(const char *value)
{
    (void)value;
    return "nothing";
}
