"""--instr-args, and `instr report --by-arg`."""
import json
import shutil

from support import PROGRAMS
from wrapped import C_COMPILERS, CXX_COMPILERS, WrapperCase

FROM_C = """\
integers tiny=-128 small=65535 plain=-1 least=-9223372036854775808 most=18446744073709551615
wide low=-1267650600228229401496703205376 high=340282366920938463463374607431768211455 modest=-5
letters yes=true letter='a' control='\\x0a'
reals single=0.1 twice=-2.5 longest=0.1 huge=1e+4000 endless=inf
named color=BLUE flags=BOTH
named color=NONE flags=READ|APPEND|TOP
named color=3 flags=65
pointers nothing=0x0 unpicked=0x10 array=0x20 function=0x30
qualified fast=1 shaky=2 fixed=3 only=0x0
matrix n=1 rows=0x0
record after=3
chooser own=4
old_style letter='k' ratio=1.5
trivial x=6
text string=plain
text string=""
text string==1,"two"\\x0a\\x1b\\xff
text string=(null)
text string=(unreadable 0x8)
text string=LONG...
text string=xxx...
text string=xx
text string=LONG""".replace("LONG", "x" * 256).splitlines()

FROM_CXX = """\
main argc=1
geo::Shape::Shape sides=3
geo::Shape::scale axis=Z by=0.5
references counter=7 moved=8 axis=Y word=ab
any value=7
any value=2.5
any value=Y
any value=SECRET
any value=hi
any value=true
copy value='c'
copy value=-3
copy value=0x0
pack items[0]=1 items[2]=X items[3]=-2
Box side=RIGHT inside=box
returns own=9
guarded n=10
main:: plain=11 generic=12
square n=2
cube n=3""".splitlines()

WAITS = """\
    #include <pthread.h>
    #include <signal.h>
    #include <sys/wait.h>
    #include <unistd.h>
    enum speed { QUICK, SLOW };
    void nap(int ms) { usleep(1000 * ms); }
    void fetch(enum speed speed, const char *key) { nap(speed == SLOW ? 30 : 1); }
    void descend(int depth, int same) { depth ? descend(depth - 1, same) : nap(20); }
    void *worker(void *unused) { fetch(SLOW, "=b"); return 0; }
    void last(int code) { raise(SIGKILL); }
    int main(void) {
        pthread_t thread;
        fetch(QUICK, "a"), fetch(SLOW, "a");
        pthread_create(&thread, 0, worker, 0), pthread_join(thread, 0);
        if (!fork()) return descend(2, 5), fetch(SLOW, "a"), 0;
        wait(0);
        last(-9);
    }
    """


class Arguments(WrapperCase):
    def recorded(self, *command):
        """Builds and runs, and returns a line for each call that has arguments."""
        self.cc(*command, "--instr-strict")
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        self.call("./a.out")
        self.instr("check")
        lines = []
        for event in json.loads(self.instr("dump", "--format", "json").stdout):
            if event["event"] == "enter":
                lines.append(event["name"].split("(")[0].split("<")[0])
            elif event["event"] == "argument":
                lines[-1] += f" {event['name']}={event['param']}"
        return [line for line in lines if "=" in line]

    def test_c(self):
        options = ["--instr-args=[!t]*", "--instr-args=text:string", "--instr-args=trivial", "-lm"]
        for compiler, *flags in [*([c, level] for c in C_COMPILERS for level in ("-O0", "-O2")),
                                 ["gcc", "-static"], ["gcc", "-fsanitize=address,undefined"]]:
            with self.subTest(compiler=compiler, flags=flags):
                *lines, freed = self.recorded(compiler, PROGRAMS / "arguments.c", *flags, *options)
                self.assertEqual(lines, FROM_C)
                self.assertRegex(freed, "^text string=")

    def test_cxx(self):
        picks = ["*", "references:word", "any:value", "Box::open:inside", "geo::Shape::scale:by"]
        for compiler in CXX_COMPILERS:
            for flags in (["-O0", "-std=c++14"], ["-O2", "-std=c++20"]):
                with self.subTest(compiler=compiler, flags=flags):
                    self.assertCountEqual(
                        self.recorded(compiler, PROGRAMS / "arguments.cc", *flags, "--instr-all",
                                      *(f"--instr-args={pick}" for pick in picks)), FROM_CXX)

    def test_old_standards_draw_no_warning(self):
        body = "{ int sum = 0; while (n--) sum++; return sum; }\n"
        main = "int main(void) { return count(2) - 2; }\n"
        self.write("old.c", "static int count(int n) " + body + main)
        self.write("old.cc", "template <class T> int count(T n) " + body + main)
        for compilers, source, standard in [(C_COMPILERS, "old.c", "-std=c89"),
                                            (CXX_COMPILERS, "old.cc", "-std=c++98")]:
            for compiler in compilers:
                self.assertEqual(
                    self.recorded(compiler, source, standard, "-pedantic-errors", "-Wall", "-Wextra",
                                  "-Werror", "--instr-args=count", "--instr-loops=count"),
                    ["count n=2"])

    def test_list(self):
        self.write("list.cc", """\
            struct S {};
            void f(int n, S s, char, volatile int &port) {}
            void g(int key) {}
            void g(double other) {}
            """)
        fates = self.fates("list.cc", "--instr-args=f", "--instr-args=g:key", "--instr-strict")
        self.assertEqual({name.split(": ")[1]: fate for name, fate in fates.items() if
                          name.startswith("f(") and ": " in name}, {
            "argument n": "selected", "argument s": "not a number, an enum or a pointer",
            "argument 3": "it has no name",
            "argument port": "a reference to volatile: reading it may have an effect"})
        self.assertEqual(fates["g(int): argument key"], "selected")
        self.assertNotIn("g(double): argument other", fates)
        self.assertIn("'g(int): argument kye' is not traced: the function has no such parameter",
                      self.cc("-c", "list.cc", "--instr-args=g:kye").stderr)
        for value in ("g:", ":key", "g:a,,b", "g:a b"):
            self.assertIn("expected GLOB or GLOB:NAME,NAME",
                          self.cc("-c", "list.cc", f"--instr-args={value}", status=1).stderr)

    def by_value(self, name, *args):
        return {row["value"]: row for row in self.table("report", "--by-arg", name, *args)}

    def test_time_by_value(self):
        self.write("waits.c", WAITS)
        self.call(self.build("waits.c", "-O2", "-pthread", "--instr-args=fetch:speed,key",
                             "--instr-args=descend", "--instr-args=last"), status=-9)
        self.instr("merge", "-o", "merged")
        speeds = self.by_value("speed")
        self.assertEqual(self.by_value("speed", "merged"), speeds)
        self.assertEqual({value: (row["function"], row["type"], row["calls"])
                          for value, row in speeds.items()},
                         {"SLOW": ("fetch", "enum speed", "3"), "QUICK": ("fetch", "enum speed", "1")})
        self.assertGreaterEqual(int(speeds["SLOW"]["total_ns"]), 89e6)
        self.assertEqual(self.by_value("speed", "--function", "fetch"), speeds)
        self.assertEqual({row["function"] for row in self.table("report", "--table=arguments", "--function=last")},
                         {"last"})
        self.assertEqual([row["event"] for row in self.table("dump", "--function=last", "--node=0", "--last=2")],
                         ["enter", "argument"])

        whole = {row["function"]: row for row in self.table("report")}
        for column in ("total_ns", "self_ns"):
            self.assertEqual(sum(int(row[column]) for row in speeds.values()),
                             int(whole["fetch"][column]))
        for column in ("total_ns", "self_ns", "total_overhead_ns"):
            self.assertEqual(self.by_value("same")["5"][column], whole["descend"][column])
        slow = self.by_value("speed", "--compensate")["SLOW"]
        self.assertEqual(int(slow["total_ns"]) + int(slow["total_overhead_ns"]),
                         int(speeds["SLOW"]["total_ns"]))
        self.assertEqual(list(self.by_value("key", "--sort", "calls")), ["a", "'=b"])
        [killed] = json.loads(self.instr("report", "--by-arg=code", "--format=json").stdout)
        self.assertEqual((killed["value"], killed["unfinished"]), (-9, 1))
        self.assertRegex(self.instr("report").stdout, r"fetch +speed = SLOW\n")
        self.assertRegex(self.instr("report", "--by-arg", "sped", status=1).stderr,
                         "no argument called 'sped'; it has .*speed")

    def test_a_reference_past_the_end_of_a_mapping_is_not_read(self):
        self.write("span.cc", """\
            #include <sys/mman.h>
            long span(const int &first, const int &last) { return &last - &first; }
            int main() {
                int *page = (int *)mmap(0, 1 << 17, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                mprotect(page + (1 << 14), 1 << 16, PROT_NONE);
                return span(page[0], page[1 << 14]) != 1 << 14;
            }""")
        self.call(self.build("span.cc", "--instr-args=span"))
        self.assertEqual([(row["name"], row["param"]) for row in self.table("dump") if row["event"] == "argument"],
                         [("first", "0")])

    def test_many_values(self):
        self.write("many.c", """\
            void each(int n) {}
            int main(void) { for (int n = 0; n < 300000; n++) each(n % 150000); }
            """)
        self.call(self.build("many.c", "--instr-args=each"))
        calls = {value: row["calls"] for value, row in self.by_value("n").items()}
        self.assertEqual(calls, {**{str(n): "2" for n in range(100000)}, "(other values)": "100000"})
        self.call("./app", env={"INSTR_BUDGET": "1%"})
        self.assertEqual({row["estimated"] for row in self.by_value("n").values()}, {"1"})

    def test_dropped_calls_leave_no_arguments(self):
        self.write("short.c", """\
            #include <unistd.h>
            void nap(int ms) { if (ms) usleep(1000 * ms); }
            int main(void) { for (int n = 0; n < 5000; n++) nap(n == 2500 ? 60 : 0); }
            """)
        self.call(self.build("short.c", "--instr-args=nap"), env={"INSTR_MIN_DURATION": "50ms"})
        rows = self.by_value("ms")
        self.assertEqual({row["function"] for row in rows.values()}, {"nap"})
        self.assertEqual(rows["60"]["calls"], "1")

    def test_integers_at_every_length(self):
        self.write("sizes.c", """\
            void take(long s, unsigned long u) {}
            int main(void) {
                for (int bit = 0; bit < 63; bit++)
                    for (long n = (1L << bit) - 1; n <= 1L << bit; n++) take(-n, n);
            }
            """)
        self.assertEqual(self.recorded("sizes.c", "--instr-args=take"),
                         [f"take s={-n} u={n}" for bit in range(63) for n in (2**bit - 1, 2**bit)])

    def test_nothing_unless_asked(self):
        self.write("waits.c", WAITS)
        self.call(self.build("waits.c", "-pthread"), status=-9)
        self.assertNotIn("argument", {row["event"] for row in self.table("dump")})
        self.assertIn("--instr-args", self.instr("report", "--by-arg", "key", status=1).stderr)
