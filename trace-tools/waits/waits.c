#include "waits.h"

#include "each_thread.h"
#include "reader/team.h"
#include "retrace.h"

enum {
    DELAYS_PER_BATCH = 1 << 16,
    DELAYS_PER_THREAD = 256, /* in a batch, on average, which pays for reading a block again */
};

struct question {
    uint64_t time_ns;
    size_t answer;
};

struct busy {
    struct key key; /* a row's address, and a path */
    uint64_t wait_ns;
};

struct tally {
    Trace *trace;
    CallPaths *paths;
    GHashTable *rows, *busy;
    GArray *batch;      /* delays whose causes have yet to be looked up */
    GArray **questions; /* for each thread */
    uint64_t *answers;  /* two paths for each of the batch */
};

const char *delay_kind_word(enum delay_kind kind)
{
    static const char *const words[] = {[DELAY_LATE_SENDER] = "late_sender",
                                        [DELAY_LATE_RECEIVER] = "late_receiver",
                                        [DELAY_COLLECTIVE] = "collective",
                                        [DELAY_FINALIZE] = "finalize",
                                        [DELAY_BARRIER] = "barrier",
                                        [DELAY_LOCK] = "lock",
                                        [DELAY_CONDITION] = "condition",
                                        [DELAY_SEMAPHORE] = "semaphore",
                                        [DELAY_JOIN] = "join",
                                        [DELAY_START] = "start"};
    return words[kind];
}

static void ask(struct tally *tally, uint32_t thread, uint64_t time_ns, size_t answer)
{
    if (!tally->questions[thread])
        tally->questions[thread] = g_array_new(false, false, sizeof(struct question));
    struct question question = {MIN(time_ns, trace_thread(tally->trace, thread)->node->end_ns),
                                answer};
    g_array_append_val(tally->questions[thread], question);
}

static int asked_earlier(const void *first, const void *second)
{
    const struct question *a = first, *b = second;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void answer(void *context, const struct thread *thread)
{
    struct tally *tally = context;
    GArray *questions = tally->questions[thread->index];
    if (!questions)
        return;
    g_array_sort(questions, asked_earlier);
    g_autoptr(Retrace) retrace = retrace_new(tally->trace, thread, tally->paths);
    for (guint i = 0; i < questions->len; i++) {
        const struct question *question = &g_array_index(questions, struct question, i);
        tally->answers[question->answer] =
            retrace_path(retrace, question->time_ns, true, &(uint64_t){0});
    }
}

static void take_answers(void *answers, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)answers)[i] |= ((const uint64_t *)bytes)[i];
}

static void add_to_row(struct tally *tally, const struct delay *delay, const uint64_t answers[2])
{
    const struct call_path *path = call_paths_find(tally->paths, delay->path)->shown;
    const struct call_path *cause_path =
        call_paths_find(tally->paths, delay->cause_path ? delay->cause_path : answers[1])->shown;
    struct key key = KEY(BOTH(delay->thread, delay->kind),
                         BOTH(delay->cause_node, delay->cause_thread), path->key, cause_path->key);
    struct wait_row *row = KEYED_ENTRY(struct wait_row, tally->rows, key);
    uint64_t wait_ns = delay->end_ns - delay->begin_ns;
    row->kind = delay->kind;
    row->thread = trace_thread(tally->trace, delay->thread);
    row->path = path;
    row->cause_node = delay->cause_node;
    row->count++;
    row->wait_ns += wait_ns;
    row->longest_ns = MAX(row->longest_ns, wait_ns);
    row->unfinished += delay->is_unfinished;
    if (delay->cause_thread == NO_THREAD)
        return;
    row->cause = trace_thread(tally->trace, delay->cause_thread);
    row->cause_path = cause_path;
    const struct call_path *busy_path = call_paths_find(tally->paths, answers[0])->shown;
    struct busy *busy = KEYED_ENTRY(struct busy, tally->busy, KEY((uintptr_t)row, busy_path->key));
    busy->wait_ns += wait_ns;
    if (busy->wait_ns > row->busy_ns || !row->busy_path) {
        row->busy_ns = busy->wait_ns;
        row->busy_path = busy_path;
    }
}

static void finish_batch(struct tally *tally)
{
    const struct delay *delays = (struct delay *)(void *)tally->batch->data;
    size_t count = tally->batch->len;
    g_autofree uint64_t *answers = tally->answers = g_new0(uint64_t, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        const struct delay *delay = &delays[i];
        if (delay->cause_thread == NO_THREAD)
            continue;
        uint64_t middle_ns = delay->begin_ns + (delay->end_ns - delay->begin_ns) / 2;
        ask(tally, delay->cause_thread, MIN(middle_ns, delay->cause_ns), 2 * i);
        if (!delay->cause_path)
            ask(tally, delay->cause_thread, delay->cause_ns, 2 * i + 1);
    }
    each_thread(tally->trace, answer, tally);
    team_pool(answers, 2 * count * sizeof *answers, take_answers, answers);
    call_paths_pool(tally->paths);
    for (size_t i = 0; i < count; i++)
        add_to_row(tally, &delays[i], answers + 2 * i);
    for (guint i = 0; i < tally->trace->every_thread->len; i++)
        g_clear_pointer(&tally->questions[i], g_array_unref);
    g_array_set_size(tally->batch, 0);
}

/* --tag and --lock each leave out the waits of other kinds, but not one another's. */
static bool has_chosen_object(const Trace *trace, const struct delay *delay)
{
    const struct focus *focus = &trace->focus;
    struct wait wait = {.kind = delay->kind == DELAY_JOIN ? INSTR_WAIT_JOIN : INSTR_WAIT_MUTEX,
                        .object = delay->object};
    return (!focus->tags && !focus->locks) ||
           (focus->tags && delay->has_tag && ranges_have(focus->tags, (uint32_t)delay->tag)) ||
           (focus->locks && delay->has_object &&
            wait_is_in_focus(trace, trace_thread(trace, delay->thread)->node, &wait));
}

static void take_delay(void *context, const struct delay *whole)
{
    struct tally *tally = context;
    const struct focus *focus = &tally->trace->focus;
    struct delay delay = *whole;
    delay.begin_ns = MAX(delay.begin_ns, focus->since_ns);
    delay.end_ns = MIN(delay.end_ns, focus->until_ns);
    /* After SIGKILL a node's time ends with its last event, which may be the wait's start. */
    bool is_empty =
        delay.is_unfinished ? delay.end_ns < delay.begin_ns : delay.end_ns <= delay.begin_ns;
    if (delay.kind == DELAY_START || is_empty ||
        whole->end_ns - whole->begin_ns < focus->min_duration_ns ||
        trace_thread(tally->trace, delay.thread)->is_set_aside ||
        !has_chosen_object(tally->trace, &delay) ||
        !call_paths_find(tally->paths, delay.path)->is_in_focus)
        return;
    g_array_append_val(tally->batch, delay);
    if (tally->batch->len >=
        MAX(DELAYS_PER_BATCH, (size_t)tally->trace->every_thread->len * DELAYS_PER_THREAD))
        finish_batch(tally);
}

static bool hangs_in_mpi(const struct wait_row *row)
{
    return row->unfinished && row->kind <= DELAY_FINALIZE;
}

static int graver_first(const void *first, const void *second)
{
    const struct wait_row *a = *(struct wait_row **)first, *b = *(struct wait_row **)second;
    if (hangs_in_mpi(a) != hangs_in_mpi(b))
        return hangs_in_mpi(b) - hangs_in_mpi(a);
    return (a->wait_ns < b->wait_ns) - (a->wait_ns > b->wait_ns);
}

GPtrArray *waits_add_up(Trace *trace, CallPaths *paths, GPtrArray *gaps)
{
    g_autoptr(GHashTable) rows = keyed_new();
    g_autoptr(GHashTable) busy = keyed_new();
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(struct delay));
    g_autofree GArray **questions = g_new0(GArray *, trace->every_thread->len);
    struct tally tally = {trace, paths, rows, busy, batch, questions, NULL};
    delays_read(trace, paths, gaps, take_delay, &tally);
    finish_batch(&tally);
    return keyed_take(rows, graver_first);
}
