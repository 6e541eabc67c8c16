"""`instr diff`: changes, the gate, and the place where two runs part."""
from planted import PlacedNode, Planted, call

MS = 1_000_000


class Comparing(Planted):
    def both(self, before, after):
        return (self.save(PlacedNode().play(*before), name="a"),
                self.save(PlacedNode().play(*after), name="b"))


class Changes(Comparing):
    def test_the_largest_change_comes_first(self):
        runs = self.both([call("main", 5, call("f", 100), call("gone", 30), call("g", 500))],
                         [call("main", 5, call("f", 100), call("f", 100), call("new", 7), call("g", 100))])
        self.assertEqual(self.rows("function calls_change self_ns_change total_ns_change", "diff", *runs), [
            ("g", 0, -400, -400), ("f", 1, 100, 100), ("gone", -1, -30, -30), ("new", 1, 7, 7),
            ("main", 0, 0, -323)])
        self.assertEqual(self.rows("function", "diff", "--sort", "total", "--top", 2, *runs),
                         [("g",), ("main",)])
        self.assertEqual(self.lines("diff", *runs)[1].split(),
                         "500 ns 100 ns -400 ns -80.0% 100 ns -400 ns 1 g app.c:7".split())

    def test_functions_match_though_lines_and_folders_have_moved(self):
        def program(root, shift, moved):
            return [call(f"{name}@{root}/{file}#{line + shift}", ns) for name, file, line, ns in [
                ("init", "x/util.c", 3, 1), ("init", "y/util.c", 3, 2), ("far", moved, 1, 3),
                (f"f::(lambda at m.cc:{9 + shift})()", "m.cc", 9, 4),
                (f"f::(lambda at m.cc:{10 + shift})()", "m.cc", 10, 5),
                (f"f: loop at line {20 + shift}", "m.cc", 20, 6)]]
        runs = self.both(program("/ci/1", 0, "old.c"), program("/home/me/src", 1, "new.c")[::-1])
        self.assertCountEqual(self.rows("self_ns_a self_ns_b", "diff", *runs),
                              [(ns, ns) for ns in range(1, 7)])
        self.assertEqual(self.table("diff", "--flow", "--function", "far", *runs), [])

    def test_the_gate(self):
        before = [call("big", 900 * MS), call("mid", 100 * MS), call("tiny", MS)]
        for after, options, failing in [
                ([call("big", 950 * MS), call("mid", 100 * MS), call("tiny", 9 * MS)], [], []),
                ([call("big", 500 * MS, call("split_off", 400 * MS)), *before[1:]], [], []),
                ([call("big", 800 * MS), call("mid", 130 * MS), before[2]], [], ["mid"]),
                ([*before, call("new", 200 * MS)], [], ["the whole"]),
                ([*before[:2], call("tiny", 9 * MS)], ["--noise", "1ms"], ["tiny"])]:
            done = self.instr("diff", "--fail-over", "10%", *options, *self.both(before, after),
                              status=3 if failing else 0)
            self.assertEqual([line.split(": ")[2].split(" took")[0] for line in done.stderr.splitlines()],
                             failing)

    def test_the_gate_passes_nothing_that_it_cannot_judge(self):
        before, after = self.both([call("big", 900 * MS)], [call("big", 900 * MS)])
        gate = ["diff", "--fail-over", "10%", before, after]
        self.assertIn("none of the chosen", self.instr(*gate, "--function", "bog", status=1).stderr)
        self.instr(*gate, "--under", "big", "--function", "bog", status=1)
        self.instr(*gate, "--under", "big", "--function", "big")
        file = self.dir / after / "node-0000.trc"
        file.write_bytes(file.read_bytes()[:-16])
        self.assertIn("is not whole", self.instr(*gate, status=1).stderr)

    def test_mistakes(self):
        for args, text in [("a", "two traces"), ("a b --fail-over 10", "percentage"),
                           ("a b --flow --fail-over 1%", "does not go"), ("a b --noise 1ms", "is for"),
                           ("a b --sort p99", "does not go")]:
            self.assertIn(text, self.instr("diff", *args.split(), status=2).stderr)
        self.assertIn("missing", self.instr("diff", "missing", "b", status=1).stderr)


class Flow(Comparing):
    COLUMNS = "same_calls stack event_a name_a time_ns_a event_b name_b"

    def test_the_first_parting_with_its_stack(self):
        def program(ns, *last):
            return [call("main", ns, *[call("step", ns)] * 5, call("check", ns, *last), call("end", 1))]
        runs = self.both(program(1, call("ok", 1)), program(2, call("retry", 1), call("ok", 1)))
        self.assertEqual(self.rows(self.COLUMNS, "diff", "--flow", *runs),
                         [(7, "main;check", "enter", "ok", 7, "enter", "retry")])
        self.assertEqual(self.lines("diff", "--flow", *self.both(program(1), program(1, call("ok", 1)))), [
            "The runs part after 7 calls in common, in main > check",
            "  A, node 0, thread 0, at second 0.000000007: returns from check  app.c:7",
            "  B, node 0, thread 0, at second 0.000000007: calls ok  app.c:7"])
        self.assertIn("same calls", self.lines("diff", "--flow", *self.both(program(1), program(9)))[0])

    def test_a_crash_and_a_missing_thread(self):
        whole = PlacedNode().play(call("main", 9)).play(call("helper", 1), thread=1, start=20)
        runs = (self.save(whole, name="a"),
                self.save(PlacedNode().events((0, "+main")), name="b", end=3, code=11))
        self.assertEqual(self.rows(self.COLUMNS, "diff", "--flow", *runs), [
            (1, "main", "exit", "main", 9, "unfinished", "main"),
            (0, "", "enter", "helper", 20, "absent", "")])

    def test_threads_that_started_in_another_order_are_the_same(self):
        runs = [self.save(PlacedNode().play(call(x, 1)).play(call(y, 1), thread=1), name=x)
                for x, y in ["pc", "cp"]]
        self.assertEqual(self.table("diff", "--flow", *runs), [])
