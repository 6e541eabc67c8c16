/* The tables of what a program has recorded through <instr.h>. */
#include "analysis/user_totals.h"
#include "annex.h"
#include "annex_table.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_COLUMNS = 7,
    WIDEST_NAME_COLUMN = 40,
};

struct row {
    enum table_format format;
    struct cell cells[MOST_COLUMNS];
    char numerals[MOST_COLUMNS][FACT_NUMBER_SIZE];
    size_t count;
};

static void add(struct row *row, struct cell cell)
{
    row->cells[row->count++] = cell;
}

static void add_number(struct row *row, const struct user_total *total, struct fact_number number)
{
    char *text = row->numerals[row->count];
    bool is_real = number.type == NUMBER_REAL;
    if (!total->numbers)
        return add(row, TEXT(""));
    if (is_real && row->format == TABLE_TEXT)
        snprintf(text, FACT_NUMBER_SIZE, "%.6g", number.as_real);
    else
        fact_number_text(text, number);
    add(row, (struct cell){.text = text, .is_numeral = !is_real || isfinite(number.as_real)});
}

static void add_range(struct row *row, const struct user_total *total)
{
    double mean = (double)(total->sum / MAX(total->numbers, 1));
    add_number(row, total, total->least);
    add_number(row, total, (struct fact_number){NUMBER_REAL, .as_real = mean});
    add_number(row, total, total->most);
}

static void fill_counter(struct row *row, const struct user_total *total)
{
    add_range(row, total);
    add_number(row, total, total->last);
}

static void fill_event(struct row *row, const struct user_total *total)
{
    add_range(row, total);
    add_number(row, total, user_total_sum(total));
    add(row, total->bytes || row->format != TABLE_TEXT ? NUMBER(total->bytes) : TEXT(""));
}

static void fill_mark(struct row *row, const struct user_total *total)
{
    add(row, NUMBER(total->first_ns));
    add(row, NUMBER(total->last_ns));
}

static void fill_timer(struct row *row, const struct user_total *total)
{
    add(row, NUMBER(total->wall_ns));
    add(row, NUMBER(total->cpu_ns));
    add(row, NUMBER(total->longest_ns));
    add(row, NUMBER(total->starts - MIN(total->starts, total->count)));
}

static void fill_misuse(struct row *row, const struct user_total *total)
{
    const struct instr_misuse_text *text = instr_misuse_text(total->misuse);
    add(row, NUMBER(total->first_ns));
    add(row, TEXT(row->format == TABLE_TEXT ? text->phrase : text->word));
}

#define VALUE(title)              \
    {                             \
        title, format_decimal, 12 \
    }
#define TIME(title)               \
    {                             \
        title, format_duration, 9 \
    }

/* Each table has a name and a count before these columns. */
static const struct layout {
    const char *heading, *name_title;
    void (*fill)(struct row *row, const struct user_total *total);
    struct column columns[MOST_COLUMNS - 1]; /* up to one with no title */
} layouts[USER_TOPICS] = {
    [USER_COUNTERS] = {"Counters",
                       "counter",
                       fill_counter,
                       {VALUE("min"), VALUE("mean"), VALUE("max"), VALUE("last")}},
    [USER_EVENTS] =
        {"Events",
         "event",
         fill_event,
         {VALUE("min"), VALUE("mean"), VALUE("max"), VALUE("sum"), {"bytes", format_size, 9}}},
    [USER_MARKS] = {"Marks", "mark", fill_mark, {TIME("first"), TIME("last")}},
    [USER_TIMERS] =
        {"Timers",
         "timer",
         fill_timer,
         {TIME("wall"), TIME("cpu"), TIME("longest"), {"unfinished", format_count, 10}}},
    [USER_MISUSES] = {"Misuse of <instr.h>",
                      "name",
                      fill_misuse,
                      {TIME("first"), {"misuse", NULL, 0}}},
};

static void write_topic(const UserTotals *totals, enum user_topic topic, Output *output,
                        enum table_format format, uint64_t most_rows)
{
    const struct layout *layout = &layouts[topic];
    const GPtrArray *rows = totals->of[topic];
    guint shown = (guint)MIN(rows->len, most_rows);
    if (format == TABLE_TEXT && !rows->len)
        return;
    size_t width = strlen(layout->name_title), count = 2;
    for (guint i = 0; i < shown; i++)
        width = MAX(width, strlen(((struct user_total *)rows->pdata[i])->name));
    struct column columns[MOST_COLUMNS] = {
        {layout->name_title, NULL, (unsigned)MIN(width, WIDEST_NAME_COLUMN)},
        {"count", format_count, 11},
    };
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    for (const struct column *own = layout->columns; own->title; own++) {
        bool has_unit = format != TABLE_TEXT && own->format == format_duration;
        char *title = g_strconcat(own->title, has_unit ? "_ns" : "", NULL);
        g_ptr_array_add(titles, title);
        columns[count++] = (struct column){title, own->format, own->width};
    }

    struct table table = annex_table_begin(output, format, layout->heading, columns, count);
    for (guint i = 0; i < shown; i++) {
        const struct user_total *total = rows->pdata[i];
        struct row row = {format, {TEXT(total->name), NUMBER(total->count)}, .count = 2};
        layout->fill(&row, total);
        table_row(&table, row.cells);
    }
    annex_table_end(&table, rows->len - shown);
}

#define WRITER(name, topic)                                                                 \
    static void name(void *totals, Output *output, enum table_format format, uint64_t most) \
    {                                                                                       \
        write_topic(totals, topic, output, format, most);                                   \
    }

WRITER(write_counters, USER_COUNTERS)
WRITER(write_events, USER_EVENTS)
WRITER(write_marks, USER_MARKS)
WRITER(write_timers, USER_TIMERS)
WRITER(write_misuses, USER_MISUSES)

static void *analyse(Trace *trace, const Profile *profile, GError **error)
{
    (void)profile, (void)error;
    return user_totals_new(trace);
}

static void free_totals(void *totals)
{
    user_totals_free(totals);
}

const struct annex user_annex = {
    .note_groups = INSTR_NOTE_GROUP(INSTR_USER_NOTES),
    .analyse = analyse,
    .tables = {{"timers", write_timers},
               {"counters", write_counters},
               {"events", write_events},
               {"marks", write_marks},
               {"misuse", write_misuses}},
    .free = free_totals,
};
