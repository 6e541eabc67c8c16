#include "rewriter/prelude.h"

#include "rewriter/edits.h"

static const struct {
    const char *result, *name, *parameters;
} runtime_functions[] = {
    {"unsigned", "enter", "unsigned *, const char *"},
    {"unsigned", "enter_instance", "unsigned *, const char *, const char *"},
    {"void", "exit", "unsigned"},
    {"unsigned long", "here", "void"},
    {"void", "back_at", "unsigned long"},
};

const char *prelude_call_prefix(const Dialect *dialect)
{
    return dialect->is_clang ? "__instr_to_" : "__instr_";
}

/*
 * Only gcc has the noplt attribute. For clang a pointer does the same, if `used` keeps the
 * optimiser from seeing through it.
 */
static void declare_runtime(const Dialect *dialect, GString *out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(runtime_functions); i++) {
        const char *result = runtime_functions[i].result, *name = runtime_functions[i].name;
        const char *parameters = runtime_functions[i].parameters;
        g_string_append_printf(out, "extern %s%s __instr_%s(%s) __attribute__((__nothrow__%s));\n",
                               dialect->is_cxx ? "\"C\" " : "", result, name, parameters,
                               dialect->is_clang ? "" : ", __noplt__");
        if (dialect->is_clang)
            g_string_append_printf(out,
                                   "static %s (*__instr_to_%s)(%s) __attribute__((__nothrow__, "
                                   "__used__, __nodebug__)) = __instr_%s;\n",
                                   result, name, parameters, name);
    }
}

static void define_cleanup(const Dialect *dialect, const char *name, const char *attributes,
                           GString *out)
{
    g_string_append_printf(out,
                           "static __inline__ %s__attribute__((%s, __no_instrument_function__, "
                           "__no_profile_instrument_function__))\n"
                           "void %s(unsigned *__guard) { if (*__guard) %sexit(*__guard); }\n",
                           dialect_allows_constexpr_probe(dialect) ? "constexpr " : "", attributes,
                           name, prelude_call_prefix(dialect));
}

static char *prelude_text(const Dialect *dialect, guint sites)
{
    GString *out = g_string_new(NULL);
    declare_runtime(dialect, out);
    g_string_append_printf(out, "static unsigned __instr_sites[%u];\n", MAX(sites, 1));
    if (dialect->is_clang) {
        define_cleanup(dialect, "__instr_leave", "__always_inline__, __nodebug__", out);
    } else {
        define_cleanup(dialect, "__instr_leave", "__always_inline__, __artificial__", out);
        /* gcc refuses to force a function into one with fewer processor features. */
        define_cleanup(dialect, "__instr_leave_if_inlinable", "__artificial__", out);
    }
    /* Hidden, because a GNU unique symbol would keep dlclose from unloading a library. */
    if (dialect->is_cxx)
        g_string_append(out, "template <class> struct __attribute__((__visibility__(\"hidden\"))) "
                             "__instr_instance { static unsigned __site; };\n"
                             "template <class _Tag> unsigned __instr_instance<_Tag>::__site;\n");
    return g_string_free(out, false);
}

/* The compiler takes the unit's name from the first marker, and gcc its folder from the second. */
static guint end_of_opening_markers(const Text *text)
{
    const Marker *markers = &g_array_index(text->map->markers, Marker, 0);
    bool has_folder = text->map->markers->len > 1 && g_str_has_suffix(markers[1].file, "//");
    return markers[has_folder].end;
}

void prelude_plan(const Text *text, guint sites, GArray *edits)
{
    guint offset = end_of_opening_markers(text);
    /* clang expands its macros in preprocessed text again, and these are not reserved. */
    if (text->dialect->is_clang)
        edits_insert(edits, offset, "\n#undef linux\n#undef unix");
    if (sites != PRELUDE_UNNEEDED) {
        g_autofree char *prelude = prelude_text(text->dialect, sites);
        edits_insert(edits, offset, "\n# 1 \"<built-in>\" 3\n%s", prelude);
    }
    const Marker *first = &g_array_index(text->map->markers, Marker, 0);
    edits_insert(edits, offset, "\n%.*s", (int)(first->end - first->start),
                 text->bytes + first->start);
}
