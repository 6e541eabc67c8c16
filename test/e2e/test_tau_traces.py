"""Reading TAU's traces, from files that are written here as TAU writes them."""
import struct

from known_run import write_known_run
from profiles import Cost, reported
from support import Case

VARIANTS = ["<iHHqQ", ">iHHqQ", "<qHH4xqQ", ">qHH4xqQ"]
START_US = 1_700_000_000_000_000
EVENTS = {
    "main": 'TAU_DEFAULT 0 "int main(int, char **) C [{app.c} {5,1}-{17,1}]  " EntryExit',
    "send": 'MPI 0 "MPI_Send()  " EntryExit',
    "quoted": 'TAU_USER 0 "operator""_km [{a b.cpp} {9,0}] " EntryExit',
    "heap": 'TAUEVENT 0 "Heap (KB)" TriggerValue',
    "init": 'TRACER 0 "EV_INIT" none',
    "flush": 'TRACER 0 "FLUSH" EntryExit',
    "close": 'TRACER 0 "FLUSH_CLOSE" none',
    "clock": 'TRACER 0 "WALL_CLOCK" none',
    "sent": 'TAU_MESSAGE -7 "MESSAGE_SEND" par',
    "received": 'TAU_MESSAGE -8 "MESSAGE_RECV" par',
}
MAIN, SEND, QUOTED = "int main(int, char **) C", "MPI_Send()", 'operator""_km'
MESSAGE = 77126566721902200  # peer 300, tag 0x1234, 0x2345678 bytes
THREADS = {
    (3, 0): [(1, "main", 1), (10, "send", 1), (11, "sent", MESSAGE), (15, "send", -1),
             (20, "flush", 1), (27, "flush", -1), (30, "heap", -5), (100, "main", -1)],
    (3, 1): [(5, "quoted", 1), (6, "received", MESSAGE), (45, "quoted", -1)],
    (4, 0): [(2, "main", 1), (52, "main", -1)],
}
COSTS = {MAIN: Cost(2, 142_000, 137_000), SEND: Cost(1, 5000, 5000), QUOTED: Cost(1, 40_000, 40_000)}


def definitions(first_id):
    lines = [f"{first_id + i} {line}" for i, line in enumerate(EVENTS.values())]
    return "\n".join([f"{len(lines) + 1} dynamic_trace_events", "# FunctionId Group", *lines, ""])


def framed(owner, events):
    return [(time, *owner, name, parameter) for time, name, parameter in [
        (0, "init", 3), (0, "clock", 1), *events, (events[-1][0], "close", 0),
        (events[-1][0], "clock", 1)]]


def packed(records, first_id, variant=VARIANTS[0]):
    ids = {name: first_id + i for i, name in enumerate(EVENTS)}
    return b"".join(struct.pack(variant, ids.get(name, 999), node, thread, parameter, START_US + time)
                    for time, node, thread, name, parameter in records)


class TauTraces(Case):
    def write_folder(self, threads, variant=VARIANTS[0]):
        """Each node numbers its events in its own way."""
        for (node, thread), events in threads.items():
            self.write(f"tau/events.{node}.edf", definitions(node))
            self.write(f"tau/tautrace.{node}.0.{thread}.trc",
                       packed(framed((node, thread), events), node, variant))
        return "tau"

    def write_merged(self, threads, variant=VARIANTS[0]):
        records = [record for owner, events in threads.items() for record in framed(owner, events)]
        self.write("merged/tau.edf", definitions(1))
        return self.write("merged/tau.trc", packed(sorted(records, key=lambda r: r[0]), 1, variant))

    def events(self, trace):
        return [(int(row["time_ns"]) // 1000, row["event"], row["name"], row["param"])
                for row in self.table("dump", trace)
                if row["event"] not in ("start", "wall_clock", "close")]

    def test_all_four_variants_from_a_folder_or_a_merged_file(self):
        for variant in VARIANTS:
            for trace in (self.write_folder(THREADS, variant), self.write_merged(THREADS, variant),
                          "merged"):
                with self.subTest(variant=variant, trace=trace):
                    self.assertEqual(reported(self, trace), COSTS)
                    self.assertEqual([(row["node"], row["thread"]) for row in self.table("info", trace)],
                                     [("3", "0"), ("3", "1"), ("4", "0")])
                    self.instr("check", trace)
        self.assertEqual(self.calls("tau/tautrace.3.0.1.trc"), {QUOTED: 1})
        self.assertEqual([(row["file"], row["line"]) for row in self.table("report", "tau")],
                         [("app.c", "5"), ("a b.cpp", "9"), ("", "0")])

    def test_user_events_and_messages_survive(self):
        self.assertEqual([e for e in self.events(self.write_folder(THREADS))
                          if e[1] not in ("enter", "exit")], [
            (6, "receive", "receive", "from 300, tag 4660, 36984440 bytes, message 1"),
            (11, "send", "send", "to 300, tag 4660, 36984440 bytes, message 1"),
            (20, "flush", "", "7000"), (30, "counter", "Heap (KB)", "-5")])

    def test_it_merges_and_converts_like_our_own(self):
        self.instr("merge", "-o", "ours.trc", self.write_folder(THREADS))
        self.assertEqual(self.table("dump", "ours.trc"), self.table("dump", "tau"))
        self.instr("convert", "--to", "tau", "-o", "again", write_known_run(self))
        self.assertEqual(reported(self, "again"), reported(self, "run"))

    def test_untidy_nesting(self):
        trace = self.write_folder({(0, 0): [(1, "main", 1), (2, "send", 1), (4, "main", -1),
                                            (5, "quoted", -1), (6, "send", 1), (9, "send", 7)]})
        self.assertEqual([event[:3] for event in self.events(trace)], [
            (1, "enter", MAIN), (2, "enter", SEND), (4, "unwind", SEND), (4, "exit", MAIN),
            (5, "resume", QUOTED), (5, "exit", QUOTED), (6, "enter", SEND)])
        self.assertEqual(reported(self, trace)[SEND], Cost(2, 5000, 5000))

    def test_many_blocks_of_threads_that_take_turns(self):
        depth, count = 1500, 20_000
        events = [(1, "main", 1)] * depth
        events += [(2 + 20 * i + 7 * end, "send", 1 - 2 * end) for i in range(count) for end in (0, 1)]
        events += [(20 * count, "main", -1)] * depth
        trace = self.write_merged({(0, 0): events, (1, 5): events})
        self.assertEqual(reported(self, trace), {
            MAIN: Cost(2 * depth, 2000 * (20 * count - 1), 2000 * (13 * count - 1)),
            SEND: Cost(2 * count, 14_000 * count, 14_000 * count)})

    def test_definitions_as_an_editor_saves_them(self):
        trace = self.write_merged(THREADS)
        text = definitions(1).replace(" 0 ", "\t0  ").replace("\n", " \r\n\r\n").rstrip()
        self.write("merged/tau.edf", text.encode("utf-8-sig"))
        self.assertEqual(reported(self, trace), COSTS)
        self.instr("check", trace)

    def test_damage_is_named_and_the_rest_is_used(self):
        self.write_folder({**THREADS, (5, 0): [(9, "send", 1), (3, "undefined", 1), (4, "send", -1)]})
        (self.dir / "tau/events.4.edf").unlink()
        cut = self.dir / "tau/tautrace.3.0.1.trc"
        cut.write_bytes(cut.read_bytes()[:-5])
        done = self.instr("check", "tau", status=1)
        for cause in ("events.4.edf: No such file", "tautrace.3.0.1.trc: the file is cut short",
                      "tautrace.5.0.0.trc: 1 of its records are lost", "time goes back in 3"):
            self.assertIn(cause, done.stdout + done.stderr)
        self.assertEqual(self.calls("tau"), {MAIN: 1, SEND: 2, QUOTED: 1})

    def test_what_cannot_be_read(self):
        trace = self.write_merged(THREADS)
        self.assertIn("set TMPDIR", self.instr("report", trace, status=1, env={"TMPDIR": "absent"}).stderr)
        self.write("merged/tau.edf", "%PDF")
        self.assertIn("tau.edf: not a file of TAU's", self.instr("report", trace, status=1).stderr)
        self.write("merged/tau.edf", definitions(500))
        self.assertIn("tau.trc: holds no record", self.instr("report", trace, status=1).stderr)
