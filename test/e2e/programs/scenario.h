/* SCENARIO(name) { ... } defines a function that `program name` runs; main is not traced apart. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

static struct { const char *name; void (*run)(void); } scenarios[64];
static int scenario_count;
static char **arguments;

#define SCENARIO(function) \
    static void function(void); \
    UNTRACED __attribute__((constructor)) static void add_##function(void) \
    { scenarios[scenario_count].name = #function; scenarios[scenario_count++].run = function; } \
    static void function(void)

static volatile long sink;
static void work(void) { sink++; }
UNTRACED static void repeat_work(long times) { while (times--) work(); }

int main(int argc, char **argv)
{
    arguments = argv;
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 0; argc > 1 && i < scenario_count; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 99;
}
