/* The columns and tables of the classes locks, io and memory. */
#include "annex.h"
#include "annex_table.h"
#include "watch_sums.h"

#define COUNT(title, for_people)                   \
    {                                              \
        title, {for_people, format_count, 9}, NULL \
    }
#define TIME(title, for_people)                       \
    {                                                 \
        title, {for_people, format_duration, 9}, NULL \
    }
#define SIZE(title, for_people)                   \
    {                                             \
        title, {for_people, format_size, 9}, NULL \
    }
#define NUMBERED(title, for_people)                                       \
    {                                                                     \
        title, {for_people, format_decimal, sizeof(for_people) - 1}, NULL \
    }
#define WORDS(title, for_people, width)        \
    {                                          \
        title, {for_people, NULL, width}, NULL \
    }

enum {
    MOST_COLUMNS = 16
};

struct listing {
    const char *heading;
    struct extra_column columns[MOST_COLUMNS]; /* up to one with no title */
    /* `scratch` has room for a lock's name. */
    void (*fill)(const struct watch_sums *sums, const void *row, struct cell *cells, char *scratch);
};

#define FILL(cells, ...) \
    memcpy(cells, (struct cell[]){__VA_ARGS__}, sizeof((struct cell[]){__VA_ARGS__}))

static void write_listing(const struct watch_sums *sums, const struct listing *listing,
                          const GPtrArray *rows, Output *output, enum table_format format,
                          uint64_t most_rows)
{
    bool for_people = format == TABLE_TEXT;
    if (for_people && !rows->len)
        return;
    struct column columns[MOST_COLUMNS];
    size_t shown[MOST_COLUMNS], count = 0;
    for (size_t i = 0; listing->columns[i].title; i++) {
        columns[count] = listing->columns[i].for_people;
        if (!for_people)
            columns[count].title = listing->columns[i].title;
        if (columns[count].title)
            shown[count++] = i;
    }
    struct table table = annex_table_begin(output, format, listing->heading, columns, count);
    for (guint row = 0; row < MIN(rows->len, most_rows); row++) {
        struct cell cells[MOST_COLUMNS];
        char scratch[WAIT_OBJECT_SIZE];
        listing->fill(sums, rows->pdata[row], cells, scratch);
        for (size_t i = 0; i < count; i++)
            cells[i] = cells[shown[i]];
        table_row(&table, cells);
    }
    annex_table_end(&table, rows->len - MIN(rows->len, most_rows));
}

static struct cell function_cell(const struct watch_sums *sums, uint64_t function)
{
    return TEXT(function == FUNCTION_UNKNOWN
                    ? "(outside traced calls)"
                    : trace_function(sums->trace, (uint32_t)function)->name);
}

static void fill_lock(const struct watch_sums *sums, const void *row, struct cell *cells,
                      char *scratch)
{
    const struct lock_sum *sum = row;
    enum instr_wait_kind kind = (enum instr_wait_kind)sum->key.kind;
    FILL(cells, TEXT(wait_kind_word(kind)), TEXT(sum->name),
         TEXT(wait_object_text(scratch, kind, sum->key.object)), NUMBER(sum->key.node),
         NUMBER(sum->waits), NUMBER(sum->wait_ns), NUMBER(sum->longest_ns), NUMBER(sum->timeouts),
         NUMBER(sum->unfinished),
         sum->largest_share ? NUMBER(sum->largest_share->key.waker - 1) : TEXT(""),
         function_cell(sums, sum->key.function));
}

static void write_locks(void *result, Output *output, enum table_format format, uint64_t most_rows)
{
    static const struct listing listing = {
        "Waits for locks",
        {WORDS("kind", "kind", 9), WORDS("lock", "lock", 20), WORDS("address", NULL, 0),
         NUMBERED("node", "node"), COUNT("waits", "waits"), TIME("wait_ns", "waited"),
         TIME("longest_ns", "longest"), COUNT("timeouts", "timeouts"), COUNT("unfinished", NULL),
         NUMBERED("ended_by", "ended by thread"), WORDS("function", "function", 0)},
        fill_lock};
    const struct watch_sums *sums = result;
    write_listing(sums, &listing, sums->locks, output, format, most_rows);
}

static void fill_blocked(const struct watch_sums *sums, const void *row, struct cell *cells,
                         char *scratch)
{
    const struct blocked_thread *blocked = row;
    const struct wait *wait = &blocked->wait;
    FILL(cells, TEXT(wait_kind_word(wait->kind)), TEXT(blocked->name),
         TEXT(wait_object_text(scratch, wait->kind, wait->object)),
         NUMBER(blocked->thread->node->head.number), NUMBER(blocked->thread->number),
         NUMBER(wait->duration_ns), blocked->holder ? NUMBER(blocked->holder->number) : TEXT(""),
         function_cell(sums, blocked->function));
}

static void write_blocked(void *result, Output *output, enum table_format format,
                          uint64_t most_rows)
{
    static const struct listing listing = {
        "Still waiting at the end",
        {WORDS("kind", "kind", 9), WORDS("lock", "lock", 20), WORDS("address", NULL, 0),
         NUMBERED("node", "node"), NUMBERED("thread", "thread"), TIME("wait_ns", "at least"),
         NUMBERED("held_by", "held by thread"), WORDS("function", "function", 0)},
        fill_blocked};
    const struct watch_sums *sums = result;
    write_listing(sums, &listing, sums->blocked, output, format, most_rows);
}

static void fill_file(const struct watch_sums *sums, const void *row, struct cell *cells,
                      char *scratch)
{
    (void)scratch;
    const struct file_sum *sum = row;
#define KIND(kind) NUMBER(sum->of[INSTR_IO_##kind].calls), NUMBER(sum->of[INSTR_IO_##kind].ns)
    FILL(cells, NUMBER(sum->all_ns), KIND(READ), NUMBER(sum->of[INSTR_IO_READ].bytes), KIND(WRITE),
         NUMBER(sum->of[INSTR_IO_WRITE].bytes), KIND(SYNC), KIND(OPEN), NUMBER(sum->errors),
         TEXT(trace_function(sums->trace, sum->file)->name));
}

static void write_files(void *result, Output *output, enum table_format format, uint64_t most_rows)
{
    static const struct listing listing = {
        "Input and output",
        {TIME("io_ns", "time"), COUNT("reads", "reads"), TIME("read_ns", NULL),
         SIZE("read_bytes", "read"), COUNT("writes", "writes"), TIME("write_ns", NULL),
         SIZE("written_bytes", "written"), NUMBERED("syncs", "syncs"), TIME("sync_ns", NULL),
         NUMBERED("opens", "opens"), TIME("open_ns", NULL), NUMBERED("errors", "errors"),
         WORDS("file", "file", 0)},
        fill_file};
    const struct watch_sums *sums = result;
    write_listing(sums, &listing, sums->files, output, format, most_rows);
}

/* Its rows point into the sums of allocated bytes. */
static void fill_allocator(const struct watch_sums *sums, const void *row, struct cell *cells,
                           char *scratch)
{
    (void)scratch;
    size_t function = (size_t)((const uint64_t *)row - sums->of_function[SUM_ALLOCATED_BYTES]);
    FILL(cells, NUMBER(sums->of_function[SUM_ALLOCATED_BYTES][function]),
         NUMBER(sums->of_function[SUM_ALLOCATIONS][function]),
         NUMBER(sums->of_function[SUM_LARGEST_ALLOCATION][function]),
         function_cell(sums, function));
}

static int compare_bytes(const void *a, const void *b)
{
    return descending(**(uint64_t *const *)a, **(uint64_t *const *)b);
}

static void write_memory(void *result, Output *output, enum table_format format, uint64_t most_rows)
{
    static const struct listing listing = {
        "Allocations",
        {SIZE("allocated_bytes", "allocated"), COUNT("allocations", "blocks"),
         SIZE("largest_bytes", "largest"), WORDS("function", "function", 0)},
        fill_allocator};
    const struct watch_sums *sums = result;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < sums->trace->functions->len; i++)
        if (sums->of_function[SUM_ALLOCATIONS][i])
            g_ptr_array_add(rows, &sums->of_function[SUM_ALLOCATED_BYTES][i]);
    g_ptr_array_sort(rows, compare_bytes);
    write_listing(sums, &listing, rows, output, format, most_rows);
}

static void fill_heap(const struct watch_sums *sums, const void *row, struct cell *cells,
                      char *scratch)
{
    (void)scratch;
    const struct heap_sum *sum = row;
    FILL(cells, NUMBER(sum->node->head.number), NUMBER(sum->last_bytes), NUMBER(sum->peak_bytes),
         NUMBER(sum->peak_ns), function_cell(sums, sum->peak_function));
}

static void write_heaps(void *result, Output *output, enum table_format format, uint64_t most_rows)
{
    static const struct listing listing = {
        "Heap",
        {NUMBERED("node", "node"), SIZE("end_bytes", "at end"), SIZE("peak_bytes", "peak"),
         TIME("peak_time_ns", "after"), WORDS("peak_function", "in function", 0)},
        fill_heap};
    const struct watch_sums *sums = result;
    write_listing(sums, &listing, sums->heaps, output, format, most_rows);
}

static void add_columns(void *result, GArray *columns)
{
    static const struct {
        enum instr_watch_note needs;
        struct extra_column column;
    } all[] = {
        [SUM_WAITS] = {INSTR_NOTE_WAIT, COUNT("waits", NULL)},
        [SUM_WAIT_NS] = {INSTR_NOTE_WAIT, TIME("wait_ns", "waited")},
        [SUM_IO_NS] = {INSTR_NOTE_IO, TIME("io_ns", "in I/O")},
        [SUM_READ_BYTES] = {INSTR_NOTE_IO, SIZE("read_bytes", NULL)},
        [SUM_WRITTEN_BYTES] = {INSTR_NOTE_IO, SIZE("written_bytes", NULL)},
        [SUM_ALLOCATIONS] = {INSTR_NOTE_ALLOCATION, COUNT("allocations", NULL)},
        [SUM_ALLOCATED_BYTES] = {INSTR_NOTE_ALLOCATION, SIZE("allocated_bytes", "allocated")},
    };
    const struct watch_sums *sums = result;
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        struct extra_column column = all[i].column;
        column.of_function = sums->of_function[i];
        if (sums->trace->note_groups & INSTR_NOTE_GROUP(all[i].needs))
            g_array_append_val(columns, column);
    }
}

static void *analyse(Trace *trace, const Profile *profile, GError **error)
{
    (void)profile, (void)error;
    return watch_sums_new(trace);
}

static void free_sums(void *result)
{
    watch_sums_free(result);
}

const struct annex watch_annex = {
    .note_groups = WATCH_NOTE_GROUPS,
    .analyse = analyse,
    .add_columns = add_columns,
    .tables = {{"locks", write_locks},
               {"blocked", write_blocked},
               {"io", write_files},
               {"memory", write_memory},
               {"heap", write_heaps}},
    .free = free_sums,
};
