/* Has its own, traced, versions of functions that a runtime might call. */
#include <stddef.h>
#include <stdio.h>
#include <time.h>

size_t strlen(const char *s) { size_t n = 0; while (s[n]) n++; return n; }
void *memcpy(void *to, const void *from, size_t n) { while (n--) ((volatile char *)to)[n] = ((const char *)from)[n]; return to; }
char *getenv(const char *name) { (void)name; return NULL; }
int clock_gettime(clockid_t clock, struct timespec *time) { (void)clock; *time = (struct timespec){1, 0}; return 0; }
int close(int fd) { return fd; }
static int work(int x) { return x + 1; }

int main(void)
{
    int x = 0;
    for (int i = 0; i < 100000; i++) x = work(x);
    return x != close(100000);
}
