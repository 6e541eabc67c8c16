// Every kind of member has its own name, and no probe costs a copy.
// flags: -std=c++11 -Wall -Wextra
// calls: Noisy::Noisy(int) 3
// calls: Noisy::operator()(int) const 1
// calls: Noisy::operator bool() const 1
// calls: Noisy::side() & 1
// calls: Noisy::side() && 1
// calls: operator<(const Noisy &, const Noisy &) 1
// calls: (anonymous namespace)::hidden(char) 1
// calls: from_c 1
// calls: operator""_km(unsigned long long) 1
// calls: local::Helper::run() 1
// calls: Guarded::Guarded() 1
// calls: square(int) 0
// path: main;rescue();Noisy::Noisy(int) 1
// path: main;handle();Guarded::Guarded() 1
#include <cstdio>
struct Noisy {
    int id, twice;
    Noisy(int i) : id{i}, twice(2 * i) { std::puts("new"); }
    Noisy(const Noisy &other) : id(other.id), twice{0} { std::puts("copy"); }
    int operator()(const int x) const { return std::printf("%d\n", x); }
    explicit operator bool() const { return std::puts("bool"); }
    void side() & { std::puts("left"); }
    void side() && { std::puts("right"); }
    friend bool operator<(const Noisy &a, const Noisy &b) { return std::printf("%d\n", a.id < b.id); }
    const char *getcontext() const;
};
const char *Noisy::getcontext() const { return R"x(} " { )"
# 1 "not a marker" 3
)x"; }
struct Guarded { int n; Guarded() try : n(std::puts("guarded")) {} catch (...) {} };
namespace { void hidden(char) {} }
extern "C" int from_c(int);
int from_c(int x) { return x; }
int operator""_km(unsigned long long n) { return n; }
constexpr int square(int x) { return x > 9 ? square(9) : x * x; }
Noisy make() { Noisy result(1); result.id++; return result; }
Noisy rescue() try { Noisy result(2); return result; } catch (...) { throw; }
void handle() try { throw 1; } catch (int) { Guarded(); }
void local() {
    struct Helper { Helper() try {} catch (int) {} catch (...) {} void run() { std::puts("run"); } };
    Helper().run();
}
int main() {
    Noisy a = make(), b = rescue();
    a(square(a.id)), a.side(), Noisy(3).side(), hidden('x'), local(), handle();
    std::printf("%d %d %d %s\n", bool(a), a < b, from_c(2_km), a.getcontext());
}
