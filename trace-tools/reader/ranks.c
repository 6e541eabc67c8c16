#include "ranks.h"

#include "instr_message_notes.h"

#include <inttypes.h>
#include <string.h>

#define LACKS "the job is missing "

enum {
    MOST_RANGES = 8
};

bool node_is_of_job(const struct node *node)
{
    return node->head.ranks || node->head.rank || node->head.number >= instr_rank_stride(0);
}

struct ranges {
    GString *text;
    uint64_t shown, left_out;
};

static void add_range(struct ranges *ranges, uint64_t first, uint64_t end)
{
    if (first >= end)
        return;
    if (ranges->shown == MOST_RANGES) {
        ranges->left_out += end - first;
        return;
    }
    g_string_append_printf(ranges->text, "%s%" PRIu64, ranges->shown++ ? ", " : "", first);
    if (end > first + 1)
        g_string_append_printf(ranges->text, "-%" PRIu64, end - 1);
}

static void end_ranges(const struct ranges *ranges)
{
    if (ranges->left_out)
        g_string_append_printf(ranges->text, " and %" PRIu64 " more", ranges->left_out);
}

void append_ranges(GString *text, const GArray *numbers)
{
    struct ranges ranges = {.text = text};
    const uint32_t *number = (const uint32_t *)(void *)numbers->data;
    for (guint first = 0, last = 0; first < numbers->len; first = ++last) {
        while (last + 1 < numbers->len && number[last + 1] - number[last] <= 1)
            last++;
        add_range(&ranges, number[first], (uint64_t)number[last] + 1);
    }
    end_ranges(&ranges);
}

static int compare_nodes(const void *first, const void *second)
{
    const struct instr_node_head *a = &(*(struct node **)first)->head;
    const struct instr_node_head *b = &(*(struct node **)second)->head;
    if (a->run_id != b->run_id)
        return a->run_id > b->run_id ? 1 : -1;
    if (a->rank != b->rank)
        return a->rank > b->rank ? 1 : -1;
    return (a->number > b->number) - (a->number < b->number);
}

/* `nodes` are those of one run, by rank. */
static void check_job(Trace *trace, struct node *const *nodes, guint count)
{
    uint32_t ranks = nodes[0]->head.ranks, stride = instr_rank_stride(ranks);
    g_autoptr(GString) text = g_string_new(NULL);
    struct ranges missing = {.text = text};
    uint64_t next_rank = 0, next_number = 0, present = 0;
    for (guint i = 0; i < count; i++) {
        const struct instr_node_head *head = &nodes[i]->head;
        if (head->rank >= next_rank) {
            add_range(&missing, next_rank, head->rank);
            next_number = head->rank;
            next_rank = (uint64_t)head->rank + 1;
            present++;
        }
        /* A merge of several runs has moved the numbers. */
        if (head->number > next_number && (head->number - next_number) % stride == 0 &&
            count == trace->nodes->len)
            trace_add_problem(trace, LACKS "the file of node %" PRIu64 ", of rank %" PRIu32,
                              next_number, head->rank);
        next_number = (uint64_t)head->number + stride;
    }
    add_range(&missing, next_rank, ranks);
    end_ranges(&missing);
    uint64_t all = MAX(ranks, next_rank);
    if (text->len)
        trace_add_problem(trace,
                          LACKS "rank%s %s of its %" PRIu64
                                ": not traced, or the files are on another host",
                          all - present > 1 ? "s" : "", text->str, all);
}

void note_missing_ranks(Trace *trace, bool expects_all)
{
    for (guint i = trace->problems->len; i--;) {
        if (strstr(trace->problems->pdata[i], LACKS)) {
            g_ptr_array_remove_index(trace->problems, i);
            expects_all = true;
        }
    }
    if (!expects_all)
        return;
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(trace->nodes, NULL, NULL);
    g_ptr_array_set_free_func(sorted, NULL);
    g_ptr_array_sort(sorted, compare_nodes);
    struct node **nodes = (struct node **)sorted->pdata;
    for (guint first = 0, end; first < sorted->len; first = end) {
        for (end = first;
             end < sorted->len && nodes[end]->head.run_id == nodes[first]->head.run_id;)
            end++;
        if (node_is_of_job(nodes[end - 1]))
            check_job(trace, nodes + first, end - first);
    }
}
