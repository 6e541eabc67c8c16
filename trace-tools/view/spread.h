#ifndef VIEW_SPREAD_H
#define VIEW_SPREAD_H

#include <glib.h>

/* Calls `work` once for each index below `count`, on every core, and waits for them all. */
typedef void indexed_work(void *context, guint index);
void spread(guint count, indexed_work *work, void *context);

#endif
