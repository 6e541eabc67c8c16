#include "fact.h"

bool explain_openmp_note(const Trace *trace, const struct node *node, const struct event *note,
                         fact_consumer *consume, void *context)
{
    (void)trace, (void)node, (void)note, (void)consume, (void)context;
    return false;
}
