#include "reader/instance_name.h"
#include "suite.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The signatures are what gcc 12 and clang 14 print. NULL where a compiler says too little. */
static const struct {
    const char *name, *from_gcc, *from_clang, *expected;
} examples[] = {
    {"geo::Bag<T>::sum() const", "T geo::Bag<T>::sum() const [with T = long unsigned int]",
     "T geo::Bag<unsigned long>::sum() const [T = unsigned long]",
     "geo::Bag<unsigned long>::sum() const"},
    {"Bag<T>::mix<U>(U &&)", "void Bag<T>::mix(U&&) [with U = Bag<short int>&; T = short int]",
     "void Bag<short>::mix(U &&) [T = short, U = Bag<short> &]",
     "Bag<short>::mix<Bag<short> &>(Bag<short> &)"},
    {"Bag<T>::operator< <U>(U)", "bool Bag<T>::operator<(U) [with U = char; T = int]",
     "bool Bag<int>::operator<(U) [T = int, U = char]", "Bag<int>::operator< <char>(char)"},
    {"Bag<T>::operator T()", "Bag<T>::operator T() [with T = int]",
     "T Bag<int>::operator int() [T = int]", "Bag<int>::operator int()"},
    {"Part<T*>::f(T)", "void Part<T*>::f(T) [with T = int]", "void Part<int *>::f(T) [T = int *]",
     "Part<int*>::f(int)"},
    {"Part<R(A...)>::f(A...)", "R Part<R(A ...)>::f(A ...) [with R = int; A = {char, long int}]",
     "R Part<int (char, long)>::f(A...) [T = int (char, long)]",
     "Part<int(char, long)>::f(char, long)"},
    {"all<A...>(const A &...)", "void all(const A& ...) [with A = {}]",
     "void all(const A &...) [A = <>]", "all<>()"},
    {"all<A...>(const A &...)",
     "void all(const A& ...) [with A = {int, std::__cxx11::basic_string<char, "
     "std::char_traits<char>, std::allocator<char> >}]",
     "void all(const A &...) [A = <int, std::basic_string<char>>]",
     "all<int, std::string>(const int &, const std::string &)"},
    {"pick<N, C, K>()",
     "void pick() [with long unsigned int N = 4; char C = ','; Color K = Color::red]",
     "void pick() [N = 4UL, C = ',', K = Color::red]", "pick<4, ',', Color::red>()"},
    {"only<T>(T, size_t)",
     "void only(T, size_t) [with T = int; <template-parameter-1-2> = void; size_t = long unsigned "
     "int]",
     "void only(T, size_t) [T = int]", "only<int>(int, size_t)"},
    {"Tag<auto>::f()",
     "static void Tag< <template-parameter-1-1> >::f() [with <template-parameter-1-1> = "
     "{anonymous}::Hid]",
     "static void Tag<(anonymous namespace)::Hid>::f()", "Tag<(anonymous namespace)::Hid>::f()"},
    {"keep<T>(const T &, T *)", "void keep(const T&, T*) [with T = const char*]",
     "void keep(const T &, T *) [T = const char *]",
     "keep<const char *>(const char *const &, const char **)"},
    {"main::(lambda at a.cpp:3)(auto, auto &&...)",
     "main()::<lambda(auto:14, auto:15&& ...)> [with auto:14 = int; auto:15 = {double}]",
     "auto main()::(anonymous class)::operator()(auto, auto &&...) const [a:auto = int, b:auto = "
     "<double>]",
     "main::(lambda at a.cpp:3)(int, double &&)"},
    {"Bag<T>::each::(lambda at a.cpp:9)(T)", "Bag<int>::each()::<lambda(int)>",
     "auto Bag<int>::each()::(anonymous class)::operator()(T) const [T = int]",
     "Bag<int>::each::(lambda at a.cpp:9)(int)"},
    {"operator==(const Bag<T> &, int)", "bool operator==(const Bag<long int>&, int)", NULL,
     "operator==(const Bag<long> &, int)"},
    {"f<T>::(lambda at a.cpp:2)(T)", NULL,
     "auto f(char)::(anonymous class)::operator()(char) const",
     "f(char)::(lambda at a.cpp:2)(char)"},
    {"run<F>(F)", NULL, "void run(F) [F = (lambda at ../src/a.h:3:5)]",
     "run<(lambda at a.h:3:5)>((lambda at a.h:3:5))"},
    {"B<X>::m<V>(V, X)", "void B<T>::m(V, X) [with U = char; S = int]",
     "void B<int>::m(V, X) [S = int, U = char]", "B<int>::m<char>(char, int)"},
    {"g<D>(size_t)",
     "void g(size_t) [with <template-parameter-1-1> = int; size_t = long unsigned int]",
     "void g(size_t) [A = int]", "g<int>(size_t)"},
    {"P<T, int>::f(size_t)",
     "void P<T, int>::f(size_t) [with T = char; size_t = long unsigned int]",
     "void P<char, int>::f(size_t) [A = char, B = int]", "P<char, int>::f(size_t)"},
    {"f<T>(T)", "", "[", "f<T>(T)"},
};

static void expect_name(const char *name, const char *signature, const char *expected)
{
    g_autofree char *found = instance_name(name, signature);
    ck_assert_str_eq(found, expected);
}

START_TEST(both_compilers_give_one_name)
{
    if (examples[_i].from_gcc)
        expect_name(examples[_i].name, examples[_i].from_gcc, examples[_i].expected);
    if (examples[_i].from_clang)
        expect_name(examples[_i].name, examples[_i].from_clang, examples[_i].expected);
}
END_TEST

static char *damage(GRand *random, const char *text)
{
    static const char marks[] = "<>()[]{},;=:.' &*T\xff";
    GString *copy = g_string_new(text ? text : "");
    for (int edits = g_rand_int_range(random, 0, 5); edits > 0; edits--) {
        int at = g_rand_int_range(random, 0, copy->len + 1);
        if (g_rand_boolean(random))
            g_string_insert_c(copy, at, marks[g_rand_int_range(random, 0, strlen(marks))]);
        else
            g_string_erase(copy, at, MIN(3, copy->len - at));
    }
    return g_string_free(copy, false);
}

START_TEST(damaged_text_gives_a_name_of_bounded_length)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    for (int round = 0; round < 1000; round++) {
        g_autofree char *name = damage(random, examples[_i].name);
        g_autofree char *signature =
            damage(random, round % 2 ? examples[_i].from_gcc : examples[_i].from_clang);
        g_autofree char *found = instance_name(name, signature);
        ck_assert_uint_lt(strlen(found), 1000);
    }
}
END_TEST

START_TEST(deep_brackets_do_not_overflow_the_stack)
{
    g_autofree char *opening = g_strnfill(20000, '(');
    g_autofree char *closing = g_strnfill(20000, ')');
    g_autofree char *nest = g_strconcat(opening, closing, NULL);
    expect_name(nest, nest, nest);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_compilers_give_one_name, 0, G_N_ELEMENTS(examples));
    tcase_add_loop_test(tests, damaged_text_gives_a_name_of_bounded_length, 0,
                        G_N_ELEMENTS(examples));
    tcase_add_test(tests, deep_brackets_do_not_overflow_the_stack);
}
