/*
 * The call paths at chosen events. A path's key is a hash of its functions, so all cores and all
 * members of a team agree on it without a word. It is never 0.
 */
#ifndef WAITS_CALL_PATHS_H
#define WAITS_CALL_PATHS_H

#include "reader/stream.h"

enum {
    OUTSIDE_CALLS = 1 /* the key of the empty path */
};

struct call_path {
    uint64_t key;
    const struct call_path *parent; /* NULL in the empty path, which has no function */
    const struct call_path *shown;  /* itself, or as much of it as --depth allows */
    const struct call_path
        *own; /* without the calls of MPI and OpenMP at its end, but for the first */
    uint32_t function;
    uint32_t level; /* see focus_level */
    bool is_in_focus;
};

typedef struct call_paths CallPaths;

CallPaths *call_paths_new(const Trace *trace);
void call_paths_free(CallPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallPaths, call_paths_free)

/* Every member of the team learns the paths that the others have met. */
void call_paths_pool(CallPaths *paths);
/* The empty path for an unknown key. Not while threads are being read. */
const struct call_path *call_paths_find(const CallPaths *paths, uint64_t key);
/* Its functions' names, outermost first, for g_free. */
char *call_path_text(const Trace *trace, const struct call_path *path, const char *separator);

static inline bool function_is_mpi(const struct function *function)
{
    return strncmp(function->name, "MPI_", strlen("MPI_")) == 0;
}

/* A thread's open calls. The first frame stands for being outside all of them. */
typedef struct call_stack {
    struct open_call {
        uint64_t begin_ns;
        uint64_t key; /* 0 until it is asked for */
        uint32_t function;
    } * frames;
    size_t depth, capacity;
} CallStack;

/* Before a batch of so many events is followed. */
void call_stack_reserve(CallStack *stack, size_t events);
void call_stack_clear(CallStack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallStack, call_stack_clear)

static inline void call_stack_follow(CallStack *stack, const struct event *call)
{
    if (event_opens(call))
        stack->frames[++stack->depth] = (struct open_call){call->time_ns, 0, call->function};
    else
        stack->depth--;
}

/* May be called from any thread. */
uint64_t call_stack_key(CallStack *stack, CallPaths *paths);

#endif
