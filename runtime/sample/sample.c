#include "recorders.h"

const struct recorder sample_recorder;

const char *read_INSTR_SAMPLE(const char *value)
{
    (void)value;
    return "nothing";
}
