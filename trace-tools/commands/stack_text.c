#include "stack_text.h"

enum {
    NAMES_AT_EACH_END = 8
};

static char *as_path(const Trace *trace, const uint32_t *stack, size_t depth)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < depth; i++) {
        size_t start = g_string_append(text, i ? ";" : "")->len;
        g_string_append(text, trace_function(trace, stack[i])->name);
        g_strdelimit(text->str + start, ";", ':');
    }
    return g_string_free(text, false);
}

static char *as_chain(const Trace *trace, const uint32_t *stack, size_t depth)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t first = 0, end = 0; first < depth; first = end) {
        while (end < depth && stack[end] == stack[first])
            end++;
        const char *name = trace_function(trace, stack[first])->name;
        g_ptr_array_add(names, end - first > 1 ? g_strdup_printf("%s (x%zu)", name, end - first)
                                               : g_strdup(name));
    }
    if (names->len > 2 * NAMES_AT_EACH_END + 1) {
        g_ptr_array_remove_range(names, NAMES_AT_EACH_END, names->len - 2 * NAMES_AT_EACH_END);
        g_ptr_array_insert(names, NAMES_AT_EACH_END, g_strdup("..."));
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" > ", (char **)names->pdata);
}

char *stack_text(const Trace *trace, const GArray *stack)
{
    return (chosen_format == TABLE_TEXT ? as_chain : as_path)(trace, (void *)stack->data,
                                                              stack->len);
}
