"""What `instr view` answers, against what `dump` and `report` say. test/browser has the page."""
import bisect
import random
import struct
from collections import namedtuple

import tracefile
from viewing import ViewCase

Call = namedtuple("Call", "start end row name")
MOST_ROWS = 500


def runs_of(picture, numbers):
    """(start, end, function, whether it is one call)"""
    time, step = picture["since"], picture["step"]
    for gap, length, function, density in zip(*[iter(numbers)] * 4):
        start, time = time + gap * step, time + (gap + length) * step
        yield start, time, function, density == 0


def random_trace(seed, blocks=8, events=26000):
    """Bursts and lulls of every length, so that every level of the summary is used."""
    rng, node, now, depth = random.Random(seed), tracefile.Node(), 0, 0
    for _ in range(blocks):
        batch, pace = [], rng.choice([3, 30, 300])
        for _ in range(events):
            now += rng.randint(1, pace) * (20000 if rng.random() < 0.0005 else 1)
            opens = not depth or rng.random() < 0.75 - depth / 16
            batch.append((now, f"+f{rng.randrange(9)}" if opens else "-"))
            depth += 1 if opens else -1
        node.events(*batch)
    return node.events(*[(now + 1 + i, "-") for i in range(depth)]).data(end_ns=now + 100)


class Answers(ViewCase):
    def open(self, *args):
        self.server = self.serve(*args)
        self.about = self.server.ask("about")
        self.names = [name for name, _, _ in self.about["functions"]]

    def dumped_calls(self, *args):
        stack, calls = [], []
        for row in self.table("dump", *args):
            if row["event"] == "enter":
                stack.append(int(row["time_ns"]))
            elif row["event"] == "exit":
                calls.append(Call(stack.pop(), int(row["time_ns"]), len(stack), row["name"]))
        return sorted(calls)

    def as_call(self, answer):
        return Call(answer["start"], answer["end"], answer["row"], self.names[answer["function"]])

    def check_picture(self, calls, rows, since, until, step):
        """Every call wide enough is one run, every run is true, and no call goes unpainted."""
        picture = self.server.ask("picture", since=since, until=until, step=step, exact=1,
                                  tracks=f"0-0-{rows}")
        slack = 2 * step
        for row, numbers in enumerate(picture["tracks"][0]["rows"]):
            runs = list(runs_of(picture, numbers))
            here = [c for c in calls if c.row == row and since - slack <= c.end and
                    c.start <= until + slack]
            run_ends, call_ends = [run[1] for run in runs], [call.end for call in here]

            def near(items, ends, start, end):
                for item in items[bisect.bisect_left(ends, start - slack):][:2000]:
                    if item[0] > end + slack:
                        return
                    yield item

            for call in here[::len(here) // 300 + 1] + [c for c in here if c.end - c.start > 4 * step]:
                start, end = max(call.start, since), min(call.end, until)
                found = list(near(runs, run_ends, start, end))
                self.assertTrue(found or end - start < 0, (call, step))
                if end - start > 4 * step:
                    self.assertTrue(any(is_one and self.names[function] == call.name and
                                        abs(a - start) <= slack and abs(b - end) <= slack
                                        for a, b, function, is_one in found), (call, step, found))
            for start, end, function, _ in runs[1::len(runs) // 100 + 1]:
                last = bisect.bisect_left(call_ends, end + slack) + 1
                self.assertIn(self.names[function],
                              {c.name for c in here[bisect.bisect_left(call_ends, start - slack):last]})

    def test_pictures_at_every_zoom(self):
        self.write("node-0000.trc", random_trace(1))
        self.open("node-0000.trc")
        calls, rng = self.dumped_calls("node-0000.trc"), random.Random(2)
        depth = self.about["nodes"][0]["threads"][0]["depth"]
        self.assertEqual(depth, 1 + max(call.row for call in calls))
        for power in range(0, 26, 2):
            step = 2 ** power
            since = max(0, rng.choice(calls).start // step - 300) * step
            self.check_picture(calls, depth, since, since + 600 * step, step)

    def test_each_call_is_found_exactly(self):
        self.write("node-0000.trc", random_trace(3, blocks=4))
        self.open("node-0000.trc")
        calls, rng = self.dumped_calls("node-0000.trc"), random.Random(4)
        for call in rng.sample(calls, 30) + sorted(calls, key=lambda c: c.start - c.end)[:30]:
            for time in call.start, call.end - 1:
                found = self.server.ask("call", track=0, row=call.row, since=time, until=time)
                self.assertEqual(self.as_call(found), call)
        named = [call for call in calls if call.name == "f3"]
        for i in rng.sample(range(1, len(named) - 1), 20):
            for backwards, expected in (0, named[i + 1]), (1, named[i - 1]):
                found = self.server.ask("find", text="F3", since=named[i].start, track=0,
                                        row=named[i].row, backwards=backwards)
                self.assertEqual(self.as_call(found), expected)
        self.assertIsNone(self.server.ask("find", text="f3", since=named[-1].start + 1))
        self.assertIsNone(self.server.ask("find", text="no such name"))

        histogram = self.server.ask("durations", function=self.names.index("f3"))
        durations = sorted(call.end - call.start for call in named)
        self.assertEqual([call["duration"] for call in histogram["slowest"]], durations[:-21:-1])
        self.assertEqual(sum(bucket["count"] for bucket in histogram["buckets"]), len(durations))
        for bucket in histogram["buckets"]:
            inside = [d for d in durations if bucket["from"] <= d < bucket["to"]]
            self.assertEqual((bucket["count"], bucket["longest"]["duration"]), (len(inside), inside[-1]))

    def test_far_deeper_than_a_block_names(self):
        self.record("deep", 100000)
        self.open()
        self.assertEqual(self.about["nodes"][0]["threads"][0]["depth"], 100005)
        calls = self.dumped_calls()
        shown = [call for call in calls if call.row < MOST_ROWS]
        for step in 2 ** 6, 2 ** 16:
            for middle in shown[300].start, shown[300].end, shown[-1].start:
                since = max(0, middle // step - 300) * step
                self.check_picture(shown, MOST_ROWS, since, since + 600 * step, step)
        for name in "work_deep", "needle":
            self.assertEqual([self.as_call(self.server.ask("find", text=name))],
                             [call for call in calls if call.name == name])

    def assertTableIsReport(self, *options, **question):
        ours = {self.names[row[0]]: row[1:6] for row in self.server.ask("table", **question)["rows"]}
        columns = "calls", "total_ns", "self_ns", "unfinished", "estimated"
        theirs = {row["function"]: [int(row[column]) for column in columns]
                  for row in self.table("report", *options)}
        self.assertTrue(theirs)
        self.assertEqual(ours, theirs)

    def test_table_is_the_report_in_every_mode(self):
        for settings, remark in [({}, None), ({"INSTR_MODE": "profile"}, "no events"),
                                 ({"INSTR_BUDGET": "1%"}, "INSTR_BUDGET"),
                                 ({"INSTR_MODE": "flight", "INSTR_MAX_SIZE": "1M"}, "newest")]:
            with self.subTest(settings):
                self.record("rounds", 300000, env=settings)
                self.open()
                self.assertTableIsReport()
                self.assertEqual([remark in text for text in self.about["remarks"][:1]],
                                 [True] if remark else [])
                self.server.ask("picture", since=0, until=10 ** 9, step=2 ** 20, tracks="0-0-9")

    def test_table_of_a_range_and_of_a_focus(self):
        self.record("rounds", 50000)
        self.open()
        self.assertTableIsReport("--since", "5000000ns", "--until", "99ms", since=5000000, until=99000000)
        self.assertTableIsReport()
        self.open("--since", "20ms", "--until", "50ms")
        self.assertEqual((self.about["since"], self.about["until"]), (20000000, 50000000))
        self.assertTableIsReport("--since", "20ms", "--until", "50ms")
        for focus in ["--depth", 2], ["--min-duration", "100us", "--since", "20ms"]:
            self.open(*focus)
            self.assertTableIsReport(*focus)

    def test_counters_marks_and_arguments(self):
        self.record("rounds", 50000)
        self.open()
        nap = self.server.ask("durations", function=self.names.index("nap"))["slowest"][0]
        middle = nap["start"] + nap["duration"] // 2
        call = self.server.ask("call", track=0, since=middle, until=middle)
        self.assertEqual([(a["name"], a["value"]) for a in call["arguments"]], [("milliseconds", "400")])
        self.assertEqual([self.names[f] for f in call["callers"]][-1], "round_of")

        picture = self.server.ask("picture", since=middle, until=middle + 1000, step=1, nodes=0)
        self.assertEqual([reading[-1] for reading in picture["nodes"][0]["counters"]], [4])
        picture = self.server.ask("picture", until=self.about["until"], step=2 ** 19, nodes=0,
                                  tracks="0-0-0")
        self.assertEqual([reading[-1] for reading in picture["nodes"][0]["counters"]], [1, 2, 3, 4, 5])
        self.assertEqual([(mark[0], mark[4]) for mark in picture["tracks"][0]["marks"]],
                         [(int(r["time_ns"]), r["name"]) for r in self.table("dump") if r["event"] == "mark"])
        self.assertIn("flush", {span[3] for span in picture["tracks"][0]["spans"]})


class Cache(ViewCase):
    def setUp(self):
        super().setUp()
        self.record("rounds", 500000)
        self.folder = self.dir / "cache/instr/view"

    def answers(self):
        """Once the summary is in the cache, if it ever gets there."""
        self.instr("view", "-o", "page.html", "--max-size", "300k", env=self.environment())
        server = self.serve()
        return [server.ask("about"), server.ask("table"),
                server.ask("picture", until=10 ** 9, step=2 ** 18, tracks="0-0-9", nodes=0)]

    def test_private_reused_and_outside_the_run(self):
        files = sorted(self.dir.glob("instr-traces/**/*"))
        fresh = self.answers()
        [summary] = self.folder.glob("*.summary")
        self.assertEqual((self.folder.stat().st_mode & 0o777, summary.stat().st_mode & 0o777),
                         (0o700, 0o600))
        with summary.open() as first:
            self.assertEqual(self.answers(), fresh)
            self.assertTrue(summary.samefile(f"/proc/self/fd/{first.fileno()}"))
        self.assertEqual(sorted(self.dir.glob("instr-traces/**/*")), files)

    def test_damaged_entries_are_made_again(self):
        fresh = self.answers()
        for spoil in lambda d: d[:len(d) // 16 * 8], lambda d: d[:99] + b"\xff\xfe" + d[101:], lambda d: b"":
            for entry in self.folder.iterdir():
                entry.write_bytes(spoil(entry.read_bytes()))
            self.assertEqual(self.answers(), fresh)

    def test_nonsense_with_sound_checksums_does_no_harm(self):
        self.answers()
        [summary] = self.folder.glob("*.summary")
        sound, rng = summary.read_bytes(), random.Random(5)
        for spared in 0, 88, 88, 88:
            data, offset = bytearray(sound), 0
            while offset < len(data):
                [size] = struct.unpack_from("<I", data, offset)
                for _ in range(20 if size > spared else 0):
                    data[offset + 8 + rng.randrange(spared, size)] = rng.randrange(256)
                struct.pack_into("<I", data, offset + 4, tracefile.checksum(data[offset + 8:][:size]))
                offset += 8 + -(-size // 8) * 8
            summary.write_bytes(data)
            server = self.serve()
            server.ask("about")
            for step in 2 ** 8, 2 ** 14, 2 ** 20:
                server.ask("picture", until=2000 * step, step=step, tracks="0-0-500.0-0-0", nodes=0)
            server.ask("call", track=0, row=3, since=10 ** 7, until=10 ** 8)
            server.ask("find", text="needle")

    def test_a_changed_trace_is_noticed_and_its_damage_told_each_time(self):
        self.assertEqual(self.answers()[0]["problems"], [])
        [node] = self.node_files()
        data = bytearray(node.read_bytes())
        offset, size = [(o, s) for kind, o, s in tracefile.blocks_in(data) if kind == tracefile.EVENTS][50]
        data[offset + size // 2] ^= 1
        node.write_bytes(data)
        for _ in range(2):
            self.assertRegex(self.answers()[0]["problems"][0], "is damaged")

    def test_the_oldest_entries_make_room(self):
        self.folder.mkdir(parents=True)
        with open(self.folder / "old.summary", "wb") as old:
            old.truncate(2 ** 30)
        self.answers()
        self.assertEqual(sorted(entry.suffix for entry in self.folder.iterdir()), [".profile", ".summary"])
        self.assertFalse((self.folder / "old.summary").exists())

    def test_no_cache_folder_is_no_error(self):
        self.write("cache", "a file")
        self.assertTrue(self.answers()[1]["rows"])
