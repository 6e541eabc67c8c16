#include "rewriter/edits.h"

typedef struct {
    guint offset, removed;
    Rank rank;
    char *inserted;
} Edit;

static void edit_clear(void *edit)
{
    g_free(((Edit *)edit)->inserted);
}

GArray *edits_new(void)
{
    GArray *edits = g_array_new(false, false, sizeof(Edit));
    g_array_set_clear_func(edits, edit_clear);
    return edits;
}

void edits_insert_ranked(GArray *edits, guint offset, Rank rank, const char *text)
{
    Edit edit = {offset, 0, rank, g_strdup(text)};
    g_array_append_val(edits, edit);
}

void edits_insert(GArray *edits, guint offset, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    Edit edit = {offset, 0, RANK_USUAL, g_strdup_vprintf(format, list)};
    va_end(list);
    g_array_append_val(edits, edit);
}

void edits_remove(GArray *edits, guint offset, guint length)
{
    Edit edit = {offset, length, RANK_USUAL, g_strdup("")};
    g_array_append_val(edits, edit);
}

static int compare_offsets(const void *left, const void *right)
{
    const Edit *a = left, *b = right;
    if (a->offset == b->offset)
        return (int)a->rank - (int)b->rank;
    return a->offset > b->offset ? 1 : -1;
}

GString *edits_apply(GArray *edits, const char *bytes, guint size)
{
    g_array_sort(edits, compare_offsets); /* which is stable */
    GString *out = g_string_sized_new(size);
    guint copied = 0;
    for (guint i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        if (edit->offset > copied)
            g_string_append_len(out, bytes + copied, edit->offset - copied);
        g_string_append(out, edit->inserted);
        copied = MAX(copied, edit->offset + edit->removed);
    }
    return g_string_append_len(out, bytes + copied, size - copied);
}
