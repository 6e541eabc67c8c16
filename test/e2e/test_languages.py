"""Every standard of C and C++, and features that need more than one file or compiler."""
from support import ROOT
from wrapped import C_COMPILERS, CXX_COMPILERS, PROGRAM, WrapperCase


class Languages(WrapperCase):
    def test_c_standards(self):
        self.write("app.c", f'#include "{ROOT}/include/instr_probe.h"\n{PROGRAM}')
        for compiler in C_COMPILERS:
            for standard in "c89", "gnu89", "c99", "c11", "c2x":
                self.cc(compiler, f"-std={standard}", "-pedantic-errors", "--instr-strict", "app.c")
                self.assert_traced()

    def test_cxx_standards(self):
        self.write("app.cc", f'#include "{ROOT}/include/instr_probe.h"\n' + """\
            #if __cplusplus < 201103L
            #define constexpr
            #endif
            constexpr int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
            template <class T> T same(T x) { return x; }
            int main(int argc, char **) { return same(depth(argc)) - 1; }
            """)
        later = {"main": 1, "same<int>(int)": 1, "depth(int)": 2}
        for compiler in CXX_COMPILERS:
            for standard, calls in (("c++98", {"main": 1, "same<T>(T)": 1, "depth(int)": 2}),
                                    ("c++11", {"main": 1, "same<int>(int)": 1}), ("c++14", later),
                                    ("c++20", later)):
                self.cxx(compiler, f"-std={standard}", "-pedantic-errors", "--instr-strict",
                         "app.cc")
                self.assertEqual(self.trace("./a.out"), calls)

    def test_header_function_is_one_row(self):
        self.write("inc/shared.h", """\
            inline int count(int n) { while (n > 1) n--; return n; }
            static int own() { return 1; }
            template <class T> T same(T x) { return x; }
            inline int apply() { return [](auto x) { return same(x); }(1); }
            """)
        self.write("a.cc",
                   '#include "inc/shared.h"\nint a() { return count(1) + own() + apply(); }\n')
        self.write("sub/b.cc",
                   '#include "../inc/shared.h"\nint a();\nint main() { return a() - count(1) - own() - apply(); }\n')
        for compiler in CXX_COMPILERS:
            self.cxx(compiler, "-O2", "a.cc", "sub/b.cc")
            self.trace("./a.out")
            rows = [row for row in self.table("report", "traces")
                    if row["file"] == f"{self.dir}/inc/shared.h"]
            self.assertEqual(sorted((row["line"], row["calls"]) for row in rows),
                             [("1", "2"), ("2", "2"), ("3", "2"), ("4", "2"), ("4", "2")])

    def test_exception_through_c(self):
        self.write("middle.c", "void middle(void (*callback)(void)) { callback(); }\n")
        self.write("app.cc", """\
            extern "C" void middle(void (*)());
            void thrower() { throw 1; }
            void handler() {}
            int main() { try { middle(thrower); } catch (int) { handler(); } }
            """)
        for compiler in C_COMPILERS:
            self.cc(compiler, "middle.c", "app.cc", "-lstdc++")
            self.trace("./a.out")
            self.assertEqual(self.paths("traces").keys(),
                             {"main", "main;middle", "main;middle;thrower()", "main;handler()"})

    def test_openmp(self):
        self.write("app.cc", """\
            #include <setjmp.h>
            void work() {}
            int main() {
            #pragma omp parallel for default(none) num_threads(2)
                for (int i = 0; i < 8; i++) {
                    jmp_buf place;
                    if (!setjmp(place)) longjmp(place, 1);
                    try { throw i; } catch (int) { [] { work(); }(); }
                }
            }
            """)
        for compiler in CXX_COMPILERS:
            with self.subTest(compiler=compiler):
                if self.call(compiler, "-fopenmp", "app.cc", status=None).returncode:
                    self.skipTest("no OpenMP library")
                self.cxx(compiler, "-fopenmp", "--instr-strict", "app.cc")
                self.assertEqual({name: calls for name, calls in self.trace("./a.out").items()
                                  if not name.startswith("omp ")},
                                 {"main": 1, "work()": 8, "main::(lambda at app.cc:8)()": 8})

    def test_standard_library_of_gcc_parses(self):
        self.write("app.cc", """\
            #include <tuple>
            #include <utility>
            template <std::size_t... I> void each(std::index_sequence<I...>) {}
            int main() {
                each(std::make_index_sequence<2>());
                std::apply([](int a, char) { while (a--); }, std::make_tuple(1, 'c'));
            }
            """)
        self.assertEqual(self.selected("g++", "-std=c++17", "-g3", "app.cc"),
                         {"main", "each<I...>(std::index_sequence<I...>)",
                          "main::(lambda at app.cc:6)(int, char)"})

    def test_input_character_set_is_applied_once(self):
        self.write("app.c", b'int main(void) { return sizeof "\xe9" - 3; }\n')
        self.cc("gcc", "-finput-charset=latin1", "app.c")
        self.assertEqual(self.trace("./a.out"), {"main": 1})

    def test_odd_file_name(self):
        name = 'a "b" \\ ??! é%s.c'
        self.write(name, PROGRAM)
        self.cc("gcc", "-std=c99", "--instr-strict", name)
        self.assert_traced()
        self.assertEqual({row["file"] for row in self.table("report", "traces")},
                         {str(self.dir / name)})
