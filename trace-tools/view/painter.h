/* Turns the cells of an outline, one for each column of a picture, into runs along each row. */
#ifndef VIEW_PAINTER_H
#define VIEW_PAINTER_H

#include "viewer.h"

typedef struct painter Painter;

/* Each run takes one from `room`, which painters share. Below 0, runs are dropped. */
Painter *painter_new(const Question *question, struct wanted_rows wanted, int *room);
void painter_free(Painter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Painter, painter_free)

cell_consumer painter_add_cell;
/* Appends "rows" and "strip". */
void painter_finish(Painter *painter, GString *json);

#endif
