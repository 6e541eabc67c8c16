#include "annexes.h"

static const struct annex *const all[] = {&argument_annex, &user_annex, &watch_annex, &metric_annex,
                                          &sample_annex};

enum {
    ANNEXES = G_N_ELEMENTS(all)
};

struct annexes {
    void *results[ANNEXES];
};

void annexes_add_options(GOptionContext *context)
{
    for (size_t i = 0; i < ANNEXES; i++)
        if (all[i]->options)
            g_option_context_add_main_entries(context, all[i]->options, NULL);
}

const char *const *annexes_table_names(void)
{
    static const char *names[1 + ANNEXES * G_N_ELEMENTS(all[0]->tables)] = {FUNCTION_TABLE};
    size_t count = 1;
    for (size_t i = 0; i < ANNEXES; i++)
        for (const struct annex_table *table = all[i]->tables; table->name; table++)
            names[count++] = table->name;
    return names;
}

const char *annexes_chosen_table(void)
{
    const char *name = NULL;
    for (size_t i = 0; i < ANNEXES && !name; i++)
        name = all[i]->chosen_table ? all[i]->chosen_table() : NULL;
    return name;
}

static bool has_table(const struct annex *annex, const char *name)
{
    for (const struct annex_table *table = annex->tables; table->name; table++)
        if (g_str_equal(table->name, name))
            return true;
    return false;
}

/* A table that is asked for by name is written even if it is empty. */
static bool is_wanted(const struct annex *annex, const Trace *trace, const char *table)
{
    if (table && !g_str_equal(table, FUNCTION_TABLE))
        return has_table(annex, table);
    return (annex->note_groups & trace->note_groups) && (!table || annex->add_columns);
}

Annexes *annexes_new(Trace *trace, const Profile *profile, const char *table, GError **error)
{
    g_autoptr(Annexes) annexes = g_new0(Annexes, 1);
    for (size_t i = 0; i < ANNEXES; i++) {
        if (is_wanted(all[i], trace, table))
            annexes->results[i] = all[i]->analyse(trace, profile, error);
        if (*error)
            return NULL;
    }
    return g_steal_pointer(&annexes);
}

void annexes_free(Annexes *annexes)
{
    for (size_t i = 0; i < ANNEXES; i++)
        if (annexes->results[i])
            all[i]->free(annexes->results[i]);
    g_free(annexes);
}

GArray *annexes_columns(const Annexes *annexes)
{
    GArray *columns = g_array_new(false, false, sizeof(struct extra_column));
    for (size_t i = 0; i < ANNEXES; i++)
        if (annexes->results[i] && all[i]->add_columns)
            all[i]->add_columns(annexes->results[i], columns);
    return columns;
}

void annexes_write(const Annexes *annexes, const char *table, Output *output,
                   enum table_format format, uint64_t most_rows)
{
    for (size_t i = 0; i < ANNEXES; i++)
        for (const struct annex_table *own = all[i]->tables; annexes->results[i] && own->name;
             own++)
            if (!table || g_str_equal(table, own->name))
                own->write(annexes->results[i], output, format, most_rows);
}
