/* Mocks the clock, as unit tests do, and frees an environment that has moved, as Perl does. */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int readings;
int clock_gettime(clockid_t clock, struct timespec *time) { (void)clock; *time = (struct timespec){1, 0}; return !++readings; }

int main(int argc, char **argv)
{
    char **first = environ;
    ((void (*)(void))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "plugin_run"))();
    if (environ != first) free(environ);
    environ = first;
    return readings;
}
