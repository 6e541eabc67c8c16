// Lambdas are found wherever they stand, and are named by their place.
// flags: -std=c++20 -Wall
// calls: global::(lambda at lambdas.cpp:13)() 1
// calls: Holder::field::(lambda at lambdas.cpp:14)() 1
// calls: *(lambda at lambdas.cpp:15)* 1
// calls: *(lambda at lambdas.cpp:16)* 1
// calls: main::(lambda at lambdas.cpp:19)() 1
// calls: main::(lambda 2 at lambdas.cpp:19)() 1
// calls: main::(lambda at lambdas.cpp:20)::(lambda*)(int) 1
// calls: main::(lambda at lambdas.cpp:21)<char>(char) 1
// calls: *lambda* 12
#include <cstdio>
auto global = [] { return std::puts("global"); };
struct Holder { int field = [] { return std::puts("field"); }(); };
void defaulted(int = [] { return std::puts("default"); }()) {}
template <class T> auto variable = [](T) -> int { return std::puts("variable"); };
int main() {
    global(), Holder(), defaulted(), variable<int>(1);
    [] { std::puts("first"); }(), [] { std::puts("second"); }();
    [] { [](int) { std::puts("inner"); }(1); }();
    []<class T>(T) { std::puts("generic"); }('c');
    [n = [] { return std::puts("capture"); }()]() mutable noexcept { try { throw n; } catch (int) {} }();
    void (*pointer)() = [] { std::puts("pointer"); };
    pointer();
    return sizeof(new int[2]{1, 2}) - sizeof(int *);
}
