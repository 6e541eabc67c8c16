/*
 * An open trace: its nodes, threads and functions, and where each thread's blocks lie. It is the
 * same for a run, a node file and a merged file. Events stay on disk until a stream reads them.
 *
 * All text in it is printable UTF-8 (see printable.h).
 */
#ifndef READER_TRACE_H
#define READER_TRACE_H

#include "clock_map.h"
#include "focus.h"
#include "instr_totals.h"

#include <glib.h>
#include <stdio.h>

#define TRACE_ERROR g_quark_from_static_string("instr")

enum {
    FUNCTION_UNKNOWN = 0 /* the first of a trace's functions stands for those whose name was lost */
};

/* Or anything else that has a name: a region, a loop, a label. */
struct function {
    char *name;
    char *file;
    uint32_t line;
    enum instr_name_kind kind;
    uint64_t counted_calls; /* under a budget: calls that have no EVENT_ENTER */
};

struct block_ref {
    uint64_t offset;
    uint32_t size;
    bool is_in_cell;
    struct instr_block *recovered; /* made from a ring, or copied, and not read from the file */
    struct instr_events_head head;
};

struct thread {
    struct node *node;
    uint32_t number;
    uint32_t index;    /* in the trace's `every_thread` */
    bool is_set_aside; /* by the focus */
    uint32_t tid;
    char *name;
    uint64_t events;
    GArray *blocks;           /* struct block_ref, in order */
    uint64_t folded_position; /* up to which its node's totals have its events, or 0 */
};

/* One owner's stored totals; see totals.h. */
struct fold {
    uint32_t owner;
    struct instr_fold stored;
    GArray *paths; /* struct instr_path */
};

struct count {
    uint32_t id;
    uint64_t calls;
};

#define BY_WALL_CLOCK UINT64_MAX /* an uncertainty that nothing in the trace bounds */

struct node {
    char *path;
    struct instr_node_head head; /* its number is unique in the trace */
    struct instr_status status;
    char *host;
    char *program;
    char *command;
    char *buffer_path;
    char *filter;
    uint32_t reader; /* the member of the team that reads its events */
    bool running;
    bool imported;      /* from another tool's format; its blocks are in the trace's `spool` */
    bool tail_lost;     /* so nothing is known of a thread past its last event */
    GArray *functions;  /* uint32_t: the trace's function for each id, from INSTR_FIRST_ID */
    GPtrArray *threads; /* by number */
    GPtrArray *folds;
    GArray *counts;              /* struct count, from its gates; an id may come many times */
    uint32_t clock;              /* the same in nodes that share one */
    uint64_t alignment;          /* see instr_clock_head */
    uint64_t uncertainty_ns;     /* of its times, beside those of the first clock */
    uint64_t shift_ns;           /* with the next, for node_time_ns */
    struct clock_map *clock_map; /* NULL if the shift is all */
    uint64_t end_ns;             /* the last that is known of it, in the trace's time */
};

typedef struct trace {
    char *path;
    uint64_t bytes;
    GPtrArray *nodes; /* by number */
    /* By node and number, with those that the focus has set aside, since they are the others'
     * peers. */
    GPtrArray *every_thread;
    GPtrArray *nodes_aside, *threads_aside;
    GPtrArray *functions;
    GHashTable *function_numbers;
    GHashTable *latest_paths; /* of the functions' files, by base name */
    uint32_t note_groups;     /* INSTR_NOTE_GROUP of each type of note in it */
    bool has_budget;          /* in any node */
    bool has_folds;
    uint32_t clock_count;
    bool clocks_are_stored;                /* in a merged file, which has corrected them */
    uint64_t event_cost_ps, count_cost_ps; /* the nodes' mean; 0 if they have measured none */
    struct focus focus;
    uint64_t skipped_ns;  /* totals leave out the blocks that end before this, but nothing stored */
    uint64_t events_read; /* by streams so far */
    GPtrArray *problems;  /* sentences on what is lost or damaged; streams may add to them */
    GMutex problems_lock;
    FILE *spool; /* a temporary file with no name, or NULL */
} Trace;

void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* May be called from any thread. A sentence that is there already is not added again. */
void trace_add_problem(Trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);

uint64_t trace_duration_ns(const Trace *trace);
/* The time from which a flight recorder still has every thread's events; 0 if it has them all. */
uint64_t trace_kept_since_ns(const Trace *trace);

/* Not even their totals are left. */
static inline bool trace_lacks_overwritten_calls(const Trace *trace)
{
    return !trace->has_folds && trace_kept_since_ns(trace);
}

struct trace_counts {
    uint64_t threads;
    uint64_t events;
};

struct trace_counts trace_count(const Trace *trace);

static inline const struct function *trace_function(const Trace *trace, uint32_t number)
{
    return trace->functions->pdata[number];
}

static inline const struct thread *trace_thread(const Trace *trace, uint32_t index)
{
    return trace->every_thread->pdata[index];
}

/* Of those in `every_thread`, the node's first with this number or a higher one; or NULL. */
const struct thread *trace_find_thread(const Trace *trace, uint32_t node, uint32_t number);

static inline const char *function_kind_word(const struct function *function)
{
    return function->kind == INSTR_NAME_REGION ? "region"
           : function->kind == INSTR_NAME_LOOP ? "loop"
                                               : "function";
}

/* Whether it was meant to keep only some of its events, so that a gap between blocks is no loss. */
static inline bool node_drops_events(const struct node *node)
{
    return node->head.mode != INSTR_MODE_TRACE || node->status.overflow;
}

/* The trace's function for one of a node's own ids. */
static inline uint32_t node_function(const struct node *node, uint64_t id)
{
    if (id - INSTR_FIRST_ID < node->functions->len)
        return g_array_index(node->functions, uint32_t, id - INSTR_FIRST_ID);
    return FUNCTION_UNKNOWN;
}

static inline struct block_ref *thread_block(const struct thread *thread, size_t index)
{
    return &g_array_index(thread->blocks, struct block_ref, index);
}

/* One of the node's own times, as a time since the trace began. */
static inline uint64_t node_time_ns(const struct node *node, uint64_t own_ns)
{
    return (node->clock_map ? clock_map_apply(node->clock_map, own_ns) : own_ns) + node->shift_ns;
}

/* The other way. */
static inline uint64_t node_own_ns(const struct node *node, uint64_t time_ns)
{
    uint64_t mapped_ns = time_ns - node->shift_ns;
    return node->clock_map ? clock_map_undo(node->clock_map, mapped_ns) : mapped_ns;
}

static inline uint64_t node_start_ns(const struct node *node)
{
    return node_time_ns(node, node->head.start_ns);
}

/* The time of the last event of a thread that has blocks, since the trace began. */
static inline uint64_t thread_end_ns(const struct thread *thread)
{
    return node_time_ns(thread->node, thread_block(thread, thread->blocks->len - 1)->head.end_ns);
}

#define FOR_EACH(type, item, array)                                         \
    for (type * item, **item##_at = (type **)(array)->pdata;                \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len && \
         ((item) = *item##_at, true);                                       \
         item##_at++)
#define FOR_EACH_THREAD(item, trace)                    \
    FOR_EACH (struct node, item##_node, (trace)->nodes) \
        FOR_EACH (struct thread, item, item##_node->threads)

#endif
