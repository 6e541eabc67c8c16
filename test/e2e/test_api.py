"""<instr.h>: what it records, how it takes misuse, and that it costs a plain build nothing."""
import json
import re
import shutil
import signal

from support import BUILD, ROOT
from traced import TracedCase, program
from wrapped import WrapperCase

MS = 1000000
WARNINGS = ["-pedantic-errors", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]

EVERY_CALL = """\
    #include <instr.h>
    static int effects;
    static const char *name(void) { effects++; return "name"; }
    int main(void)
    {
        int only_here = 1;
        const char *label = "label";
        INSTR_REGION("literal");
        INSTR_REGION(name());
        int after = 2;
        instr_region_begin(name());
        instr_event(name(), effects > 0);
        instr_event(label, only_here++);
        instr_counter("size", sizeof after);
        instr_counter("real", 0.5f);
        instr_event_bytes(name(), &after, sizeof after);
        instr_mark(name());
        instr_timer_start(name());
        instr_timer_stop(name());
        instr_region_end(name());
        instr_thread_name(name());
        instr_pause();
        instr_resume();
        instr_flush();
        return effects != 9 || only_here != 2 || instr_node() != (INSTR_ENABLED ? 0 : -1);
    }
    """


class Header(WrapperCase):
    def test_every_dialect_with_and_without_the_wrapper(self):
        self.write("all.c", EVERY_CALL)
        for compiler in (["gcc", "-std=c89"], ["clang", "-std=c89"], ["gcc", "-std=c2x", "-O2"],
                           ["g++", "-std=c++98"], ["clang++", "-xc++", "-std=c++20", "-O2"]):
            with self.subTest(compiler):
                self.call(*compiler, *WARNINGS, f"-I{BUILD}/include", "all.c", "-o", "plain")
                self.call("./plain")
                self.assertNotIn("instr", self.call("nm", "plain").stdout)
                self.cc(*compiler, *WARNINGS, "--instr-strict", "all.c")
                calls = self.trace("./a.out")
                self.assertEqual([calls[name] for name in ("main", "literal")], [1, 1])
                self.assertEqual({row["counter"]: row["last"] for row in
                                  self.table("report", "--table=counters", "traces")},
                                 {"size": "4", "real": "0.5"})

    def test_a_plain_build_has_the_same_code_as_without_the_calls(self):
        body = 'INSTR_REGION("r"); instr_counter("c", x); instr_mark("m");'
        code = [self.call("gcc", "-O2", "-S", "-o-", "-xc", "-", f"-I{BUILD}/include", input=text)
                for text in (f"#include <instr.h>\nint f(int x) {{ {body} return x + 1; }}",
                             "int f(int x) { return x + 1; }")]
        self.assertEqual(*(re.sub(r"\.LF[BE]\d+", "", each.stdout) for each in code))

    def test_found_by_every_kind_of_command(self):
        for name in "all.c", "conftest.c", "all.h":
            self.write(name, EVERY_CALL)
        self.write("empty.s", "")
        for compiler in "gcc", "clang":
            self.assertIn("__instr_mark", self.cc(compiler, "-E", "all.c").stdout)
            self.assertIn("libexec/instr/header/instr.h", self.cc(compiler, "-M", "all.c").stdout)
            for args in ["-S", "all.c"], ["all.h"], ["conftest.c"], ["-c", "all.c", "empty.s"]:
                self.assertEqual(self.cc(compiler, "-Werror", *args).stderr, "")
        self.cc("-m32", "-c", "all.c")
        self.assertNotIn("__instr", self.call("nm", "all.o").stdout)
        self.cc("-nostdlib", "-static", "-e", "main", "all.c")
        self.cc("-static", "--instr-exclude=*", "all.c")
        self.assertEqual(self.trace("./a.out"), {"literal": 1, "name": 2})

    def test_cxx_scopes(self):
        self.write("app.cc", """\
            #include <atomic>
            #include <instr.h>
            template <class T> void fails(T) { INSTR_REGION("thrown"); throw 1; }
            void after() {}
            int main() {
                std::atomic<long> items(7);
                instr_counter("items", items);
                { INSTR_REGION("try"); try { fails(1); } catch (int) { INSTR_REGION("caught"); } }
                [] { INSTR_REGION("in lambda"); }();
                after();
            }
            """)
        for compiler in "g++", "clang++":
            self.cc(compiler, "--instr-strict", "-O2", "app.cc")
            self.trace("./a.out")
            self.assertEqual(self.paths("traces").keys(), {
                "main", "main;try", "main;try;fails<int>(int)", "main;try;fails<int>(int);thrown",
                "main;try;caught",
                "main;main::(lambda at app.cc:9)()", "main;main::(lambda at app.cc:9)();in lambda",
                "main;after()"})

    def test_c_jumps_past_a_region_and_inline_functions(self):
        self.write("app.c", """\
            #include <instr.h>
            inline void shared(void) { INSTR_REGION("inline"); }
            extern void shared(void);
            int main(void) {
                for (int i = 0; i < 4; i++)
                    switch (i % 2) {
                    case 0:; INSTR_REGION("even"); break;
                    case 1: shared();
                    }
            }
            """)
        self.cc("gcc", "--instr-strict", "-pedantic-errors", "app.c")
        self.trace("./a.out")
        self.assertEqual(self.paths("traces"),
                         {"main": 1, "main;even": 2, "main;shared": 2, "main;shared;inline": 2})


class Recording(TracedCase):
    def run_scenario(self, name, **options):
        done = self.call(program("api"), name, **options)
        self.instr("check")
        return done

    def rows(self, table, *columns):
        return {next(iter(row.values())): tuple(row[column] for column in columns)
                for row in self.table("report", "--table", table)}

    def paths_in(self, function):
        prefix = f"main;{function};"
        return {path.removeprefix(prefix): calls for path, calls in self.paths().items()
                if path.startswith(prefix)}

    def misuses(self):
        return {(row["misuse"], row["name"]): int(row["count"])
                for row in self.table("report", "--table=misuse")}

    def test_regions(self):
        self.assertEqual(self.run_scenario("regions").stderr, "")
        self.assertEqual(self.paths_in("regions"), {
            "step": 6, "step;part 0": 3, "step;part 0;work": 3, "step;part 1": 3,
            "step;part 1;work": 3, "step;rest": 4, "step;rest;tab here": 4, "named_by_caller": 2,
            "named_by_caller;one": 1, "named_by_caller;one;work": 1, "named_by_caller;two": 1,
            "named_by_caller;two;work": 1})
        step, = (row for row in self.table("report") if row["function"] == "step")
        with open(step["file"]) as source:
            self.assertIn('INSTR_REGION("step")', source.readlines()[int(step["line"]) - 1])

    def test_a_region_has_the_file_of_its_function(self):
        self.write("near.c", '#include <instr.h>\nint main(void) { INSTR_REGION("here"); }')
        self.call(self.build("./near.c"))
        self.assertEqual([row["file"] for row in self.table("report")], [str(self.dir / "near.c")] * 2)

    def assert_values(self):
        self.assertEqual(self.rows("counters", "count", "min", "mean", "max", "last"), {
            "queue": ("4", "-5", "2", "8", "2"), "ratio": ("2", "0.1", "0.175", "0.25", "0.1"),
            "odd": ("1", "inf", "inf", "inf", "inf")})
        self.assertEqual(self.rows("events", "count", "sum", "bytes"), {
            "huge": ("1", str(2**64 - 1), "0"), "low": ("1", str(-2**63), "0"),
            "'=hit": ("2", "10", "0"), "packet": ("1", "", "5000"), "empty": ("1", "", "0")})
        self.assertEqual(self.rows("marks", "count"), {'a "mark"\\x1b[2J': ("1",), "twice": ("2",)})
        pieces = [row for row in json.loads(self.instr("dump", "--format=json").stdout)
                  if row["name"] == "packet"]
        self.assertEqual([row["event"] for row in pieces], ["bytes", "more_bytes", "more_bytes"])
        spelled = "".join(row["param"] for row in pieces).encode()
        self.assertEqual(re.sub(rb"\\x(..)", lambda found: bytes([int(found[1], 16)]), spelled),
                         bytes(i * 7 % 256 for i in range(5000)))

    def test_counters_events_and_marks(self):
        self.assertEqual(self.run_scenario("values").stdout, "1\n")
        self.assert_values()
        self.assertRegex(self.instr("report").stdout, r"\nCounters\n.*\nqueue +4 +-5 +2 +8 +2\n")
        json.loads(self.instr("report", "--table=counters", "--format=json").stdout)
        self.instr("convert", "--to", "chrome", "-o", "timeline.json")
        events = json.loads((self.dir / "timeline.json").read_text())["traceEvents"]
        self.assertEqual([value for event in events if (event["ph"], event["name"]) == ("C", "queue")
                          for value in event["args"].values()], [3, -5, 8, 2])

    def test_all_of_it_survives_a_kill(self):
        self.run_scenario("killed", status=-signal.SIGKILL)
        self.assert_values()
        self.assertEqual(self.rows("timers", "count", "unfinished"), {"never stopped": ("0", "1")})
        self.assertEqual(self.paths()["main;killed;last"], 1)

    def test_timers_tell_a_sleep_from_a_spin(self):
        self.assertEqual(self.run_scenario("timers").stderr, "")
        timers = {name: [int(cell) for cell in row]
                  for name, row in self.rows("timers", "count", "wall_ns", "cpu_ns").items()}
        self.assertEqual({name: row[0] for name, row in timers.items()},
                         {"all": 1, "sleep": 1, "spin": 2})
        self.assertGreaterEqual(timers["sleep"][1], 60 * MS)
        self.assertLess(timers["sleep"][2], 20 * MS)
        self.assertTrue(60 * MS <= timers["spin"][2] < 100 * MS, timers)
        self.assertGreaterEqual(timers["all"][1], 120 * MS)

    def test_misuse_is_reported_and_leaves_the_tree_whole(self):
        lines = self.run_scenario("misuse").stderr.splitlines()
        misuses = self.misuses()
        self.assertEqual(misuses, {
            ("end_without_begin", "never"): 2, ("end_without_begin", "leaked"): 1,
            ("end_without_begin", "wrong"): 1, ("left_open", "leaked"): 1,
            ("left_open", "inner"): 1, ("left_open", "jumped"): 1, ("ended_deeper", "handed"): 1,
            ("stop_without_start", "idle"): 1, ("null", ""): 3, ("null", "nothing"): 1,
            ("too_long", ""): 1, ("too_long", "big"): 1})
        self.assertEqual(len(lines), len({kind for kind, _ in misuses}))
        self.assertEqual(self.paths_in("misuse"), dict.fromkeys([
            "opens", "opens;leaked", "opens;leaked;work", "closes", "closes;closes_deep",
            "closes;closes_deep;work", "closes;work", "right", "right;inner", "handed",
            "handed;closes_deep", "handed;closes_deep;work", "(null)", "jumps", "jumps;jumped",
            "work"], 1))
        self.assertEqual(self.rows("events", "bytes")["big"], (str(1 << 20),))
        self.assertRegex(self.instr("report").stdout, r"\nnever +2 .* not open")

    def test_endless_names_and_nesting(self):
        self.run_scenario("endless")
        regions = self.paths_in("endless")
        self.assertEqual((len(regions), sum(regions.values())), (65536 + 1, 70000))
        self.assertEqual({kind for kind, _ in self.misuses()}, {"too_many_names", "too_deep"})
        self.assertEqual(self.rows("timers", "count"), {"(other names)": ("1024",)})

    def test_threads_and_signals(self):
        done = self.run_scenario("crowd")
        self.assertEqual(done.stderr, "")
        calls, signals = self.calls(), done.stdout.strip()
        self.assertEqual([calls[f"r{i}"] for i in range(100)], [400] * 100)
        self.assertEqual(calls["handler"], int(signals))
        self.assertEqual(self.rows("events", "count"), {"tick": ("40000",), "signal": (signals,)})
        self.assertEqual({row["thread_name"] for row in self.threads()},
                         {"api", "first", "a very long thr"})

    def test_a_forked_child_goes_on(self):
        done = self.run_scenario("family")
        self.assertEqual((done.stdout, done.stderr), ("1\n0\n", ""))
        self.assertEqual(self.rows("events", "count", "sum"), {"both": ("3", "5")})
        self.assertEqual([row["thread_name"] for row in self.threads()], ["named"] * 2)

    def test_each_fiber_has_its_own_regions(self):
        self.assertEqual(self.run_scenario("fibers").stderr, "")
        self.assertEqual(self.paths_in("fibers"), {"home": 1, "work": 1})

    def test_flush_puts_the_events_in_the_node_file(self):
        (self.dir / "buffers").mkdir()
        self.call(program("api"), "flushed", status=-signal.SIGKILL,
                  env={"INSTR_BUFFER_DIR": self.dir / "buffers"})
        self.assertIn(b"on disk", self.node_files()[0].read_bytes())

    def test_pause(self):
        self.assertEqual(self.run_scenario("pauses").stderr, "")
        self.assertEqual(self.rows("events", "count"), {"seen": ("2",)})
        self.assertEqual({path: n for path, n in self.paths_in("pauses").items() if n},
                         {"across": 1, "begun in the pause;work": 1, "work": 1})

    def test_regions_under_every_setting(self):
        exact = {"outer": 1, "scoped": 1000000, "paired": 1000000, "work": 1000000}
        for settings, left_out in (({"INSTR_BUDGET": "5%"}, []), ({"INSTR_MODE": "profile"}, []),
                                   ({"INSTR_FILTER": "-outer,-scoped"}, ["outer", "scoped"]),
                                   ({"INSTR_FILTER": "-paired,-hot"}, ["paired"]),
                                   ({"INSTR_EVENTS": "user"}, ["work"])):
            with self.subTest(settings):
                shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
                self.assertEqual(self.run_scenario("hot", env=settings).stderr, "")
                self.assertCalls(exact | dict.fromkeys(left_out, 0), self.calls())

    def test_switched_off(self):
        for scenario in "misuse", "pauses", "timers":
            done = self.call(program("api"), scenario, env={"INSTR_MODE": "off"})
            self.assertEqual((done.stderr, self.node_files()), ("", []))

    def test_left_out_by_class(self):
        self.assertEqual(self.run_scenario("misuse", env={"INSTR_EVENTS": "calls"}).stderr, "")
        self.assertEqual(self.paths()["main;misuse;opens;work"], 1)
        self.assertEqual(self.rows("events") | self.rows("marks") | self.misuses(), {})

    def test_example(self):
        self.call(self.build(ROOT / "examples/annotated.c"))
        self.assertEqual(self.rows("timers", "count"), {"input": ("3",)})
        self.assertEqual(self.calls()["newton"], int(self.rows("events", "sum")["steps"][0]))
