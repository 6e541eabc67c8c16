"""Which functions are traced, and the reasons for the rest."""
from wrapped import CXX_COMPILERS, WrapperCase

C_FUNCTIONS = {"helper", "solve", "scale", "main"}


class Defaults(WrapperCase):
    def test_trivial_inline_functions(self):
        self.write("inline.cc", """\
            #include <vector>
            void outside();
            struct Lock { ~Lock() { outside(); } };
            struct Point { double x = 0; Point() = default; Point(double v) : x(v) {} };
            struct Shape {
                std::vector<int> items;
                void (*hook)();
                int no_getter() const { return items.size() + no_later(); }
                int no_later() const { do { return __builtin_popcount(3); } while (0); }
                Point no_copy(Point p) { Point q = p; return Point(q.x); }
                void yes_grows() { items.push_back(1); }
                void yes_pointer() { hook(); }
                void yes_virtual() { no_base(); }
                virtual void no_base() {}
                void yes_destroys() { Lock lock; }
                void yes_throws() { throw 1; }
            };
            inline int yes_loop(int n) { while (n > 9) n /= 2; return n; }
            inline int yes_calls_loop() { return yes_loop(1); }
            inline int yes_recurses(int n) { return n ? yes_recurses(n - 1) : 0; }
            template <class T> inline T no_adds(T a) { return std::move(a) + 1; }
            inline int no_instantiates() { return no_adds(1); }
            template <class T> inline void yes_depends(T a) { a.run(); }
            template <class T> T yes_not_inline(T a) { return a; }
            static int yes_static() { return 1; }
            """)
        for compiler in CXX_COMPILERS:
            fates = self.fates(compiler, "inline.cc")
            judged = {name: reason for name, reason in fates.items() if "yes_" in name
                      or "no_" in name}
            self.assertEqual(len(judged), 17)
            for name, reason in judged.items():
                self.assertRegex(reason, "^selected" if "yes_" in name else "^trivial inline", name)
            self.assertLessEqual(judged.keys(), self.selected(compiler, "inline.cc", "--instr-all"))

    def test_trivial_inline_functions_in_c(self):
        self.write("inline.c", """\
            #include <string.h>
            static inline int add(int a) { return a + 1; }
            static inline int add_twice(int a) { return add(add(a)); }
            static inline void copy(char *to, const char *from) { strcpy(to, from); }
            """)
        self.assertEqual(self.selected("inline.c", "-O2", "-D_FORTIFY_SOURCE=2"), {"copy"})
        self.assertEqual(self.selected("inline.c", "--instr-include=add"), {"add"})
        self.assertEqual(self.selected("inline.c", "--instr-include=add*"), set())

    def test_reasons(self):
        self.write("odd.cc", """\
            #include <coroutine>
            struct Task { struct promise_type {
                Task get_return_object(); std::suspend_never initial_suspend(), final_suspend() noexcept;
                void return_void(), unhandled_exception(); }; };
            Task resumable() { co_return; }
            consteval int early() { return 1; }
            [[gnu::naked]] void bare() { asm("nop"); }
            [[gnu::no_instrument_function]] void shy();
            void shy() {}
            int jumps(int x) { [[clang::musttail]] return jumps(x); }
            static void (*choose())() { return shy; }
            void chosen() __attribute__((ifunc("_ZL6choosev")));
            extern "C" const char *__asan_default_options() { return ""; }
            struct Plain { Plain() = default; };
            """)
        reasons = {name: reason.split(":")[0] for name,
                   reason in self.fates("clang++", "-std=c++20", "odd.cc").items()}
        self.assertEqual(reasons, {
            "resumable()": "coroutine", "early()": "consteval", "bare()": "naked",
                                   "shy()": "no_instrument_function",
            "jumps(int)": "musttail", "choose()": "ifunc resolver",
                                   "__asan_default_options": "sanitizer hook",
            "Plain::Plain()": "defaulted"})

    def test_whose_header_it_is(self):
        self.write("sys/macro.h",
                   "#define DEFINE(name) int name(void) { return 1; }\nDEFINE(theirs)\n")
        self.write("marked.h", "#pragma GCC system_header\nint marked(void) { return 1; }\n")
        self.write("own.h", "DEFINE(in_header)\n")
        self.write("app.c",
                   '#include <macro.h>\n#include "marked.h"\n#include "own.h"\nDEFINE(ours)\n')
        for compiler in "gcc", "clang":
            self.assertEqual(self.fates(compiler, "-isystem", "sys", "app.c").keys(),
                             {"in_header", "ours"})

    def test_list_in_a_file(self):
        self.write("a.c", "\nint a(void) { return 1; }\n")
        self.write("conftest.c", "int b(void) { return 1; }\n")
        for name in "a.c", "conftest.c":
            self.assertEqual(self.cc("-c", name,
                                     env={"INSTR_FLAGS": "--instr-list=all.tsv"}).stdout, "")
        self.assertEqual((self.dir / "all.tsv").read_text(),
                         f"{self.dir}/a.c:2\ta\ttraced\tselected\n"
                         f"{self.dir}/conftest.c:0\t*\tskipped\ta build system's feature probe\n")
        self.assertIn("absent/all.tsv",
                      self.cc("-c", "a.c", "--instr-list=absent/all.tsv", status=1).stderr)


class Choices(WrapperCase):
    def setUp(self):
        super().setUp()
        self.write("util/helper.h", "static int helper(void) { return 1; }\n")
        self.write("app.c", """\
            #include "util/helper.h"
            void solve(double **a, int n) {}
            char *scale(const char *text) { return 0; }
            int main(int argc, char **argv) { return helper() - 1; }
            """)
        self.write("app.cc", """\
            namespace geo {
            int area(int) { return 1; }
            int area(double) { return 2; }
            template <class T> struct Bag { T sum() const; };
            template <class T> T Bag<T>::sum() const { return T(); }
            }
            """)

    def test_options(self):
        for options, expected in (
                (["--instr-exclude=s*"], {"helper", "main"}),
                (["--instr-exclude=int*"], C_FUNCTIONS),
                (["--instr-exclude=scale", "--instr-include=s*", "--instr-include=main"],
                 {"solve", "main"}),
                (["--instr-include-file=*.h"], {"helper"}),
                (["--instr-exclude-file=util/*"], C_FUNCTIONS - {"helper"})):
            self.assertEqual(self.selected(self.dir / "app.c", *options), expected, options)

    def test_cxx_names(self):
        for pattern, expected in (("geo::area", {"geo::area(int)", "geo::area(double)"}),
                                  ("geo::area( int )", {"geo::area(int)"}),
                                  ("geo::Bag::sum", {"geo::Bag<T>::sum() const"})):
            self.assertEqual(self.selected("app.cc", f"--instr-include={pattern}"), expected)

    def test_tau_signatures(self):
        self.write("select.tau", """\
            BEGIN_EXCLUDE_LIST
            void solve(double **, int) C
            char *scale(const char *) C
            "#helper(void)#"
            int geo::area(int)
            END_EXCLUDE_LIST
            """)
        fates = self.fates("app.c", "app.cc", "--instr-select=select.tau")
        self.assertEqual({name: reason for name, reason in fates.items() if reason != "selected"},
                         {name: f"excluded by select.tau:{line}"
                          for line,
                          name in enumerate(["solve", "scale", "helper", "geo::area(int)"], 2)})

    def test_scorep_filter_reaches_the_trace(self):
        self.write("filter",
                   b"\xef\xbb\xbfSCOREP_FILE_NAMES_BEGIN\r\n EXCLUDE */util/*\r\nSCOREP_FILE_NAMES_END")
        self.cc("app.c", "--instr-select=filter")
        self.assertEqual(self.trace("./a.out"), {"main": 1})

    def test_scorep_mangled_names(self):
        self.write("filter",
                   "SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE MANGLED _ZN3geo4areaEd SCOREP_REGION_NAMES_END")
        self.assertEqual(self.selected("app.cc", "--instr-select=filter"), {"geo::area(double)"})

    def test_line_that_cannot_be_honoured(self):
        self.write("select.tau",
                   'BEGIN_INSTRUMENT_SECTION\n\nmemory routine="main"\nEND_INSTRUMENT_SECTION\n')
        self.assertIn("warning: select.tau:3: ignored 'memory",
                      self.cc("app.c", "--instr-select=select.tau").stderr)
        self.cc("app.c", "--instr-select=select.tau", "--instr-strict", status=1)

    def test_missing_file(self):
        self.assertIn("absent.tau",
                      self.cc("-c", "app.c", "--instr-select=absent.tau", status=1).stderr)
        self.assertFalse((self.dir / "app.o").exists())


class OtherToolsSpellings(WrapperCase):
    SOURCE = """\
        namespace geo {
        struct Key { Key(); int get(int) const; };
        Key::Key() {}
        int Key::get(int x) const { return x; }
        template <class T> T twice(T x) { return x + x; }
        }
        int main() { return geo::twice(0); }
        """

    def test_each_pattern_finds_its_function(self):
        self.write("app.cc", self.SOURCE)
        for pattern, name in [("MANGLED _ZN3geo3KeyC2Ev", "geo::Key::Key()"),
                              (r"int\ geo::Key::get(int)\ const", "geo::Key::get(int) const"),
                              ("*twice<int>*", "geo::twice<T>(T)"),
                              (r"int\ geo::twice<int>(int)", "geo::twice<T>(T)")]:
            self.write("filter", f"SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE {pattern}\n"
                                 "SCOREP_REGION_NAMES_END\n")
            self.assertEqual(self.selected("--instr-select=filter", "app.cc"), {name})

    def test_a_file_pattern_that_climbs(self):
        self.write("lib/own.h", "static int own(void) { return 0; }\n")
        self.write("src/app.c", '#include "own.h"\nint main(void) { return own(); }\n')
        self.assertEqual(self.selected(f"-I{self.dir}/lib", "--instr-exclude-file=../lib/*.h",
                                       "app.c", cwd=self.dir / "src"), {"main"})
