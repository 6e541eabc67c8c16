#include "tau_names.h"

#include "import/tau_format.h"
#include "waits/call_paths.h"

#include <inttypes.h>

enum {
    LONGEST_TEXT = 15000, /* four fit in one of TAU's lines */
    MOST_USER_EVENTS = 100000,
};

static void append_text(GString *to, const char *text)
{
    size_t start = to->len;
    const char *end = text + strnlen(text, LONGEST_TEXT + 1);
    g_string_append_len(to, text, (*end ? g_utf8_find_prev_char(text, end) : end) - text);
    for (char *quote = to->str + start; (quote = strchr(quote, '"'));)
        *quote = '\'';
}

char *tau_function_name(const struct function *function)
{
    GString *name = g_string_new(NULL);
    append_text(name, function->name);
    if (*function->file) {
        append_text(g_string_append(name, " [{"), function->file);
        g_string_append_printf(name, "} {%" PRIu32 ",0}]", function->line);
    }
    return g_string_free(name, false);
}

const char *tau_group(const struct function *function)
{
    return function->kind == INSTR_NAME_REGION ? TAU_REGION_GROUP
           : function->kind == INSTR_NAME_LOOP ? TAU_LOOP_GROUP
           : function_is_mpi(function)         ? "MPI"
                                               : "TAU_DEFAULT";
}

static const char *message_event_name(const struct message_note *note)
{
    static const char *const collectives[INSTR_OPERATIONS] = {
        [INSTR_OPERATION_BCAST] = "Message size for broadcast",
        [INSTR_OPERATION_GATHER... INSTR_OPERATION_GATHERV] = "Message size for gather",
        [INSTR_OPERATION_SCATTER... INSTR_OPERATION_SCATTERV] = "Message size for scatter",
        [INSTR_OPERATION_ALLGATHER... INSTR_OPERATION_ALLGATHERV] = "Message size for all-gather",
        [INSTR_OPERATION_ALLTOALL... INSTR_OPERATION_ALLTOALLW] = "Message size for all-to-all",
        [INSTR_OPERATION_ALLREDUCE] = "Message size for all-reduce",
        [INSTR_OPERATION_REDUCE] = "Message size for reduce",
        [INSTR_OPERATION_REDUCE_SCATTER] = "Message size for reduce-scatter",
        [INSTR_OPERATION_REDUCE_SCATTER_BLOCK] = "Message size for reduce-scatter",
        [INSTR_OPERATION_SCAN... INSTR_OPERATION_EXSCAN] = "Message size for scan",
        [INSTR_OPERATION_NEIGHBOURS] = "Message size for neighbours",
    };
    return note->type == INSTR_NOTE_SEND         ? "Message size sent to all nodes"
           : note->type == INSTR_NOTE_RECEIVE    ? "Message size received from all nodes"
           : note->type == INSTR_NOTE_COLLECTIVE ? collectives[note->is.operation]
                                                 : NULL;
}

void tau_explain_message(const struct message_note *note, fact_consumer *consume, void *context)
{
    const char *name = message_event_name(note);
    uint64_t bytes = note->is.bytes ? note->is.bytes : note->is.received_bytes;
    if (name)
        consume(context, &(struct fact){FACT_COUNTER, "message", name,
                                        .number = {NUMBER_UNSIGNED, .as_unsigned = bytes}});
}

struct fact_number tau_user_event(const struct fact *fact, GHashTable *known_names, GString *name)
{
    struct fact_number number = fact->number;
    g_string_truncate(name, 0);
    if (fact->shape != FACT_COUNTER)
        g_string_append(g_string_append(name, fact->word), ": ");
    append_text(name, fact->name);
    if (fact->shape == FACT_SPAN) {
        g_string_append(name, " (ns)");
        number = (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = fact->duration_ns};
    } else if (!number.type) {
        if (fact->text)
            append_text(g_string_append(name, " | "), fact->text);
        number = (struct fact_number){NUMBER_SIGNED, .as_signed = 1};
    }
    if (g_hash_table_size(known_names) >= MOST_USER_EVENTS &&
        !g_hash_table_contains(known_names, name->str))
        g_string_assign(name, fact->word);
    return number;
}
