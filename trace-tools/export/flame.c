/* A flame graph as SVG with no script: callees stand on their callers, ordered by name. */
#include "output/format.h"
#include "stacks.h"

#include <inttypes.h>

enum {
    WIDTH = 1200,
    MARGIN = 10,
    HEADING_HEIGHT = 50,
    ROW_HEIGHT = 16,
    NARROWEST_LABEL = 20,
    FINEST_SHARE = 10 * WIDTH, /* a frame under a tenth of a pixel is not drawn */
};

struct frame {
    uint64_t start_ns;
    uint64_t callees_ns;
    uint32_t row;
};

struct graph {
    const Trace *trace;
    const CallTree *stacks;
    Output *output;
    struct frame *frames; /* for each path */
    uint64_t whole_ns;
    uint32_t rows;
};

/* XML forbids two characters that are otherwise printable. */
static char *xml_text(const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    GString *result = g_string_new(escaped);
    g_string_replace(result, "\uFFFE", "\uFFFD", 0);
    g_string_replace(result, "\uFFFF", "\uFFFD", 0);
    return g_string_free(result, false);
}

static const char *path_name(const struct graph *graph, uint32_t path)
{
    if (path == ROOT_PATH)
        return "all";
    return trace_function(graph->trace, call_tree_path(graph->stacks, path)->function)->name;
}

static int by_name(const void *first, const void *second, void *graph)
{
    return strcmp(path_name(graph, *(const uint32_t *)first),
                  path_name(graph, *(const uint32_t *)second));
}

/* Returns the paths that are wide enough to draw, callers first. */
static GArray *lay_out(struct graph *graph)
{
    GArray *drawn = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t number = 1; number < graph->stacks->paths->len; number++)
        if (call_tree_path(graph->stacks, number)->cost.total_ns > graph->whole_ns / FINEST_SHARE)
            g_array_append_val(drawn, number);

    g_autoptr(GArray) sorted = g_array_copy(drawn);
    g_array_sort_with_data(sorted, by_name, graph);
    for (guint i = 0; i < sorted->len; i++) {
        uint32_t number = g_array_index(sorted, uint32_t, i);
        const struct path *path = call_tree_path(graph->stacks, number);
        graph->frames[number].start_ns = graph->frames[path->parent].callees_ns;
        graph->frames[path->parent].callees_ns += path->cost.total_ns;
    }
    for (guint i = 0; i < drawn->len; i++) {
        uint32_t number = g_array_index(drawn, uint32_t, i);
        const struct frame *caller = &graph->frames[call_tree_path(graph->stacks, number)->parent];
        graph->frames[number].start_ns += caller->start_ns;
        graph->frames[number].row = caller->row + 1;
        graph->rows = MAX(graph->rows, caller->row + 2);
    }
    return drawn;
}

/* An inner svg element cuts the label off at the frame's edge. */
static void write_frame(const struct graph *graph, uint32_t number, uint64_t calls,
                        uint64_t total_ns)
{
    const struct frame *frame = &graph->frames[number];
    double scale = (WIDTH - 2.0 * MARGIN) / (double)MAX(graph->whole_ns, 1);
    double width = (double)total_ns * scale;
    g_autofree char *name = xml_text(path_name(graph, number));
    guint hash = g_str_hash(name) * 2654435761U >> 8;
    output_printf(graph->output,
                  "<svg x=\"%.2f\" y=\"%" PRIu32 "\" width=\"%.2f\" height=\"%d\">"
                  "<title>%s (%s ns, %s, %s call%s)</title>"
                  "<rect width=\"100%%\" height=\"100%%\" rx=\"2\" fill=\"rgb(%u,%u,%u)\"/>",
                  MARGIN + (double)frame->start_ns * scale,
                  HEADING_HEIGHT + (graph->rows - 1 - frame->row) * ROW_HEIGHT, width,
                  ROW_HEIGHT - 1, name, FORMATTED(format_count, total_ns),
                  FORMATTED(format_percent, permille(total_ns, graph->whole_ns)),
                  FORMATTED(format_count, calls), plural(calls), 225 + hash % 30,
                  110 + (hash >> 8) % 110, 50 + (hash >> 16) % 40);
    if (width >= NARROWEST_LABEL)
        output_printf(graph->output, "<text x=\"3\" y=\"11\">%s</text>", name);
    output_text(graph->output, "</svg>\n");
}

void export_flame(struct conversion *conversion)
{
    g_autoptr(CallTree) stacks = stacks_new(conversion);
    g_autofree struct frame *frames = g_new0(struct frame, stacks->paths->len);
    const struct cost *all = &stacks->totals.cost;
    struct graph graph = {conversion->trace, stacks, conversion->output, frames, all->self_ns, 1};
    g_autoptr(GArray) drawn = lay_out(&graph);

    const struct node *first = conversion->trace->nodes->pdata[0];
    g_autofree char *command = xml_text(first->command);
    uint32_t rows = graph.rows + conversion->remarks->len;
    uint32_t height = HEADING_HEIGHT + rows * ROW_HEIGHT + MARGIN;
    output_printf(graph.output,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %" PRIu32 "\" "
                  "font-family=\"sans-serif\" font-size=\"11\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                  "<text x=\"%d\" y=\"22\" font-size=\"16\">%s</text>\n"
                  "<text x=\"%d\" y=\"40\">Width is total time, of %s. Point at a frame for its "
                  "figures. Call paths that are too narrow to draw: %s.</text>\n",
                  WIDTH, height, MARGIN, command, MARGIN, FORMATTED(format_duration, all->self_ns),
                  FORMATTED(format_count, stacks->paths->len - 1 - drawn->len));
    write_frame(&graph, ROOT_PATH, all->calls, all->self_ns);
    for (guint i = 0; i < drawn->len && !graph.output->failure; i++) {
        uint32_t number = g_array_index(drawn, uint32_t, i);
        const struct cost *cost = &call_tree_path(stacks, number)->cost;
        write_frame(&graph, number, cost->calls, cost->total_ns);
    }
    for (guint i = 0; i < conversion->remarks->len; i++) {
        g_autofree char *remark = xml_text(conversion->remarks->pdata[i]);
        output_printf(graph.output, "<text x=\"%d\" y=\"%u\">%s</text>\n", MARGIN,
                      HEADING_HEIGHT + (graph.rows + i + 1) * ROW_HEIGHT, remark);
    }
    output_text(graph.output, "</svg>\n");
}
