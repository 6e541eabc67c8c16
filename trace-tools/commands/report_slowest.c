/* report --slowest */
#include "analysis/slowest.h"
#include "report.h"
#include "stack_text.h"

enum {
    CALLS_BY_DEFAULT = 10
};

bool report_slowest(Trace *trace, Output *output, GError **error)
{
    g_autofree bool *named = functions_named(trace, question.slowest, error);
    if (!named || !needs_events(trace, "--slowest", error))
        return false;
    g_autoptr(GArray) calls =
        slowest_calls(trace, named, chosen_top == UINT64_MAX ? CALLS_BY_DEFAULT : chosen_top);
    const struct field fields[] = {PLACE_FIELDS,
                                   {"duration_ns", "duration", format_duration},
                                   {"time_ns", "at second", format_seconds},
                                   {"node", "node", format_decimal},
                                   {"thread", "thread", format_decimal},
                                   {"stack", NULL, NULL},
                                   {"arguments", NULL, NULL},
                                   {"unfinished", NULL, format_decimal},
                                   {"estimated", NULL, format_decimal},
                                   {NULL, "stack and arguments", NULL}};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    bool has_cut = false, has_guesses = false;
    for (guint i = 0; i < calls->len; i++) {
        const struct slow_call *slow = &g_array_index(calls, struct slow_call, i);
        const struct call *call = &slow->call;
        const struct thread *thread = call_thread(trace, call);
        g_autofree char *stack = stack_text(trace, slow->stack);
        g_autofree char *shown =
            g_strconcat(stack, slow->arguments->len ? "  " : "", slow->arguments->str,
                        call->is_cut ? " *" : "", call->is_guess ? " ~" : "", NULL);
        has_cut |= call->is_cut;
        has_guesses |= call->is_guess;
        sheet_row(sheet,
                  (struct cell[]){PLACE_CELLS(trace_function(trace, call->function)),
                                  NUMBER(call->duration_ns), NUMBER(call->start_ns),
                                  NUMBER(thread->node->head.number), NUMBER(thread->number),
                                  TEXT(stack), TEXT(slow->arguments->str), NUMBER(call->is_cut),
                                  NUMBER(call->is_guess), TEXT(shown)});
    }
    sheet_end(sheet);
    write_legend(output, trace, 0,
                 has_cut ? "* Still open at the end, so it lasted at least this long." : NULL,
                 has_guesses);
    return true;
}
