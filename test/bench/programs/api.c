/* usage: api WHAT COUNT -- does one thing of <instr.h> COUNT times, or else makes a traced call. */
#include <instr.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
#define UNTRACED __attribute__((noinline, no_instrument_function))
#define KEEP(x) __asm__ volatile("" : "+r"(x))

static const char payload[256];

OPAQUE static void call(long i) { KEEP(i); }
UNTRACED static void region(long i) { INSTR_REGION("assemble"); KEEP(i); }
UNTRACED static void pair(long i) { instr_region_begin("assemble"); KEEP(i); instr_region_end("assemble"); }
UNTRACED static void event(long i) { instr_event("assemble", i); }
UNTRACED static void counter(long i) { instr_counter("assemble", i * 0.5); }
UNTRACED static void mark(long i) { instr_mark("assemble"); }
UNTRACED static void bytes(long i) { instr_event_bytes("assemble", payload, sizeof payload); }
UNTRACED static void timer(long i) { instr_timer_start("assemble"); instr_timer_stop("assemble"); }

int main(int argc, char **argv)
{
#define REPEAT(what) \
    for (long i = argc == 3 && !strcmp(argv[1], #what) ? atol(argv[2]) : 0; i > 0; i--) what(i)
    REPEAT(call); REPEAT(region); REPEAT(pair); REPEAT(event);
    REPEAT(counter); REPEAT(mark); REPEAT(bytes); REPEAT(timer);
    return 0;
}
