#include "junction.h"

#include "frame.h"

#include <string.h>

/* With no debug information, the innermost may have been inlined without a sign. */
enum {
    MOST_FUNCTIONS_TRIED = 32
};

/*
 * The last identifier outside all brackets, or before the parameters: `sum` in
 * "int geo::Bag<int>::sum(long) const". We and the demangler spell the rest differently.
 */
static char *bare_name(const char *name)
{
    const char *start = name, *end = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && g_str_has_prefix(at, "operator") && !g_ascii_isalnum(at[8]) && at[8] != '_')
            return g_strndup(at, 9 + strcspn(at + 8 + !!at[8], "(<"));
        depth += strchr("<([{", *at) ? 1 : strchr(">)]}", *at) ? -1 : 0;
        if (!depth && *at == ')' && at[1] != ':')
            break;
        if (!depth && (*at == ':' || *at == ' '))
            start = end = at + 1;
        else if (!depth && end == at && !strchr(">)]}", *at))
            end++;
    }
    return g_strndup(start, (size_t)(end - start));
}

static bool is_same_place(const struct function *function, const struct native_frame *frame)
{
    const char *slash = strrchr(function->file, '/');
    return function->line && function->line == frame->first_line &&
           g_str_has_suffix(frame->file, slash ? slash + 1 : function->file);
}

static bool is_same_name(const char *bare, const struct native_frame *frame)
{
    if (!*bare || !strstr(frame->function, bare))
        return false;
    g_autofree char *other = bare_name(frame->function);
    return g_str_equal(bare, other);
}

/* Past the innermost frame of the function, or 0. A place tells overloads and namesakes apart. */
static guint find_function(const struct function *function, const GPtrArray *frames)
{
    g_autofree char *own = bare_name(function->name);
    const char *bare = strstr(function->name, "lambda") && !g_ascii_isalpha(*own) && *own != '_'
                           ? "operator()"
                           : own;
    guint by_name = 0, by_place = 0;
    for (guint end = frames->len; end; end--) {
        bool has_name = is_same_name(bare, frames->pdata[end - 1]);
        bool has_place = is_same_place(function, frames->pdata[end - 1]);
        if (has_name && has_place)
            return end;
        by_name = by_name ?: has_name * end;
        by_place = by_place ?: has_place * end;
    }
    return by_place ?: by_name;
}

/* Past the entry point and the system's libraries, which start the program or the thread. */
static guint skip_start(const GPtrArray *frames)
{
    for (guint i = 1; i < frames->len; i++) {
        const char *module = ((const struct native_frame *)frames->pdata[i])->module;
        if (!strstr(module, "/libc.so") && !strstr(module, "/libstdc++.so"))
            return i;
    }
    return 0;
}

guint junction_find(const Trace *trace, const GArray *traced, const GPtrArray *frames)
{
    guint found = 0;
    for (guint tried = 0; !found && tried < MIN(traced->len, MOST_FUNCTIONS_TRIED); tried++) {
        const struct function *function =
            trace_function(trace, g_array_index(traced, uint32_t, traced->len - 1 - tried));
        if (function->kind <= INSTR_NAME_LEAF)
            found = find_function(function, frames);
    }
    return found || !traced->len ? found : skip_start(frames);
}
