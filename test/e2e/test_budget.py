"""The cost model, INSTR_BUDGET, and `instr advise`."""
import re

from support import CC_INSTR, PROGRAMS
from traced import TARGET, TracedCase, native_only, program

BUDGET = {"INSTR_BUDGET": "5%"}
SHAPES = {"inner": 10_000_000, "outer": 1_000_000, "rare": 2, "nap": 5, "flat": 1, "main": 1}
PREFIX = "main;shapes;"


class Budget(TracedCase):
    def rows(self, command, *args):
        return {row.get("path") or row["function"]: row for row in self.table(command, *args)}

    def test_counts_stay_exact_in_every_mode_and_build(self):
        for flags, env in [((), {}), (("-static",), {}), (("-O0",), {}), (("-fPIC",), {}),
                           ((), {"INSTR_MODE": "profile"}), ((), {"INSTR_CLOCK": "system"}),
                           ((), {"INSTR_MODE": "flight", "INSTR_MAX_SIZE": "200K"}),
                           ((), {"INSTR_BUFFER_DIR": self.dir})]:
            with self.subTest(flags=flags, env=env):
                self.both("overhead", "shapes", flags=flags, env={**BUDGET, **env})
                self.instr("merge", "-o", "merged")
                for trace in ("instr-traces", "merged"):
                    self.assertCalls(SHAPES, self.calls(trace))

    @native_only
    def test_with_clang_and_in_cxx(self):
        for compiler in (["clang"], ["clang", "-masm=intel"], ["gcc", "-masm=intel"], ["g++", "-xc++"]):
            source = self.write("a.c", "static int f(int x) { return x + 1; } int main(void) {"
                                       " volatile int n = 0; while (n < 3000000) n = f(n); }")
            self.call(CC_INSTR, *compiler, "-O2", source)
            self.call("./a.out", env=BUDGET)
            row = self.table("report", "--function", "f")[0]
            self.assertEqual((row["calls"], row["estimated"]), ("3000000", "1"))

    def test_few_calls_are_timed_and_every_view_says_which(self):
        self.both("overhead", "shapes", env=BUDGET)
        rows = self.rows("report")
        self.assertEqual({name for name in rows if rows[name]["estimated"] == "1"}, {"inner", "outer"})
        events = self.table("dump")
        self.assertLess(len(events), SHAPES["inner"] // 10)
        self.assertEqual({e["name"] for e in events if e["event"] == "counted"}, {"inner", "outer"})
        for command in (["report"], ["tree"], ["info"], ["convert", "--to", "chrome", "-o", "out"]):
            done = self.instr(*command)
            self.assertRegex(done.stdout + done.stderr, "calls of inner, outer were counted")
        self.assertRegex(self.instr("report").stdout, r"inner ~")

    def test_paths_are_estimated_and_marked(self):
        self.both("overhead", "shapes", env=BUDGET)
        rows = self.rows("tree")
        true = {"nested;outer": 1e6, "nested;outer;inner": 2e6, "flat;inner": 6e6, "beside;inner": 2e6}
        for path, calls in true.items():
            self.assertAlmostEqual(int(rows[PREFIX + path]["calls"]) / calls, 1, delta=0.15, msg=path)
            self.assertEqual(rows[PREFIX + path]["estimated"], "1")
        exact = {path.removeprefix(PREFIX) for path in rows if rows[path]["estimated"] == "0"}
        # `rare` is called by a counted function, so its place is in doubt; that of `nap` is not.
        self.assertEqual(exact, {"main", "main;shapes", "nested", "flat", "beside", "beside;nap"})
        self.assertEqual(sum(int(r["self_ns"]) for r in rows.values()), int(rows["main"]["total_ns"]))

    @native_only
    def test_a_function_that_turns_slow_is_timed_again(self):
        slow_ns = int(self.call(program("overhead"), "turns_slow", env=BUDGET).stdout)
        row = self.rows("report")["turning"]
        self.assertEqual(row["calls"], "5000300")
        self.assertGreater(int(row["total_ns"]), 0.7 * slow_ns)
        last = self.table("dump", "--last", 1000)
        self.assertGreater(sum(e["event"] == "enter" and e["name"] == "turning" for e in last), 200)

    def test_threads_forks_jumps_and_recursion(self):
        for scenario, calls in [("threads", {"inner": 4_000_000, "flat": 40}),
                                ("forks", {"inner": 1_600_000, "flat": 5}),
                                ("jumps", dict.fromkeys(["inner", "passer", "thrower"], 300_000)),
                                ("recursion", {"fib": 635_621})]:
            # The emulator fails when a threaded program's child starts a thread.
            for mode in () if TARGET and scenario == "forks" else ("trace", "profile"):
                with self.subTest(scenario=scenario, mode=mode):
                    self.both("overhead", scenario, env={**BUDGET, "INSTR_MODE": mode})
                    self.assertCalls(calls, self.calls())

    @native_only
    def test_the_runtimes_own_thread_keeps_no_process_alive(self):
        for env in BUDGET, {"INSTR_FLUSH_INTERVAL": "100s"}:
            self.assertEqual(self.both("overhead", "ends_its_thread", env=env, timeout=20).returncode, 3)

    def test_a_handler_that_calls_a_counted_function(self):
        handled = int(self.call(program("overhead"), "signals", 100_000_000, env=BUDGET).stdout)
        self.assertGreater(handled, 100)
        self.assertCalls({"inner": 100_000_000 + handled, "on_alarm": handled}, self.calls())
        self.instr("check")

    @native_only
    def test_more_calls_than_32_bits_hold(self):
        source = self.write("a.c", "static void f(void) {} int main(void) {"
                                   " for (long i = 0; i < 4400000000; i++) f(); }")
        self.call(self.build(source, "-O2"), env=BUDGET)
        self.assertEqual(self.calls()["f"], 4_400_000_000)

    def test_counts_of_a_part_are_not_called_exact(self):
        self.both("overhead", "shapes", env=BUDGET)
        self.assertIn("count of calls is exact", self.instr("report").stdout)
        for focus in (["--under", "flat"], ["--since", "1ms"]):
            text = self.instr("report", *focus).stdout
            self.assertIn("are estimates", text)
            self.assertNotIn("is exact", text)
        self.instr("merge", "--since", "1ms", "-o", "part")
        self.assertEqual(self.table("report", "--function", "inner", "part")[0]["estimated"], "1")

    def test_a_program_within_the_budget_is_timed_whole(self):
        self.call(program("overhead"), "obeys", input="w\n", env=BUDGET)
        self.assertEqual({row["estimated"] for row in self.table("tree")}, {"0"})


class CostModel(TracedCase):
    def setUp(self):
        super().setUp()
        self.both("overhead", "shapes")

    def test_the_report_shows_and_flags_overhead_and_says_what_to_do(self):
        text = self.instr("report").stdout
        cost_ns = float(re.search(r"([\d.]+) ns a timed call", text)[1])
        self.assertTrue(1 < cost_ns < 2000, cost_ns)
        self.assertNotRegex(text, "nap !")
        self.assertIn("INSTR_BUDGET", text)
        rows = {row["function"]: row for row in self.table("report")}
        self.assertAlmostEqual(int(rows["nap"]["self_overhead_ns"]) / 5, cost_ns / 2, delta=1)

    def test_compensation_takes_it_out_and_keeps_the_tree_whole(self):
        before = {row["path"]: row for row in self.table("tree")}
        after = {row["path"]: row for row in self.table("tree", "--compensate")}
        for path, row in after.items():
            self.assertEqual(int(row["self_ns"]),
                             int(before[path]["self_ns"]) - int(before[path]["self_overhead_ns"]))
            below = sum(int(r["self_ns"]) for p, r in after.items() if f"{p};".startswith(f"{path};"))
            self.assertEqual(int(row["total_ns"]), below)
        flat = {row["function"]: row for row in self.table("report", "--compensate")}
        self.assertEqual(flat["main"]["total_ns"], after["main"]["total_ns"])
        self.assertLess(int(after["main"]["total_ns"]), int(before["main"]["total_ns"]))

    def test_advice_serves_a_rebuild_and_a_filter(self):
        predicted = {row["way"]: row for row in self.table("advise", "--budget", "5%", "-o", "lean")}
        self.assertLess(int(predicted["rebuilt"]["slowdown_permille"]), 1050)
        self.assertGreater(int(predicted["all"]["slowdown_permille"]), 1050)
        size = self.node_files()[0].stat().st_size
        self.assertAlmostEqual(int(predicted["all"]["bytes"]) / size, 1, delta=0.2)
        self.assertEqual(self.instr("advise").stdout, (self.dir / "lean").read_text())
        rebuilt = self.build(PROGRAMS / "overhead.c", "-O2", "-pthread", "--instr-select=lean")
        for app, env in [(rebuilt, {}), (program("overhead"), {"INSTR_FILTER": "lean"})]:
            self.call(app, "shapes", env=env)
            calls = self.calls()
            self.assertCalls({"inner": 0, "outer": 0, "nap": 5, "rare": 2}, calls)
            self.assertEqual(sum(calls.values()), int(predicted["rebuilt"]["calls"]))

    def test_advice_on_templates_lambdas_and_operators(self):
        source = self.write("a.cc", """
            volatile long sink;
            namespace geo {
            template <class T> struct Bag { void add(T) { for (int i = 0; i < 2; i++) sink++; } };
            struct Key { bool operator<(const Key &) const; };
            bool Key::operator<(const Key &) const { return sink++; }
            template <class F> void each(F f) { for (int i = 0; i < 300000; i++) f(i); }
            }
            int main() {
                geo::each([](auto i) { geo::Bag<int>().add(i); geo::Bag<char>().add(1); });
                geo::each([](int) { geo::Key a, b; sink = a < b; });
            }""")
        self.call(self.build(source, "-O2"))
        self.instr("advise", "-o", "lean")
        self.call("./app", env={"INSTR_FILTER": "lean"})
        self.assertEqual(sum(self.calls().values()), 3)
        self.call(self.build(source, "-O2", "--instr-select=lean"))
        self.assertEqual(sum(self.calls().values()), 3)

    def test_a_thread_that_waits_for_the_probes_does_not_hide_their_cost(self):
        self.both("overhead", "joins")
        rows = {row["function"]: row for row in self.table("report")}
        probes = int(rows["flat"]["total_overhead_ns"]) / int(rows["main"]["total_ns"])
        self.assertGreater(int(self.table("advise")[0]["slowdown_permille"]), 900 / max(1 - probes, 0.25))

    def test_no_advice_from_a_flight_recorder_that_has_lost_calls(self):
        for size, status in ("64K", 1), ("64M", 0):
            self.call(program("overhead"), "recursion", env={"INSTR_MODE": "flight", "INSTR_MAX_SIZE": size})
            self.assertEqual("has overwritten" in self.instr("advise", status=status).stderr, status)

    def test_a_bad_budget_is_refused(self):
        for value in ("5", "0%", "-1%", "lots"):
            self.assertIn("such as 5%", self.instr("advise", "--budget", value, status=2).stderr)
            done = self.call(program("overhead"), "obeys", input="", env={"INSTR_BUDGET": value})
            self.assertIn(f"ignoring INSTR_BUDGET={value}", done.stderr)
