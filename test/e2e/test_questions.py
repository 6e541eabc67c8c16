"""The modes of `report`, on traces with planted answers and on real runs."""
import math
import random

from noted_run import COUNTER, SIGNED_ARGUMENT, note
from planted import PlacedNode, Planted, call
from tracefile import record

STAND_IN, PAUSE = 9, 128
SPREAD = "function min_ns mean_ns max_ns imbalance_permille max_node"
SLOWEST = "duration_ns time_ns thread stack unfinished"


class Text(Planted):
    def test_columns_line_up_after_names_that_are_not_ascii(self):
        widths = {"plain": 5, "größe": 5, "計算": 4, "e\u0301te": 3}
        run = self.save(PlacedNode().play(*(call(name, 10) for name in widths)))
        lines = self.lines("report", run)
        starts = {line.index("app.c") - len(name) + width
                  for name, width in widths.items() for line in lines if name in line}
        self.assertEqual(starts, {lines[0].index("place")})

    def test_names_in_options_do_not_depend_on_the_locale(self):
        run = self.save(PlacedNode().play(call("größe@maß.c#1", 10), call("other", 10)))
        for option in "--function größe", "--under grö*", "--file maß.c", "--slowest größe":
            found = self.instr("report", *option.split(), "--format", "csv", run, env={"LC_ALL": "C"})
            self.assertEqual([line.count("größe") > 0 for line in found.stdout.splitlines()], [False, True])

    def test_an_empty_table_says_so(self):
        run = self.save(PlacedNode().play(call("f", 10)))
        self.assertEqual(self.lines("report", "--table", "locks", run), ["The table of locks has no rows."])


class IdleThreads(Planted):
    def hints(self, threads, calls, *options, **status):
        node = PlacedNode().play(*[call("hot", 10)] * 100)
        for thread in range(1, threads + 1):
            node.events(*calls, thread=thread)
        lines = self.lines("report", *options, self.save(node, end_ns=1000, **status))
        return sum("--under FUNCTION" in line for line in lines)

    def test_the_footer_says_how_to_see_past_them(self):
        one_call = (0, "+wait"), (990, "-")
        short_calls = [event for time in range(0, 200, 20) for event in ((time, "+wait"), (time + 9, "-"))]
        self.assertEqual(self.hints(4, one_call), 1)
        self.assertEqual(self.hints(4, one_call, "--since", "500ns", "--until", "600ns"), 1)
        self.assertEqual(self.hints(4, [*short_calls, (200, "+wait")], end=3, code=9), 1)
        self.assertEqual(self.hints(4, one_call, "--under", "hot"), 0)
        self.assertEqual(self.hints(1, one_call), 0)
        self.assertEqual(self.hints(20, short_calls), 0)


class Durations(Planted):
    def test_percentiles_are_within_one_per_cent_and_the_max_is_exact(self):
        chance = random.Random(1)
        times = sorted(int(math.exp(chance.uniform(1, 22))) for _ in range(3000))
        run = self.save(PlacedNode().play(*(call("f", t) for t in chance.sample(times, 3000))))
        [found] = self.rows("p50_ns p90_ns p99_ns max_ns", "report", "--percentiles", run)
        for got, rank in zip(found, (1500, 2700, 2970)):
            self.assertAlmostEqual(got / times[rank - 1], 1, delta=0.008)
        self.assertEqual(found[3], times[-1])
        bins = self.rows("from_ns to_ns calls", "report", "--histogram", "f", run)
        self.assertEqual([calls for *_, calls in bins],
                         [sum(low <= t < high for t in times) for low, high, _ in bins])
        self.assertEqual(sum(calls for *_, calls in bins), 3000)
        self.assertIn(len(bins), range(10, 25))

    def test_sorting_by_a_percentile_shows_them(self):
        run = self.save(PlacedNode().play(*[call("steady", 50)] * 200, *[call("spiky", 1)] * 199,
                                          call("spiky", 900)))
        self.assertEqual(self.rows("function p99_ns", "report", "--sort", "p99", run),
                         [("steady", 50), ("spiky", 1)])
        self.assertEqual(self.rows("function max_ns", "report", "--sort", "max", run),
                         [("spiky", 900), ("steady", 50)])

    def test_a_call_is_whole_across_parts_without_the_tracers_work(self):
        node = PlacedNode().events((0, "+main"), (10, "+f"), (20, "+f"), (50, "flush", 7)).fill_part()
        node.events((100, "-"), (150, "flush", 30)).fill_part()
        run = self.save(node.events((300, "-"), (400, "+f")), end=3, code=9, end_ns=1000)
        self.assertEqual(self.rows(SLOWEST, "report", "--slowest", "f", run),
                         [(600, 400, 0, "main;f", 1), (253, 10, 0, "main;f", 0),
                          (73, 20, 0, "main;f;f", 0)])
        self.assertEqual(self.rows("function p50_ns max_ns", "report", "--sort", "max", run),
                         [("main", 963, 963), ("f", 253, 600), ("filler", 0, 0)])
        self.assertEqual(self.rows("duration_ns", "report", "--slowest", "f", "--min-duration",
                                   "200ns", run), [(600,), (253,)])

    def test_a_fiber_keeps_its_calls_when_it_moves_to_another_thread(self):
        node = PlacedNode().events(
            (0, "+job"), (10, "+read"), (30, "suspend", 0), (40, "+job"), (45, "+write"),
            (50, "suspend", 0)).fill_part().events(
            (500, "resume", "job"), (500, "resume", "read"), (600, "-"), (700, "-"))
        node.events((100, "resume", "job"), (100, "resume", "write"), (101, "-"), (103, "-"), thread=1)
        self.assertEqual(
            self.rows(SLOWEST + " estimated", "report", "--slowest", "*", "--top", 4, self.save(node)),
            [(230, 0, 0, "job", 0, 0), (120, 10, 0, "job;read", 0, 0), (13, 40, 0, "job", 0, 0),
             (6, 45, 0, "job;write", 0, 0)])

    def test_fibers_with_the_same_stack_resume_in_turn_and_are_marked(self):
        node = PlacedNode().events((0, "+job"), (10, "suspend", 0), (10, "+job"), (30, "suspend", 0),
                                   (30, "resume", "job"), (130, "-"), (130, "resume", "job"), (330, "-"))
        self.assertEqual(self.rows("duration_ns estimated", "report", "--slowest", "job",
                                   self.save(node)), [(220, 1), (110, 1)])

    def test_a_call_goes_on_after_a_pause(self):
        node = PlacedNode().events((0, "+main"), (5, "+a"), (10, "suspend", 0), note(PAUSE),
                                   (500, "resume", "main"), (500, "resume", "b"), (510, "-"), (530, "-"))
        self.assertEqual(self.rows("function duration_ns unfinished", "report", "--slowest", "*",
                                   self.save(node)), [("main", 40, 0), ("a", 5, 1)])

    def test_a_stand_in_weighs_as_many_calls_as_it_stands_for(self):
        node = PlacedNode(budget_ppm=50000).play(*[call("f", 100)] * 5)
        node.events(record(STAND_IN, (1000 << 26 | 95) << 2 | 1), (600, "+f"), (610, "-"))
        run = self.save(node)
        self.assertEqual(self.rows("p50_ns p90_ns p99_ns estimated", "report", "--percentiles", run),
                         [(10, 10, 100, 1)])

    def test_slowest_calls_have_their_arguments(self):
        node = PlacedNode()
        calls = [call("f", n * 7 % 100, node.argument(SIGNED_ARGUMENT, "n", 2 * n)) for n in range(100)]
        run = self.save(node.play(call("main", 0, call("g", 0, call("g", 0, *calls)))))
        self.assertEqual(self.rows("duration_ns arguments", "report", "--slowest", "f", "--top", 3, run),
                         [(99, "n=57"), (98, "n=14"), (97, "n=71")])
        self.assertTrue(self.lines("report", "--slowest", "f", run)[1].endswith(
            "main > g (x2) > f  n=57"))


class Groups(Planted):
    def uneven(self):
        first = PlacedNode(0).play(call("main", 10, call("solve", 100), call("io", 30)))
        first.play(call("solve", 100), thread=1)
        return self.save(first, PlacedNode(1).play(call("main", 10, call("solve", 200))),
                         PlacedNode(2).play(call("main", 10, call("solve", 400), call("solve", 100))))

    def test_by_node_and_thread_an_absent_function_counts_as_zero(self):
        run = self.uneven()
        self.assertEqual(self.rows(SPREAD, "report", "--by", "node", run), [
            ("solve", 200, 300, 500, 667, 2), ("io", 0, 10, 30, 2000, 0), ("main", 10, 10, 10, 0, 0)])
        self.assertEqual(self.rows(SPREAD + " max_thread", "report", "--by", "thread", "--top", 1, run),
                         [("solve", 100, 225, 500, 1222, 2, 0)])
        self.assertEqual(self.rows(SPREAD, "report", "--by", "node", "--metric", "total", "--function",
                                   "main", run), [("main", 140, 287, 510, 779, 2)])
        self.assertEqual(self.rows("function min_calls max_calls", "report", "--by", "node", "--sort",
                                   "calls", "--top", 1, run), [("solve", 1, 2)])

    def test_across(self):
        run = self.uneven()
        for how, self_ns in [("sum", 900), ("mean", 300), ("min", 200), ("max", 500)]:
            self.assertEqual(self.rows("function self_ns", "report", "--by", "node", "--across", how,
                                       run)[0], ("solve", self_ns))
        self.assertEqual(self.rows("node thread self_ns", "report", "--across", "each", "--top", 1, run),
                         [(0, 0, 100), (0, 1, 100), (1, 0, 200), (2, 0, 500)])

    def test_a_files_time_inside_itself_counts_once(self):
        run = self.save(PlacedNode().play(
            call("main@/a.c#1", 1, call("f@/b.c#1", 10, call("g@/a.c#9", 100)), call("h@/b.c#5", 1000))))
        self.assertEqual(self.rows("file calls total_ns self_ns", "report", "--by", "file", run),
                         [("/b.c", 2, 1110, 1010), ("/a.c", 2, 1111, 101)])
        self.assertEqual(self.rows("file calls total_ns", "report", "--by", "file", "--function", "[gh]",
                                   run), [("/b.c", 1, 1000), ("/a.c", 1, 100)])

    def test_callers_and_callees(self):
        run = self.save(PlacedNode().play(
            call("a", 1, call("f", 10, call("x", 5)), call("f", 10)),
            call("b", 1, call("f", 100, call("f", 7), call("y", 50))), call("f", 2)))
        columns = "caller callee calls total_ns self_ns"
        self.assertEqual(self.rows(columns, "report", "--callers", "f", run), [
            ("b", "f", 1, 157, 100), ("a", "f", 2, 25, 20), ("", "f", 1, 2, 2), ("f", "f", 1, 0, 7)])
        self.assertEqual(self.rows(columns, "report", "--callees", "f", "--function", "[xy]", run),
                         [("f", "y", 1, 50, 50), ("f", "x", 1, 5, 5)])
        self.assertEqual(self.rows("caller callee", "report", "--callers", "f", "--callees", "f", run),
                         [("b", "f"), ("a", "f"), ("", "f"), ("f", "f"), ("f", "y"), ("f", "x")])


class Intervals(Planted):
    def test_each_interval_is_the_report_of_its_window(self):
        node = PlacedNode().events((0, "+main"), (90, "+f"), (100, "+f"), (230, "flush", 50)).fill_part()
        node.events((250, "-"), (260, "+g"), (610, "-"), (620, "-"), (700, "-"))
        run = self.save(node.play(call("g", 120), thread=1, start=330), end_ns=700)
        columns = "function calls total_ns self_ns"
        for focus in [(), ("--depth", 2), ("--under", "f"), ("--function", "g")]:
            wanted = [(start, *row) for start in range(0, 700, 100) for row in self.rows(
                columns, "report", "--since", f"{start}ns", "--until", "+100ns", *focus, run)]
            self.assertCountEqual(self.rows("start_ns " + columns, "report", "--interval", "100ns",
                                            *focus, run), wanted)

    def test_an_idle_interval_has_a_row_for_people(self):
        run = self.save(PlacedNode().events((0, "+f"), (10, "-"), (250, "+g"), (300, "-")), end_ns=300)
        self.assertEqual([line.split() for line in self.lines("report", "--interval", "100ns", run)[1:4]],
                         [["0.000000000", "10", "ns", "#" * 6, "f", "10", "ns"],
                          ["0.000000100", "0", "ns"],
                          ["0.000000200", "50", "ns", "#" * 30, "g", "50", "ns"]])

    def test_a_counter_adds_up_across_parts(self):
        node = PlacedNode()
        for value in 4, -1, 7, 3, 2:
            node.events((5, "+f"), node.number(COUNTER, "depth", value), (5, "-")).fill_part()
        self.assertEqual(self.rows("count min mean max last", "report", "--table", "counters",
                                   self.save(node, end_ns=9)), [(5, -1, 3, 7, 2)])

    def test_a_counter_over_time(self):
        node = PlacedNode()
        run = self.save(node.play(*(call("f", 50, node.number(COUNTER, "depth", value))
                                    for value in (4, -1, 7, 3))), end_ns=200)
        self.assertEqual(self.rows("start_ns readings min mean max last", "report", "--interval",
                                   "100ns", "--metric", "depth", run),
                         [(0, 2, -1, 1.5, 4, -1), (100, 2, 3, 5, 7, 3)])
        self.assertIn("no reading of width", self.instr("report", "--interval", "1s", "--metric",
                                                        "width", run, status=1).stderr)
        self.assertEqual(self.rows("readings", "report", "--interval", "1s", "--metric", "depth",
                                   "--since", "1s", run), [])


class Mistakes(Planted):
    def test_options_that_do_not_go_together(self):
        for args in ["--histogram f --slowest f", "--by node --interval 1ms", "--by file --across max",
                     "--percentiles --compensate", "--sort p99 --compensate", "--sort imbalance",
                     "--callers f --sort p50", "--metric calls", "--by node --metric depth",
                     "--histogram f --top 3", "--table locks --percentiles", "--by-arg n --by node"]:
            self.assertIn("does not go with", self.instr("report", *args.split(), status=2).stderr)
        self.assertIn("does not go with tree", self.instr("tree", "--sort", "p99", status=2).stderr)
        self.assertIn("above zero", self.instr("report", "--interval", "0s", status=2).stderr)

    def test_an_unknown_function_and_too_many_intervals(self):
        run = self.save(PlacedNode().play(call("f", 10 ** 9)))
        for option in ["--histogram", "--slowest", "--callers", "--callees"]:
            self.assertIn("no function matches g", self.instr("report", option, "g", run, status=1).stderr)
        self.assertIn("longer --interval", self.instr("report", "--interval", "1ns", run, status=1).stderr)


class RealRuns(Planted):
    SOURCE = """
        #include <pthread.h>
        #include <ucontext.h>
        static ucontext_t scheduler, fiber;
        static char stack[1 << 16];
        __attribute__((noinline)) void step(void) { __asm__ volatile(""); }
        void *work(void *unused) { for (int i = 0; i < 600000; i++) step(); return unused; }
        void job(void) { for (int i = 0; i < 100; i++) swapcontext(&fiber, &scheduler); }
        int main(void)
        {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            getcontext(&fiber);
            fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
            fiber.uc_link = &scheduler;
            makecontext(&fiber, job, 0);
            for (int i = 0; i < 101; i++)
                swapcontext(&scheduler, &fiber);
            work(0);
            pthread_join(thread, 0);
        }
        """

    def record(self, **settings):
        self.call(self.build(self.write("app.c", self.SOURCE), "-O1", "-pthread"), env=settings)

    def test_calls_add_up_to_the_reports_totals(self):
        self.record()
        totals = dict(self.rows("function total_ns", "report"))
        for name, count in [("main", 1), ("work", 2), ("job", 1)]:
            calls = self.rows("duration_ns unfinished", "report", "--slowest", name)
            self.assertEqual((len(calls), *map(sum, zip(*calls))), (count, totals[name], 0))
        self.assertEqual(sum(n for n, in self.rows("calls", "report", "--histogram", "step")), 1_200_000)
        slices = self.rows("function total_ns", "report", "--interval", "1ms")
        self.assertEqual({name: sum(ns for n, ns in slices if n == name) for name in totals}, totals)

    def test_a_profile_answers_what_totals_can(self):
        self.record(INSTR_MODE="profile")
        for args in ["--by node", "--by thread", "--across sum"]:
            self.assertIn(("step", 1_200_000), self.rows("function calls", "report", *args.split()))
        self.assertEqual(self.rows("caller calls", "report", "--callers", "step"), [("work", 1_200_000)])
        self.assertEqual(self.rows("calls", "report", "--by", "file"), [(1_200_004,)])
        for args in ["report --percentiles", "report --histogram step", "report --slowest step",
                     "report --interval 1ms", "replay", "diff instr-traces instr-traces --flow"]:
            self.assertIn("a profile has totals", self.instr(*args.split(), status=1).stderr)

    def test_a_budget_gives_marked_estimates(self):
        self.record(INSTR_BUDGET="5%")
        for args in ["--histogram step", "--interval 1ms --function step", "--by node --function step"]:
            calls, marks = zip(*self.rows("calls estimated", "report", *args.split()))
            self.assertAlmostEqual(sum(calls) / 1_200_000, 1, delta=0.2, msg=args)
            self.assertEqual(set(marks), {1})
