#include "rewriter/gate.h"

#include "instr_probe.h"

void gate_declare(const Dialect *dialect, ProbeStyle style, GString *out)
{
    (void)dialect, (void)style, (void)out;
}

void gate_append_test(const Dialect *dialect, Traits traits, const char *site, GString *out)
{
    (void)dialect, (void)traits;
    g_string_append_printf(out, "%s != %d", site, __instr_site_off);
}
