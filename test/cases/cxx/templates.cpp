// Each instantiation has its own name, the same from both compilers.
// flags: -std=c++17 -Wall -Wextra
// calls: show<int>(const int &) 2
// calls: show<unsigned long>(const unsigned long &) 1
// calls: show<char>(const char &) 1
// calls: all<int, double>(int, double) 1
// calls: all<>() 1
// calls: Box<int>::put(int) 1
// calls: Box<char ?>::put(char) 1
// calls: Box<void>::put() 1
// calls: Box<int>::mix<long>(long) 1
// calls: count<3>() 1
// calls: Any::operator long<long>() const 1
// rows: Any::operator* 2
// rows: count<*>() 4
// rows: run<*>(* 2
#include <cstdio>
template <class T> void show(const T &) { std::printf("%zu\n", sizeof(T)); }
template <> void show<char>(const char &c) { std::printf("%c\n", c); }
template <class... A> void all(A...) { std::printf("%zu\n", sizeof...(A)); }
template <class T> struct Box {
    void put(T) { std::puts("any"); }
    template <class U> void mix(U);
};
template <class T> template <class U> void Box<T>::mix(U) { std::puts("mix"); }
template <class T> struct Box<T *> { void put(T) { std::puts("pointer"); } };
template <> struct Box<void> { void put() { std::puts("void"); } };
template <int N> int count() { if constexpr (N > 0) { return 1 + count<N - 1>(); } else return 0; }
struct Any { template <class T> operator T() const { return std::puts("any"); } };
template <class F> void run(F f) { f(); }
int main() {
    show(1), show(2), show(3UL), show('c'), all(1, 2.0), all();
    Box<int>().put(1), Box<char *>().put('c'), Box<void>().put(), Box<int>().mix(1L);
    (void)long(Any()), (void)char(Any());
    run([] {});
    run([] {});
    return count<3>() - 3;
}
