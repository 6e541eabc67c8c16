/* Tells the user what became of each source: warnings, --instr-list and --instr-keep. */
#ifndef INSTRUMENTOR_OUTCOME_H
#define INSTRUMENTOR_OUTCOME_H

#include "wrapper/unit.h"

/* Each report returns whether the command may still succeed. */
bool outcome_report(const Command *command, const Unit *unit);
bool outcome_report_plain(const Command *command, const char *source, const char *reason);

/* Lists a source as skipped, without a warning. */
bool outcome_list_plain(const Command *command, const char *source, const char *reason);

void outcome_keep_text(const Command *command, const Unit *unit);

#endif
