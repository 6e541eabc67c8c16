// Loops that only C++ has. Each calls in() inside its loops and out() outside them.
#include <cstdio>
#include <vector>

static int sum;
static void in() { sum = sum * 3 % 1001 + 1; }
static void out() { sum = sum * 5 % 1001 + 2; }
static void fail() { throw 1; }

void ranges(const std::vector<std::vector<int>> &rows)
{
    for (const auto &row : rows) for (int x [[maybe_unused]] : row) in();
    if constexpr (sizeof(int) > 1) [[likely]] for (auto x : {1, 2}) { in(); (void)x; } else out();
    auto local = [&] { for (int i = 0; i < 2; i++) in(); };
    local();
    out();
}

void throws() try {
    for (int i = 0; i < 2; i++) try { fail(); } catch (int) { in(); } catch (...) {}
    out();
    while (true) in(), fail();
} catch (int) {for (int i = 0; i < 2; i++) in();
    out();
}

void enters()
{
    try {
        goto inside;
        for (;;) { inside: int declared = 0; try { fail(); } catch (int) { in(); } fail(); (void)declared; }
    } catch (int) {
        out();
    }
}

template <class T> T generic(T n) { for (T i = 0; i < n; i++) in(); out(); return n; }
template <class T> struct Box { void fill(T n) const { while (n--) in(); } };
constexpr int triangle(int n) { int total = 0; while (n) total += n--; return total; }
static_assert(triangle(4) == 10);

int main(int argc, char **)
{
    ranges({{1, 2}, {3}}), throws(), enters(), generic(1), generic(2.0), Box<long>().fill(1);
    std::printf("%d %d\n", sum, triangle(argc));
}
