// Objects that are initialised before any code runs still are; calls at run time are counted.
// flags: -std=c++14
// calls: length(* 2
// calls: Word::Word(* 1
#include <stdio.h>
constexpr int length(const char *s) { int n = 0; while (s[n]) n++; return n; }
struct Word { int size; constexpr Word(const char *s = "hello") : size(length(s)) {} };
extern Word a, b, c, d[1];
extern const Word e;
int early[] = {a.size, b.size, c.size, d[0].size, e.size};
Word a("hello"), b{"hello"}, c, d[1];
const Word e("hello");
int main(int, char **argv) {
    for (int size : early) printf("%d ", size);
    return Word(argv[0]).size - length(argv[0]);
}
