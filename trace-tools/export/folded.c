/* Folded stacks: a line for each call path, with its self time in nanoseconds. */
#include "output/format.h"
#include "stacks.h"

/* The format has no escapes, and flamegraph.pl takes a number at a name's end for a weight. */
static struct piece *frame_new(const char *name)
{
    g_autofree char *frame = g_strdelimit(g_strdup(name), ";", ':');
    char *blank = strrchr(g_strchomp(frame), ' ');
    if (blank && !blank[1 + strspn(blank + 1, "0123456789.")])
        *blank = '_';
    return piece_new(frame);
}

void export_folded(struct conversion *conversion)
{
    Output *output = conversion->output;
    g_autoptr(CallTree) stacks = stacks_new(conversion);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (struct function, function, conversion->trace->functions)
        g_ptr_array_add(frames, frame_new(function->name));

    uint32_t functions[DEEPEST_STACK];
    for (uint32_t path = 1; path < stacks->paths->len && !output->failure; path++) {
        uint64_t self_ns = call_tree_path(stacks, path)->cost.self_ns;
        if (!self_ns)
            continue;
        for (size_t depth = stack_of(stacks, path, functions); depth--;) {
            output_piece(output, frames->pdata[functions[depth]]);
            output_char(output, depth ? ';' : ' ');
        }
        output->next = format_decimal(output_reserve(output), self_ns);
        output_char(output, '\n');
    }
}
