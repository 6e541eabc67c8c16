"""Merged files, damaged files, and the traces of earlier releases."""
import os
import random
import resource
import struct

from support import ROOT
from traced import TracedCase, program
from tracefile import EVENTS, INDEX, NAMES, RING, Node, block, blocks_in

VIEWS = [["report"], ["tree"], ["dump"], ["dump", "--last", 7], ["info"]]


class Merging(TracedCase):
    def test_every_command_reads_a_merged_file_as_it_reads_the_run(self):
        for name, *args in [("processes", "forks"), ("deaths", "by_signal", 9),
                            ("control_flow", "fiber_changes_thread")]:
            with self.subTest(args):
                self.call(program(name), *args, status=None)
                self.instr("merge", "-o", "once.trc")
                self.instr("merge", "-o", "twice.trc", "once.trc")
                self.instr("check", "twice.trc")
                for view in VIEWS:
                    self.assertEqual(self.instr(*view, "--format=csv", "twice.trc").stdout,
                                     self.instr(*view, "--format=csv").stdout)

    def test_it_is_compressed_and_holds_each_name_once(self):
        self.call(program("processes"), "forks")
        self.instr("merge", "-o", "m.trc")
        merged = (self.dir / "m.trc").read_bytes()
        self.assertLess(len(merged), 60000 * 4 / 2)
        kinds = [kind for kind, _, _ in blocks_in(merged)]
        self.assertEqual((kinds.count(NAMES), kinds.count(INDEX), kinds.count(RING)), (1, 1, 0))

    def test_several_runs_get_numbers_of_their_own_and_a_copy_counts_once(self):
        for folder in ("a", "b"):
            self.call(program("processes"), "forks", env={"INSTR_DIR": folder})
        self.instr("merge", "-o", "m.trc", "a", "b", "a")
        self.assertEqual([(n["node"], n["parent"]) for n in self.nodes("m.trc")],
                         [("0", ""), ("1", "0"), ("2", "1"), ("3", ""), ("4", "3"), ("5", "4")])
        self.assertEqual(self.calls("m.trc")["work"], 2 * 60011)

    def test_of_two_copies_of_a_node_the_fuller_counts(self):
        node = Node().events((0, "+main"))
        self.write("early.trc", node.data(end=0))
        self.write("late.trc", node.events((5, "+f"), (6, "-"), (7, "-")).data())
        for copies in (["early.trc", "late.trc"], ["late.trc", "early.trc"]):
            self.instr("merge", "-o", "m.trc", *copies)
            self.assertEqual(self.calls("m.trc"), {"main": 1, "f": 1})

    def test_more_nodes_than_descriptors(self):
        for number in range(100):
            node = Node(number, wall_ns=number + 1).events((0, "+main"), (500, "-"))
            self.write(f"run/node-{number:04}.trc", node.data())
        few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))}
        self.assertEqual(self.instr("dump", "run", **few).stdout.count("main"), 200)
        self.instr("merge", "-o", "m.trc", "run", **few)
        self.assertEqual(self.calls("m.trc"), {"main": 100})


class Damage(TracedCase):
    CALLS = 200000

    def setUp(self):
        super().setUp()
        self.call(program("unobtrusive"), "many_calls", self.CALLS)
        self.sound = self.node_files()[0].read_bytes()

    def spoil(self, data, offset, size=1):
        flipped = bytes(byte ^ 0x55 for byte in data[offset:offset + size])
        return self.write("bad.trc", data[:offset] + flipped + data[offset + size:])

    def offsets(self, data, wanted):
        return [offset for kind, offset, _ in blocks_in(data) if kind == wanted]

    def assertMostIsLeft(self, cause, least):
        self.assertRegex(self.instr("check", "bad.trc", status=1).stderr, f"bad.trc: .*{cause}")
        self.assertRegex(self.instr("report", "bad.trc").stderr, f"bad.trc: .*{cause}")
        paths = self.paths("bad.trc")
        self.assertTrue(least <= paths["main;many_calls;work"] <= self.CALLS, paths)

    def test_damage_costs_one_block(self):
        self.instr("merge", "-o", "m.trc")
        for data in (self.sound, (self.dir / "m.trc").read_bytes()):
            for inside in (0, 50, 150):
                self.spoil(data, self.offsets(data, EVENTS)[-3] + inside)
                self.assertMostIsLeft("damaged", self.CALLS - 16384)

    def test_a_cut_file(self):
        self.instr("merge", "-o", "m.trc")
        for data in (self.sound, (self.dir / "m.trc").read_bytes()):
            self.write("bad.trc", data[:self.offsets(data, EVENTS)[-3] + 200])
            self.assertMostIsLeft("cut short", self.CALLS - 3 * 16384)

    def test_a_damaged_index_loses_nothing(self):
        self.instr("merge", "-o", "m.trc")
        merged = (self.dir / "m.trc").read_bytes()
        self.spoil(merged, self.offsets(merged, INDEX)[0] + 40)
        self.assertMostIsLeft("index is damaged", self.CALLS)

    def test_a_lost_name(self):
        self.spoil(self.sound, self.offsets(self.sound, NAMES)[2] + 40)
        self.assertIn("names of 200,000 calls are lost", self.instr("check", "bad.trc", status=1).stderr)
        self.assertEqual(self.paths("bad.trc")["main;many_calls;(unknown)"], self.CALLS)

    def test_a_torn_tail_is_no_damage(self):
        self.write("torn.trc", self.sound + self.sound[self.offsets(self.sound, EVENTS)[0]:][:300])
        self.instr("check", "torn.trc")

    def test_damage_anywhere_is_either_noticed_or_harmless(self):
        chance = random.Random(3)
        for offset in chance.sample(range(len(self.sound)), 40) + list(range(0, 400, 16)):
            self.spoil(self.sound, offset, chance.choice([1, 8, 5000]))
            if self.instr("check", "bad.trc", status=None).returncode != 1:
                self.assertEqual(self.calls("bad.trc"), self.calls(), offset)

    def test_a_missing_or_foreign_node(self):
        self.call(program("processes"), "many_forks", 3, env={"INSTR_DIR": "runs"})
        files = sorted(self.dir.glob("runs/*/*"))
        files[1].unlink()
        files[2].write_text("notes")
        problems = self.instr("check", "runs", status=1).stderr
        self.assertIn("the file of node 1 is missing", problems)
        self.assertIn("node-0002.trc: not an Instr trace", problems)
        self.assertEqual(self.calls("runs")["work"], 1)

    def test_absurd_sizes_cost_nothing(self):
        node = Node().events((0, "+main"), (5, "-"))
        head = struct.pack("<2I4Q4I16x", 1, 1, 0, 1, 0, 0, 2 ** 32 - 1, 0, 2 ** 32 - 1, 0)
        node.blocks += [block(EVENTS, head, b"\0"), block(EVENTS, head, size=2 ** 32 - 1),
                        block(NAMES, body=b"\xff\xff\xff\x7f\x011\tf\tf\0\0")]
        data = bytearray(node.data())
        data[16] ^= 1
        os.truncate(self.write("bad.trc", bytes(data)), 2 ** 40)
        self.assertIn("damaged", self.instr("check", "bad.trc", status=1).stderr)
        self.assertEqual(self.calls("bad.trc"), {"main": 1})


class Fixtures(TracedCase):
    """A trace of each format version, as a release wrote it. They are never written again."""

    def test_format_version_1(self):
        folder = ROOT / "test/fixtures/v1"
        for trace in ("run", "merged.trc"):
            self.instr("check", folder / trace)
            self.assertEqual(self.paths(folder / trace), {
                "main": 1, "main;fib": 1, "main;fib;fib": 2, "main;fib;fib;fib": 2,
                "main;in_child": 1, "main;in_child;work": 1500, "main;die": 1, "worker": 1,
                "worker;work": 10})
            self.assertEqual([(t["node"], t["end"], t["stack"]) for t in self.threads(folder / trace)],
                             [("0", "unknown", "main;die"), ("0", "unknown", ""), ("1", "exit", "")])
        self.assertEqual(self.table("dump", folder / "run"), self.table("dump", folder / "merged.trc"))

    def test_format_version_2(self):
        folder = ROOT / "test/fixtures/v2"
        loop = "main;repeat;repeat: loop at line 16"
        for trace, calls in ("notes", 10), ("budget", 300000), ("profile", 20000):
            self.assertEqual(self.paths(folder / trace), {
                "main": 1, "main;notes": 1, "main;notes;lookup": 1, "main;repeat": 1, loop: 1,
                loop + ";work": calls, "main;die": 1, "worker": 1})
        self.assertEqual(self.paths(folder / "flight")[loop + ";work"], 5471)
        for trace in "notes", "budget", "profile", "flight", "samples":
            self.assertEqual([thread["stack"] for thread in self.threads(folder / trace)], ["main;die", ""])

        events = {trace.name: self.table("dump", trace) for trace in folder.iterdir()}
        self.assertLessEqual({("argument", "key", "42"), ("argument", "name", "answer"), ("counter", "depth", "7"),
                              ("event", "half", "0.5"), ("bytes", "packet", "ab"), ("mark", "here", ""),
                              ("allocate", "bytes", "1000"), ("write", "/dev/null", "5")},
                             {(row["event"], row["name"], row["param"]) for row in events["notes"]})
        for trace, kind, count in [("notes", "metric", 33), ("notes", "waited", 2), ("notes", "timer", 1),
                                   ("samples", "sample", 12), ("job", "fork", 2), ("job", "collective", 2)]:
            self.assertEqual([row["event"] for row in events[trace]].count(kind), count)
        self.assertEqual(self.table("messages", folder / "job"),
                         [{"from": "0", "to": "1", "messages": "1", "bytes": "12", "unmatched": "0"}])
        longest = self.table("waits", folder / "job")[0]
        self.assertEqual((longest["kind"], longest["wait_ns"]), ("late_sender", "22689170"))
        for trace in folder.iterdir():
            self.instr("check", trace)
            self.assertEqual(events[trace.name], events[trace.stem])
