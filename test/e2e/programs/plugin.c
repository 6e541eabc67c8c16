#include <ucontext.h>

static ucontext_t home, away;
static char stack[1 << 16];
static void plugin_step(void) {}
static void plugin_fiber(void) { swapcontext(&away, &home); }
__attribute__((constructor)) static void plugin_loaded(void) {}
__attribute__((destructor)) static void plugin_unloaded(void) {}

void plugin_run(void)
{
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&away, plugin_fiber, 0);
    swapcontext(&home, &away);
    for (int i = 0; i < 10000; i++) plugin_step();
}
