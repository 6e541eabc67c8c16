/* Reads the chosen metrics at each entry and exit. The tools work out the differences. */
#include "counters.h"
#include "message.h"
#include "note.h"
#include "probe.h"
#include "quantity.h"
#include "recorders.h"
#include "settings.h"
#include "threads.h"

#include <string.h>
#include <sys/resource.h>

#define BIT(metric) (1U << INSTR_METRIC_##metric)

enum {
    LONGEST_READING = INSTR_MAX_VARINT + INSTR_METRIC_COUNT * (1 + INSTR_MAX_VARINT)
};

static unsigned chosen;

const char *read_INSTR_METRICS(const char *value)
{
#define NAME(identifier, name, ...) name,
#define LISTED(identifier, name, ...) " " name
    static const char *const names[] = {INSTR_ALL_METRICS(NAME)};
    unsigned metrics = 0;
    for (char item[32]; list_next(&value, item, sizeof item);) {
        size_t i = 0;
        while (i < COUNT_OF(names) && strcmp(item, names[i]) != 0)
            i++;
        if (i == COUNT_OF(names))
            return "a list of" INSTR_ALL_METRICS(LISTED);
        metrics |= 1U << i;
    }
    chosen = metrics;
    return NULL;
}

/* Returns a bit for each value. The CPU clock comes last, nearest to the note's own time. */
static unsigned measure(uint64_t *values)
{
    unsigned measured = counters_read(values);
    if (chosen & (BIT(faults) | BIT(switches))) {
        struct rusage usage;
        usage.ru_minflt = usage.ru_majflt = usage.ru_nvcsw = usage.ru_nivcsw = 0;
        if (sys(SYS_getrusage, RUSAGE_THREAD, &usage) == 0)
            measured |= chosen & (BIT(faults) | BIT(switches));
        values[INSTR_METRIC_faults] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
        values[INSTR_METRIC_switches] = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    }
    struct timespec time = {0, 0};
    if (chosen & BIT(cpu) && sys(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time) == 0)
        measured |= BIT(cpu);
    values[INSTR_METRIC_cpu] = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return measured;
}

static size_t encode(uint8_t *bytes, uint32_t thread, unsigned measured, const uint64_t *values)
{
    uint8_t *end = instr_put_varint(bytes, thread);
    for (unsigned metric = 0; metric < INSTR_METRIC_COUNT; metric++)
        if (measured & 1U << metric)
            end = instr_put_varint(instr_put_varint(end, metric), values[metric]);
    return (size_t)(end - bytes);
}

/* There is no thread yet when the probe's cost is first measured. */
static void take_reading(void)
{
    const struct thread *thread = this_cursor->thread;
    uint64_t values[INSTR_METRIC_COUNT];
    uint8_t bytes[LONGEST_READING];
    unsigned measured = measure(values);
    if (measured & COUNTERS_RESTARTED)
        note_attach(INSTR_NOTE_COUNTERS_RESTART, "", 0);
    note_record(INSTR_NOTE_METRICS, bytes,
                encode(bytes, thread ? thread->buffer.head.thread : 0, measured, values));
}

static void start(void)
{
    if (chosen && settings.mode == INSTR_MODE_PROFILE) {
        message("ignoring INSTR_METRICS: INSTR_MODE=profile keeps only calls");
        chosen = 0;
    }
    chosen = counters_start(chosen);
    if (chosen)
        probe_observer = take_reading;
}

/* A forked child is inside calls already, and has no entry to measure them from. */
static void thread_begins(struct buffer *buffer)
{
    if (!chosen)
        return;
    counters_open();
    if (!buffer->packer.depth)
        return;
    uint64_t values[INSTR_METRIC_COUNT];
    uint8_t bytes[LONGEST_READING];
    unsigned measured = measure(values);
    buffer_note(buffer, INSTR_NOTE_METRICS, bytes,
                encode(bytes, buffer->head.thread, measured, values));
}

static void thread_ends(void)
{
    if (!chosen)
        return;
    if (this_cursor->thread)
        take_reading();
    uint64_t mask = signals_block();
    counters_close();
    signals_restore(mask);
}

static void process_ends(enum instr_end how)
{
    if (chosen && this_cursor->thread && how != INSTR_END_UNKNOWN)
        take_reading();
}

const struct recorder metrics_recorder = {.start = start,
                                          .after_fork = counters_after_fork,
                                          .thread_begins = thread_begins,
                                          .thread_ends = thread_ends,
                                          .process_ends = process_ends};
