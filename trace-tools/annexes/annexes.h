/* All the annexes of one report. */
#ifndef ANNEXES_ANNEXES_H
#define ANNEXES_ANNEXES_H

#include "annex.h"

#define FUNCTION_TABLE "functions"

void annexes_add_options(GOptionContext *context);
/* The names that --table takes, ending in NULL. */
const char *const *annexes_table_names(void);
/* The table that an annex's own option asks for, or NULL. */
const char *annexes_chosen_table(void);

typedef struct annexes Annexes;

/* With `table`, only those that have a part in that table. */
Annexes *annexes_new(Trace *trace, const Profile *profile, const char *table, GError **error);
void annexes_free(Annexes *annexes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annexes, annexes_free)

/* Of struct extra_column. */
GArray *annexes_columns(const Annexes *annexes);
/* That table, or all of them if it is NULL. */
void annexes_write(const Annexes *annexes, const char *table, Output *output,
                   enum table_format format, uint64_t most_rows);

#endif
