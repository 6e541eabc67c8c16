#include "call_paths.h"

#include "reader/team.h"

enum {
    KNOWN_KEYS = 1 << 12
};

struct link {
    uint64_t parent_key;
    uint64_t function;
};

struct call_paths {
    const Trace *trace;
    GMutex lock;
    GHashTable *by_key;
    GArray *unpooled;           /* struct link, parents first */
    uint64_t known[KNOWN_KEYS]; /* some of the table's keys, which spares the lock */
};

CallPaths *call_paths_new(const Trace *trace)
{
    CallPaths *paths = g_new0(CallPaths, 1);
    paths->trace = trace;
    g_mutex_init(&paths->lock);
    paths->by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    paths->unpooled = g_array_new(false, false, sizeof(struct link));
    struct call_path *empty = g_new(struct call_path, 1);
    *empty = (struct call_path){.key = OUTSIDE_CALLS,
                                .shown = empty,
                                .own = empty,
                                .is_in_focus = !trace->focus.has_names && !trace->focus.has_roots};
    g_hash_table_add(paths->by_key, empty);
    return paths;
}

void call_paths_free(CallPaths *paths)
{
    g_mutex_clear(&paths->lock);
    g_hash_table_unref(paths->by_key);
    g_array_unref(paths->unpooled);
    g_free(paths);
}

const struct call_path *call_paths_find(const CallPaths *paths, uint64_t key)
{
    const struct call_path *path = g_hash_table_lookup(paths->by_key, &key);
    return path ? path : g_hash_table_lookup(paths->by_key, &(uint64_t){OUTSIDE_CALLS});
}

static uint64_t link_key(struct link link)
{
    uint64_t key = (link.parent_key ^ link.function << 32) * UINT64_C(0x9E3779B97F4A7C15);
    key = (key ^ key >> 32) * UINT64_C(0xC2B2AE3D27D4EB4F);
    return (key ^ key >> 29) | UINT64_C(1) << 63;
}

static bool is_library_call(const struct function *function)
{
    return function_is_mpi(function) ||
           (function->kind == INSTR_NAME_REGION && g_str_has_prefix(function->name, "omp "));
}

/* False if it is there already. */
static bool add_path(CallPaths *paths, struct link link)
{
    uint64_t key = link_key(link);
    if (g_hash_table_contains(paths->by_key, &key))
        return false;
    const struct focus *focus = &paths->trace->focus;
    const struct call_path *parent = call_paths_find(paths, link.parent_key);
    struct call_path *path = g_new(struct call_path, 1);
    *path = (struct call_path){.key = key, .parent = parent, .function = (uint32_t)link.function};
    path->level = focus_level(focus, parent->level, path->function);
    path->shown = path->level > focus->depth ? parent->shown : path;
    bool is_own = !parent->parent || !is_library_call(trace_function(paths->trace, path->function));
    path->own = is_own ? path : parent->own;
    path->is_in_focus = path->level && (focus_has_function(focus, path->function) ||
                                        (path->own != path && parent->is_in_focus));
    return g_hash_table_add(paths->by_key, path);
}

static void take_links(void *paths, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size / sizeof(struct link); i++)
        add_path(paths, ((const struct link *)bytes)[i]);
}

void call_paths_pool(CallPaths *paths)
{
    team_pool(paths->unpooled->data, paths->unpooled->len * sizeof(struct link), take_links, paths);
    g_array_set_size(paths->unpooled, 0);
}

char *call_path_text(const Trace *trace, const struct call_path *path, const char *separator)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; path->parent; path = path->parent)
        g_ptr_array_add(names, trace_function(trace, path->function)->name);
    GString *text = g_string_new(NULL);
    for (guint i = names->len; i--;) {
        size_t start = text->len;
        g_string_append(text, names->pdata[i]);
        g_strdelimit(text->str + start, ";", ':');
        g_string_append(text, i ? separator : "");
    }
    return g_string_free(text, false);
}

void call_stack_reserve(CallStack *stack, size_t events)
{
    if (stack->depth + events < stack->capacity)
        return;
    stack->capacity = 2 * stack->depth + events + 16;
    stack->frames = g_renew(struct open_call, stack->frames, stack->capacity);
    stack->frames[0] = (struct open_call){.key = OUTSIDE_CALLS};
}

void call_stack_clear(CallStack *stack)
{
    g_free(stack->frames);
    *stack = (CallStack){0};
}

static uint64_t meet(CallPaths *paths, struct link link)
{
    uint64_t key = link_key(link), *known = &paths->known[key % KNOWN_KEYS];
    if (__atomic_load_n(known, __ATOMIC_RELAXED) != key) {
        g_mutex_lock(&paths->lock);
        if (add_path(paths, link))
            g_array_append_val(paths->unpooled, link);
        __atomic_store_n(known, key, __ATOMIC_RELAXED);
        g_mutex_unlock(&paths->lock);
    }
    return key;
}

uint64_t call_stack_key(CallStack *stack, CallPaths *paths)
{
    struct open_call *top = stack->frames + stack->depth, *frame = top;
    while (!frame->key)
        frame--;
    for (; frame < top; frame++)
        frame[1].key = meet(paths, (struct link){frame->key, frame[1].function});
    return top->key;
}
