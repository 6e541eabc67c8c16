#include "team.h"

#include <string.h>

struct team team = {.size = 1};

static uint64_t node_events(const struct node *node)
{
    uint64_t events = 0;
    FOR_EACH (struct thread, thread, node->threads)
        events += thread->events;
    return events;
}

static int largest_first(const void *first, const void *second)
{
    uint64_t a = node_events(*(struct node **)first), b = node_events(*(struct node **)second);
    return (a < b) - (a > b);
}

void team_share_out(Trace *trace)
{
    if (team.size == 1)
        return;
    g_autoptr(GPtrArray) nodes = g_ptr_array_copy(trace->nodes, NULL, NULL);
    g_ptr_array_set_free_func(nodes, NULL);
    g_ptr_array_sort(nodes, largest_first);
    g_autofree uint64_t *loads = g_new0(uint64_t, team.size);
    FOR_EACH (struct node, node, nodes) {
        node->reader = 0;
        for (uint32_t member = 1; member < team.size; member++)
            if (loads[member] < loads[node->reader])
                node->reader = member;
        loads[node->reader] += node_events(node) + 1;
    }
}

void team_pool(const void *bytes, size_t size, finding_consumer *take, void *context)
{
    g_autoptr(GPtrArray) all = team.exchange ? team.exchange(bytes, size) : NULL;
    for (guint member = 0; all && member < all->len; member++) {
        const void *found = g_bytes_get_data(all->pdata[member], &size);
        if (member != team.member)
            take(context, found, size);
    }
}

struct outline {
    uint64_t nodes, functions, events, duration_ns;
    bool agrees;
};

static void compare_outline(void *context, const void *bytes, size_t size)
{
    struct outline *own = context;
    own->agrees &= memcmp(own, bytes, size) == 0;
}

bool team_agrees(const Trace *trace)
{
    struct outline own = {trace->nodes->len, trace->functions->len, trace_count(trace).events,
                          trace_duration_ns(trace), true};
    team_pool(&own, offsetof(struct outline, agrees), compare_outline, &own);
    return own.agrees;
}

static void add_problems(void *trace, const void *bytes, size_t size)
{
    for (const char *text = bytes; size && text < (const char *)bytes + size;
         text += strlen(text) + 1)
        trace_add_problem(trace, "%s", text);
}

void team_pool_problems(Trace *trace)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    FOR_EACH (char, problem, trace->problems)
        g_string_append_len(texts, problem, (gssize)strlen(problem) + 1);
    team_pool(texts->str, texts->len, add_problems, trace);
}
