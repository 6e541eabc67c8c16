#include "profile.h"

/* Entries and exits take the same path, since no branch predictor can tell which comes next. */
static void consume(void *context, const struct event *events, size_t count)
{
    Profile *profile = context;
    struct profile_row *rows = profile->rows;
    struct totals totals = profile->totals;
    uint32_t running = profile->running;
    uint64_t last_ns = profile->last_ns;
    for (const struct event *event = events; event < events + count; event++) {
        if (G_UNLIKELY(event_is_tracer_work(event))) {
            totals_add_tracer_work(&totals, event);
            continue;
        }
        uint64_t now_ns = program_time_ns(&totals, event);
        rows[running].cost.self_ns += now_ns - last_ns;
        running = event->innermost;
        last_ns = now_ns;

        struct profile_row *row = &rows[event->function];
        uint64_t opens = event_opens(event), step = 2 * opens - 1;
        uint64_t outermost = row->open + opens == 1;
        row->open += step;
        /* Takes away the time of the outermost entry, and adds that of its exit. */
        row->cost.total_ns -= now_ns * step & -outermost;
        row->cost.calls += event->kind == EVENT_ENTER;
        if (G_UNLIKELY(event->kind == EVENT_UNFINISHED))
            row->cost.unfinished++;
    }
    profile->totals = totals;
    profile->running = running;
    profile->last_ns = last_ns;
}

Profile *profile_new(Trace *trace)
{
    Profile *profile = g_new0(Profile, 1);
    profile->rows = g_new0(struct profile_row, trace->functions->len);
    FOR_EACH_THREAD (thread, trace)
        stream_feed(trace, thread, 0, consume, profile);
    profile->rows[FUNCTION_NONE] = (struct profile_row){0};
    for (guint i = 0; i < trace->functions->len; i++)
        totals_add_cost(&profile->totals, &profile->rows[i].cost);
    return profile;
}

void profile_free(Profile *profile)
{
    g_free(profile->rows);
    g_free(profile);
}
