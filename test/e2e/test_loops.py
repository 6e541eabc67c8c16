"""--instr-loops: the outer loops of a function as rows of their own."""
import re
import shutil

from support import PROGRAMS, ROOT
from wrapped import C_COMPILERS, CXX_COMPILERS, WrapperCase

LOOP = re.compile(r"(.*): loop (?:\d+ )?at line \d+$")


class Loops(WrapperCase):
    def runs_of_loops(self, compiler, source, *flags):
        """How often each loop ran, by function. The program must behave as it does untraced,
        and have called in() from loops alone and out() from none."""
        plain = self.call(compiler, source, *flags, "-o", "plain")
        traced = self.cc(compiler, source, *flags, "--instr-loops=*", "--instr-exclude=main",
                         "--instr-strict")
        self.assertEqual(traced.stderr, plain.stderr)
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        self.assertEqual(self.call("./a.out").stdout, self.call("./plain").stdout)
        self.instr("check")
        for path in self.paths():
            *callers, callee = path.split(";")
            if callee.rstrip("()") in ("in", "out"):
                self.assertEqual(bool(LOOP.match(callers[-1])), callee.startswith("in"), path)
            if LOOP.match(callee):
                self.assertFalse(callers and LOOP.match(callers[-1]), path)
        runs = {}
        for row in sorted(self.table("report"), key=lambda row: int(row["line"])):
            self.assertEqual(row["unfinished"], "0")
            if loop := LOOP.match(row["function"]):
                self.assertTrue(row["function"].endswith(" " + row["line"]))
                runs.setdefault(loop[1], []).append(int(row["calls"]))
        return runs

    def test_every_way_in_and_out(self):
        for compiler in C_COMPILERS:
            for level in ("-O0", "-O2"):
                with self.subTest(compiler=compiler, level=level):
                    self.assertEqual(
                        self.runs_of_loops(compiler, PROGRAMS / "loops.c", level, "-Wall", "-g"),
                        {"leaves": [5], "nested": [1, 1], "unbraced": [1, 1, 2, 1],
                         "macros": [1, 1, 1, 1], "enters": [5, 3], "duff": [5], "computed": [1],
                         "assembly": [1], "jumps": [1, 1], "pragmas": [1, 1, 1, 1]})

    def test_cxx(self):
        ranges = "ranges(const std::vector<std::vector<int>> &)"
        for compiler in CXX_COMPILERS:
            for level in ("-O0", "-O2"):
                with self.subTest(compiler=compiler, level=level):
                    self.assertEqual(
                        self.runs_of_loops(compiler, PROGRAMS / "loops.cc", level, "-std=c++20"),
                        {ranges: [1, 1], "ranges::(lambda at loops.cc:14)()": [1],
                         "throws()": [1, 1, 1], "enters()": [1], "generic<int>(int)": [1],
                         "generic<double>(double)": [1], "Box<long>::fill(long) const": [1],
                         "triangle(int)": [1]})

    def test_openmp(self):
        self.write("omp.c", """\
            int work(void) {
                int sum = 0;
            #pragma omp parallel for reduction(+: sum) collapse(2) num_threads(3)
                for (int i = 0; i < 9; i++) for (int j = 0; j < 2; j++) sum++;
            #pragma omp parallel default(none) shared(sum) num_threads(3)
                {
            #pragma omp for reduction(+: sum)
                    for (int i = 0; i < 9; i++) sum++;
            #pragma omp sections
                    {
            #pragma omp section
                        for (int i = 0; i < 2; i++) sum++;
                    }
                }
            #pragma omp parallel num_threads(2)
                for (int i = 0; i < 2; i++)
            #pragma omp atomic
                    sum++;
            #pragma omp simd reduction(+: sum)
                for (int i = 0; i < 4; i++) sum++;
            #pragma omp target teams map(tofrom: sum) num_teams(1)
                for (int i = 0; i < 2; i++) sum++;
                return sum;
            }
            int main(void) { return work() - 39; }
            """)
        self.assertEqual(self.runs_of_loops("gcc", "omp.c", "-O2", "-fopenmp"),
                         {"work": [1, 3, 1, 2, 1]})
        fates = self.fates("clang", "omp.c", "-fopenmp", "--instr-loops=work", "--instr-strict")
        self.assertRegex(fates.pop("work: loop at line 22"), "^offloaded")
        self.assertEqual([fate for name, fate in fates.items() if not name.startswith("omp ")],
                         ["selected"] * 7)

    def test_list(self):
        fates = self.fates(PROGRAMS / "loops.c", "--instr-loops=unsafe", "--instr-loops=macro?")
        self.assertEqual({name: fate for name, fate in fates.items() if LOOP.match(name)}, {
            "macros: loop at line 44": "selected", "macros: loop 2 at line 44": "selected",
            "macros: loop at line 46": "selected", "macros: loop at line 48": "selected",
            "unsafe: loop at line 146":
                "a jump crosses its bounds, in a function that calls setjmp"})

    def test_planted_times_and_tau_lines(self):
        self.write("two.c", """\
            #include <signal.h>
            #include <unistd.h>
            void other(void) { for (int i = 0; i < 2; i++) usleep(1); }
            int main(void) {
                for (int i = 0; i < 3; i++) usleep(20000);
                other();
                for (;;) raise(SIGKILL);
            }
            """)
        self.write("select.tau",
                   'BEGIN_INSTRUMENT_SECTION\nloops routine="int main#"\nEND_INSTRUMENT_SECTION\n')
        self.call(self.build("two.c", "--instr-select=select.tau"), status=-9)
        rows = {row["function"]: row for row in self.table("report")}
        self.assertEqual(rows.keys(),
                         {"main", "other", "main: loop at line 5", "main: loop at line 7"})
        slept = int(rows["main: loop at line 5"]["self_ns"])
        self.assertGreaterEqual(slept, 59e6)
        self.assertLessEqual(slept + int(rows["main"]["self_ns"]), int(rows["main"]["total_ns"]))
        self.assertEqual(rows["main: loop at line 7"]["unfinished"], "1")

    def test_example(self):
        self.call(self.build(ROOT / "examples/sorting.c", "-O2", "--instr-loops=main",
                             "--instr-args=sort:method,count"))
        self.assertEqual(sum(bool(LOOP.match(name)) for name in self.calls()), 2)
        rows = self.table("report", "--by-arg", "method")
        self.assertEqual({row["value"]: row["calls"] for row in rows},
                         {"INSERTION": "3", "LIBRARY": "3"})
