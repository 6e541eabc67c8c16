/*
 * For any seed: a child drives the real runtime through random calls, jumps and naps and then ends
 * in a random way, and the reader must give back exactly those events, from the run and merged.
 */
#include "export/merged.h"
#include "import/trace_open.h"
#include "instr_probe.h"
#include "reader/runs.h"
#include "reader/stream.h"
#include "suite.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEEDS = 40,
    MOST_FUNCTIONS = 70000, /* more than fit a packed event's 16 bits */
};

struct step {
    enum event_kind kind;
    uint32_t function;
    uint32_t nap_us; /* before it */
    uint32_t depth;  /* after it */
};

static GArray *random_steps(GRand *random)
{
    const uint32_t function_counts[] = {1, 30, 30, 3000, 3000, MOST_FUNCTIONS};
    uint32_t functions =
        function_counts[g_rand_int_range(random, 0, G_N_ELEMENTS(function_counts))];
    uint32_t length = functions == MOST_FUNCTIONS ? 200000 : 1U << g_rand_int_range(random, 1, 19);
    double enter_share = g_rand_double_range(random, 0.45, 0.52);
    double jump_share = g_rand_boolean(random) ? 0.001 : 0;
    GArray *steps = g_array_new(false, false, sizeof(struct step));
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));

    for (uint32_t entered = 0; steps->len < length;) {
        double choice = g_rand_double(random);
        struct step step = {.nap_us = g_rand_int_range(random, 0, 20000) ? 0 : 300};
        if (!stack->len || choice < enter_share) {
            step.kind = EVENT_ENTER;
            step.function = entered < functions
                                ? entered++
                                : (uint32_t)g_rand_int_range(random, 0, (int)functions);
            g_array_append_val(stack, step.function);
            step.depth = stack->len;
            g_array_append_val(steps, step);
            continue;
        }
        step.kind = choice > 1 - jump_share && stack->len > 1 ? EVENT_UNWIND : EVENT_EXIT;
        step.depth = step.kind == EVENT_EXIT
                         ? stack->len - 1
                         : (uint32_t)g_rand_int_range(random, 1, (int)stack->len);
        for (; stack->len > step.depth; step.nap_us = 0) {
            step.function = g_array_index(stack, uint32_t, stack->len - 1);
            g_array_set_size(stack, stack->len - 1);
            g_array_append_val(steps, step);
        }
    }
    return steps;
}

static void play(const GArray *steps, int ending)
{
    static unsigned sites[MOST_FUNCTIONS];
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path =
        g_strconcat(g_path_get_dirname(program), "/../../lib/libinstr.so", NULL);
    void *runtime = dlopen(path, RTLD_NOW);
    if (!runtime)
        _exit(EXIT_FAILURE);
    __typeof__(__instr_enter) *enter = dlsym(runtime, "__instr_enter");
    __typeof__(__instr_exit) *leave = dlsym(runtime, "__instr_exit");
    __typeof__(__instr_back_at) *back_at = dlsym(runtime, "__instr_back_at");

    for (const struct step *step = (void *)steps->data, *end = step + steps->len; step < end;
         step++) {
        char where[32] = "";
        if (step->nap_us)
            g_usleep(step->nap_us);
        if (step->kind == EVENT_ENTER && !sites[step->function])
            g_snprintf(where, sizeof where, "%u\tf\tfile", step->function);
        if (step->kind == EVENT_ENTER && enter(&sites[step->function], where) != step->depth)
            _exit(EXIT_FAILURE);
        if (step->kind == EVENT_EXIT)
            leave(step->depth + 1);
        if (step->kind == EVENT_UNWIND)
            back_at(step->depth);
    }
    raise(ending);
}

static void assert_holds(Trace *trace, const GArray *steps)
{
    ck_assert_ptr_nonnull(trace);
    const struct node *node = trace->nodes->pdata[0];
    g_autoptr(Stream) stream = stream_new(trace, part_whole(node->threads->pdata[0]));
    const struct step *step = (void *)steps->data, *end = step + steps->len;
    uint64_t last_ns = 0, last_step_ns = 0, unfinished = 0;
    struct event events[100];
    for (size_t count; (count = stream_read(stream, events, 1 + last_ns % G_N_ELEMENTS(events)));) {
        for (const struct event *event = events; event < events + count; event++) {
            bool in_order = event->time_ns >= last_ns;
            last_ns = event->time_ns;
            unfinished += event->kind == EVENT_UNFINISHED;
            if (in_order && (event_is_tracer_work(event) || event->kind == EVENT_UNFINISHED))
                continue;
            /* One assertion for each event would take Check minutes. */
            if (!in_order || step == end || event->kind != step->kind ||
                trace_function(trace, event->function)->line != step->function ||
                event->time_ns - last_step_ns < step->nap_us * 990)
                ck_abort_msg("step %td differs", step - (struct step *)(void *)steps->data);
            last_step_ns = event->time_ns;
            step++;
        }
    }
    ck_assert_ptr_eq(step, end);
    ck_assert_uint_eq(unfinished, end[-1].depth);
    ck_assert_uint_eq(trace->problems->len, 0);
}

START_TEST(what_is_recorded_is_read)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GArray) steps = random_steps(random);
    g_autofree char *folder = g_dir_make_tmp("instr-round-trip-XXXXXX", NULL);
    g_autofree char *merged = g_build_filename(folder, "merged", NULL);
    int ending = g_rand_boolean(random) ? SIGKILL : SIGABRT, status;
    g_setenv("INSTR_DIR", folder, true);
    g_setenv("INSTR_CLOCK", _i % 4 ? "auto" : "system", true);
    g_setenv("INSTR_BUFFER_DIR", _i % 5 ? "" : folder, true);
    pid_t child = fork();
    if (!child)
        play(steps, ending);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == ending);

    g_autofree char *run = newest_run(folder);
    g_autoptr(Trace) recorded = trace_open((const char *[]){run, NULL}, NULL);
    assert_holds(recorded, steps);
    g_autoptr(Output) output = output_open(merged, NULL);
    export_merged(recorded, output);
    ck_assert(output_finish(output, NULL));
    g_autoptr(Trace) reopened = trace_open((const char *[]){merged, NULL}, NULL);
    assert_holds(reopened, steps);

    const char *made[] = {((struct node *)recorded->nodes->pdata[0])->path, run, merged, folder};
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++)
        ck_assert_int_eq(g_remove(made[i]), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_is_recorded_is_read, 0, SEEDS);
}
