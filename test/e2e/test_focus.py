"""The shared options choose the same calls in every command."""
import json
from collections import Counter

from planted import PlacedNode, Planted, call, mark

MAIN, PARSE, LEX, EMIT = "main@/s/main.c#1", "parse@/s/front/p.c#1", "lex@/s/front/l.c#1", "emit@/s/e.c#1"
EVERYTHING = dict(main=2, parse=3, lex=5, emit=2)
CASES = [
    ("", EVERYTHING),
    ("--function lex", dict(lex=5)),
    ("--function l* --function emit", dict(lex=5, emit=2)),
    ("--file front/*", dict(parse=3, lex=5)),
    ("--file e.c --function lex", {}),
    ("--under parse", dict(parse=3, lex=4)),
    ("--under parse --depth 1", dict(parse=3)),
    ("--under parse --function lex", dict(lex=4)),
    ("--depth 2", dict(main=2, parse=3, lex=1, emit=2)),
    ("--node 1", dict(main=1, emit=1)),
    ("--node 0 --thread 1", dict(parse=1, lex=1)),
    ("--thread a*", EVERYTHING),
    ("--min-duration 300us", dict(main=2, parse=1, lex=1, emit=1)),
    ("--since 600us --until 800us", dict(parse=1, lex=1)),
    ("--since -150us", dict(lex=1)),
    ("--since 90us --until +120us", dict(parse=1, lex=2)),
    ("--since second --until mark:third", dict(parse=1, lex=1)),
    ("--tag 3 --lock x", EVERYTHING),
]


class Focus(Planted):
    def setUp(self):
        """In microseconds: parse 100-550 and 650-800, emit 800-1000, of node 0's main thread."""
        super().setUp()
        us = 1000
        first = PlacedNode().play(call(
            MAIN, 100 * us, call(PARSE, 50 * us, call(LEX, 50 * us), call(LEX, 350 * us)),
            call("idle", 100 * us), mark("second"), call(PARSE, 50 * us, call(LEX, 100 * us)),
            call(EMIT, 100 * us, mark("third"), call(LEX, 100 * us))))
        first.play(call(PARSE, 10 * us, call(LEX, 10 * us)), thread=1)
        self.run_folder = self.save(first, PlacedNode(1).play(call(MAIN, us, call(EMIT, 400 * us))))

    def counts(self, pairs):
        sums = Counter()
        for name, calls in pairs:
            sums[name] += int(calls)
        return {name: calls for name, calls in sums.items() if calls and name != "idle"}

    def answers(self, *focus):
        def table(name, calls, *args):
            return self.counts((row[name].split(";")[-1], row[calls]) for row in self.table(*args, *focus))

        def entries(rows):
            return self.counts((row["name"], row["event"] == "enter") for row in rows)

        yield "report", table("function", "calls", "report")
        for mode in ["--percentiles", "--by node", "--by thread", "--across each", "--histogram *",
                     "--interval 70us"]:
            yield mode, table("function", "calls", "report", *mode.split())
        yield "--slowest", self.counts((row["function"], 1) for row in
                                       self.table("report", "--slowest", "*", "--top", 99, *focus))
        yield "tree", table("path", "calls", "tree")
        yield "replay", table("name", "calls", "replay")
        yield "diff", table("function", "calls_b", "diff", self.run_folder)
        yield "dump", entries(self.table("dump", *focus))
        yield "dump --last", entries(self.table("dump", "--last", 99, *focus))
        self.instr("merge", "-o", "part.trc", *focus)
        self.instr("check", "part.trc")
        yield "merge", self.counts(self.calls("part.trc").items())

    def test_every_command_counts_the_same_calls(self):
        for options, wanted in CASES:
            for command, found in self.answers(*options.split(), self.run_folder):
                with self.subTest(f"{command} {options}"):
                    self.assertEqual(found, wanted)

    def test_every_command_gives_the_same_times(self):
        for options, _ in CASES:
            focus = [*options.split(), self.run_folder]
            totals = dict(self.rows("function total_ns", "report", *focus))
            self.instr("merge", "-o", "part.trc", *focus)
            self.instr("convert", "--to", "chrome", "-o", "part.json", *focus)
            events = json.loads((self.dir / "part.json").read_text())["traceEvents"]
            with self.subTest(options):
                self.assertEqual(dict(self.rows("function total_ns", "report", "part.trc")), totals)
                self.assertEqual(self.counts(r for r in self.rows("name total_ns", "replay", *focus)
                                             if r[1]), self.counts(totals.items()))
                self.assertEqual({e["name"] for e in events if e["ph"] in "BX"} - {"idle"},
                                 set(totals) - {"idle"})

    def test_a_window_clips_calls(self):
        self.assertEqual(
            self.rows("function calls total_ns self_ns", "report", "--since", "500us", "--until", "560us",
                      self.run_folder),
            [("lex", 0, 50_000, 50_000), ("idle", 1, 10_000, 10_000), ("main", 0, 60_000, 0),
             ("parse", 0, 50_000, 0)])

    def test_the_tracers_work_in_a_hidden_callee_is_left_out(self):
        run = self.save(PlacedNode().events((0, "+f"), (10, "+g"), (50, "flush", 30), (60, "-"),
                                            (100, "-")), name="flush")
        for focus in [("--function", "f"), ("--depth", 1)]:
            self.instr("merge", "-o", "part.trc", *focus, run)
            for args in [("report", *focus, run), ("replay", *focus, run), ("report", "part.trc")]:
                self.assertEqual(self.rows("total_ns", *args), [(70,)])

    def test_info_and_check_take_nodes_and_threads(self):
        self.assertEqual(self.rows("node thread", "info", "--thread", 1, self.run_folder), [(0, 1)])
        self.assertIn("in 1 node", self.instr("check", "--node", 1, self.run_folder).stdout)

    def test_mistakes(self):
        for command in ["report", "tree", "replay", "dump", "info", "check", "merge -o x", "diff run"]:
            for options, status, text in [("--node 7", 1, "no such node"), ("--node x", 2, "numbers"),
                                          ("--since nowhere", 1, "no such mark"),
                                          ("--since third --until second", 1, "after --since"),
                                          ("--since 2ms --until 1ms", 1, "must come after"),
                                          ("--since 5", 0, "after the end of the run"),
                                          ("--function typo", 0, "no function")]:
                self.assertIn(text, self.instr(*command.split(), *options.split(), self.run_folder,
                                               status=status).stderr)
