#include "rewriter/prelude.h"

#include "rewriter/edits.h"
#include "rewriter/gate.h"

static const struct {
    const char *result, *name, *parameters;
} runtime_functions[] = {
    {"unsigned", "enter", "unsigned *, const char *"},
    {"unsigned", "enter_instance", "unsigned *, const char *, const char *"},
    {"void", "exit", "unsigned"},
    {"unsigned long", "here", "void"},
    {"void", "back_at", "unsigned long"},
};

ProbeStyle probe_style(const Dialect *dialect, const GPtrArray *flags)
{
    static const char *const coverage_flags[] = {"--coverage", "-ftest-coverage", NULL};
    bool is_covered = false;
    for (guint i = 0; i < flags->len; i++)
        is_covered |= g_strv_contains(coverage_flags, flags->pdata[i]);
    /* gcov counts line 0 as line 1, and optimised code on it confuses gdb. */
    bool is_for_debugging = !is_covered && !dialect_defines(dialect, "__OPTIMIZE__");
    return (ProbeStyle){
        .call = dialect->is_clang ? "__instr_to_" : "__instr_",
        .inlines_cleanup = !is_covered && !is_for_debugging,
        .hides_probe_line = is_for_debugging,
    };
}

void prelude_declare(const Dialect *dialect, const char *result, const char *name,
                     const char *parameters, GString *out)
{
    g_string_append_printf(out, "extern %s%s __instr_%s(%s) __attribute__((__nothrow__%s));",
                           dialect->is_cxx ? "\"C\" " : "", result, name, parameters,
                           dialect->is_clang ? "" : ", __noplt__");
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
        prelude_declare(dialect, result, name, parameters, out);
        if (dialect->is_clang)
            g_string_append_printf(out,
                                   "static %s (*__instr_to_%s)(%s) __attribute__((__nothrow__, "
                                   "__used__, __nodebug__)) = __instr_%s;",
                                   result, name, parameters, name);
    }
}

static void define_cleanup(const Dialect *dialect, ProbeStyle style, const char *name,
                           const char *attributes, GString *out)
{
    g_string_append_printf(
        out,
        "static __inline__ %s__attribute__((%s, __no_instrument_function__)) "
        "void %s(unsigned *__guard) { if (__builtin_expect(*__guard != 0, 0)) %sexit(*__guard); }",
        dialect_allows_constexpr_probe(dialect) ? "constexpr " : "", attributes, name, style.call);
}

static void define_helpers(const Dialect *dialect, ProbeStyle style, GString *out)
{
    const char *quiet = dialect->is_clang ? "__nodebug__" : "__artificial__";
    /* gcc has no nodebug, but gives no line at all to code on line 0 in a section of its own. */
    if (!dialect->is_clang && !style.inlines_cleanup)
        quiet = "__no_profile_instrument_function__, __section__(\".text.instr\")";
    g_autofree char *usual =
        g_strconcat(quiet, style.inlines_cleanup ? ", __always_inline__" : "", NULL);
    gate_declare(dialect, out);
    gate_define(dialect, "", usual, out);
    define_cleanup(dialect, style, "__instr_leave", usual, out);
    /* A function cannot be forced into one that has fewer processor features. */
    gate_define(dialect, "_unforced", quiet, out);
    define_cleanup(dialect, style, "__instr_leave_unforced", quiet, out);
}

/* The compiler takes the unit's name from the first marker, and gcc its folder from the second. */
static void insert_at_top(const Text *text, const char *lines, GArray *edits)
{
    const Marker *markers = &g_array_index(text->map->markers, Marker, 0);
    bool has_folder = text->map->markers->len > 1 && g_str_has_suffix(markers[1].file, "//");
    edits_insert(edits, markers[has_folder].end, "\n%s\n%.*s", lines, (int)markers[0].end,
                 text->bytes);
}

void prelude_plan_declarations(const Text *text, ProbeStyle style, guint sites, const char *more,
                               GArray *edits)
{
    g_autoptr(GString) out = g_string_new("# 0 \"<built-in>\" 3\n");
    declare_runtime(text->dialect, out);
    g_string_append_printf(out, "static unsigned __instr_sites[%u];", MAX(sites, 1));
    define_helpers(text->dialect, style, out);
    /* Hidden, because a GNU unique symbol would keep dlclose from unloading a library. */
    if (text->dialect->is_cxx)
        g_string_append(out, "template <class> struct __attribute__((__visibility__(\"hidden\"))) "
                             "__instr_instance { static unsigned __site; };"
                             "template <class _Tag> unsigned __instr_instance<_Tag>::__site;");
    insert_at_top(text, g_string_append(out, more)->str, edits);
}

void prelude_plan_undefines(const Text *text, GArray *edits)
{
    /* clang expands its macros in preprocessed text again, and these are not reserved names. */
    if (text->dialect->is_clang)
        insert_at_top(text, "#undef linux\n#undef unix", edits);
}
