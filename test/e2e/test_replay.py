"""`instr replay`: what it folds, and that folding loses nothing."""
import random

from noted_run import SIGNED_ARGUMENT
from planted import PlacedNode, Planted, call, mark



def unfolded(rows, at=0, depth=0):
    """The calls from rows[at] on at this depth, as (name, callees), and the row after them."""
    calls = []
    while at < len(rows) and rows[at][0] == depth:
        _, kind, name, repeats, *_ = rows[at]
        inside, at = unfolded(rows, at + 1, depth + 1)
        if kind != "end":
            calls += (inside if kind == "repeat" else [(name, inside)]) * repeats
    return calls, at


def shapes(calls):
    return [(name, shapes(inside)) for name, _, inside in calls]


def random_calls(chance, depth):
    calls = []
    for _ in range(chance.randrange(4) if depth else 0):
        calls += [call(chance.choice("abc"), chance.randrange(9), *random_calls(chance, depth - 1))
                  for _ in range(chance.randint(1, 3))] * chance.choice([1, 1, 2, 3])
    return calls


class Replay(Planted):
    def text(self, *args):
        return [line[12:] for line in self.lines("replay", *args)[2:]]

    def test_calls_sequences_and_subtrees_fold(self):
        step = [call("read", 10, call("byte", 1), call("byte", 1)), call("write", 20)]
        run = self.save(PlacedNode().play(call("main", 5, call("init", 7), *step * 100, step[0])))
        self.assertEqual(self.lines("replay", run), [
            "Node 0, thread 0 (app)",
            "  at second     total  call",
            "0.000000000   3.22 us  main",
            "0.000000005      7 ns    init",
            "0.000000012   3.20 us    100 times:",
            "0.000000012   1.20 us      read",
            "0.000000022    200 ns        byte x2",
            "0.000000024   2.00 us      write",
            "0.000003212     12 ns    read",
            "0.000003222      2 ns      byte x2"])
        self.assertEqual(len(self.table("replay", "--no-fold", run)), 405)

    def test_arguments_and_marks_are_shown_and_keep_calls_apart(self):
        node = PlacedNode()
        calls = [call("f", 10, node.argument(SIGNED_ARGUMENT, "n", 2 * n)) for n in (1, 1, 2)]
        run = self.save(node.play(*calls, mark("half"), call("g", 1), call("g", 1, mark("in"))))
        self.assertEqual(self.text(run), ["    20 ns  f (n=1) x2", "    10 ns  f (n=2)",
                                          "           mark: half", "     1 ns  g", "     1 ns  g",
                                          "             mark: in"])

    def test_a_crash_marks_its_open_calls(self):
        node = PlacedNode().events((0, "+main"), (1, "+f"), (2, "-"), (3, "+f"), (9, "flush", 4))
        run = self.save(node, end=3, code=11, end_ns=20)
        self.assertEqual(self.rows("name total_ns state", "replay", run),
                         [("main", 16, "unfinished"), ("f", 1, ""), ("f", 13, "unfinished")])
        self.assertIn("SIGSEGV", self.lines("replay", run)[-1])

    def test_folding_loses_no_call_and_no_time(self):
        chance = random.Random(2)
        for count in (10, 500):
            calls = [call("main", 1, *(c for _ in range(count) for c in random_calls(chance, 3)))]
            run = self.save(PlacedNode().play(*calls))
            rows = [(int(r["depth"]), r["kind"], r["name"], int(r["repeats"]), int(r["calls"]),
                     int(r["total_ns"] or 0)) for r in self.table("replay", run)]
            self.assertTrue(unfolded(rows)[0] == shapes(calls))
            counts = self.calls(run)
            self.assertEqual({name: sum(r[4] for r in rows if r[2] == name) for name in counts}, counts)
            self.assertEqual(sum(r[5] for r in rows if r[0] == 0),
                             sum(ns for ns, in self.rows("self_ns", "report", run)))
            self.assertLess(len(rows), sum(counts.values()) / 2)

    def test_any_depth(self):
        depth, node = 70_000, PlacedNode()
        events = [(i, "+f") for i in range(depth)] + [(depth, "-")] * depth
        for first in range(0, len(events), 35_000):
            node.events(*events[first:first + 35_000])
        lines = self.text(self.save(node))
        self.assertEqual((lines[0], lines[-1]), ("           f", "  70.0 us  end of f"))
        self.assertTrue(lines[depth - 1].endswith(" [70000] f"))

    def test_threads_come_one_after_another(self):
        run = self.save(PlacedNode().play(call("a", 9)).play(call("b", 1), thread=1),
                        PlacedNode(1).play(call("c", 2)))
        self.assertEqual(self.rows("node thread name", "replay", run),
                         [(0, 0, "a"), (0, 1, "b"), (1, 0, "c")])
