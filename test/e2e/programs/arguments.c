/* Parameters of every kind that C has. test_arguments.py knows the values. */
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum color { RED, GREEN, BLUE, NONE = -1 };
typedef enum { READ = 1, WRITE = 2, BOTH = READ | WRITE, APPEND = 8, TOP = 1u << 31 } mode;
struct pair { int a, b; };

void integers(signed char tiny, unsigned short small, int plain, long long least, uint64_t most) {}
void wide(__int128 low, unsigned __int128 high, __int128 modest) {}
void letters(bool yes, char letter, char control) {}
void reals(float single, double twice, long double longest, long double huge, double endless) {}
void named(enum color color, mode flags) {}
void pointers(void *nothing, const char *unpicked, int array[4], void function(void)) {}
void qualified(register int fast, volatile int shaky, const int fixed, int *restrict only) {}
void matrix(int n, double rows[n][n], ...) {}
void record(struct pair pair, int after) {}
int (*chooser(int own))(int foreign) { return 0; }
int old_style(letter, ratio) char letter; float ratio; { return letter; }
void text(const char *string, int ignored) {}
static inline int trivial(int x) { return x; }

int main(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    integers(-128, 65535, -1, LLONG_MIN, UINT64_MAX);
    wide(-((__int128)1 << 100), ~(unsigned __int128)0, -5);
    letters(true, 'a', '\n');
    reals(0.1f, -2.5, 0.1L, 1e4000L, __builtin_inf());
    named(BLUE, BOTH);
    named(NONE, READ | APPEND | TOP);
    named(3, READ | 64);
    pointers(0, (char *)16, (int *)32, (void (*)(void))48);
    qualified(1, 2, 3, 0);
    matrix(1, 0, 5);
    record((struct pair){1, 2}, 3);
    chooser(4);
    old_style('k', 1.5);
    trivial(6);
    if (fetestexcept(FE_ALL_EXCEPT))
        return 1;

    char *pages = mmap(0, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *edge = pages + (1 << 16), *freed = strdup("gone");
    memset(pages, 'x', 1 << 16);
    mprotect(edge, 1 << 16, PROT_NONE);
    errno = EDOM;
    text("plain", 0);
    text("", 0);
    text("=1,\"two\"\n\033\xff", 0);
    text(0, 0);
    text((char *)8, 0);
    text(pages, 0);
    text(edge - 3, 0);
    edge[-1] = 0;
    text(edge - 3, 0);
    text(edge - 257, 0);
    if (errno != EDOM)
        return 2;
    char *volatile stale = freed;
    free(freed);
    text(stale, 0);
    return 0;
}
