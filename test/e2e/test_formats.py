"""`instr convert`, read back by the small readers of timelines.py and profiles.py."""
import os
import random
import signal
import subprocess
import time

import profiles
from known_run import write_known_run
from profiles import Cost, reported, without_calls
from support import INSTR, Case
from test_tools import HOSTILE, SHOWN
from timelines import chrome_items, chrome_slices, perfetto_items, perfetto_slices
from traced import program
from tracefile import Node

READERS = {"tau": profiles.tau_costs, "tau-profile": profiles.tau_profile_costs,
           "pprof": profiles.pprof_costs, "speedscope": profiles.speedscope_costs,
           "callgrind": profiles.callgrind_costs}
FILES = ["perfetto", "chrome", "pprof", "speedscope", "folded", "callgrind", "flame"]


class Converting(Case):
    def convert(self, to, *args):
        self.said = self.instr("convert", "--to", to, "-o", to, *args).stderr
        return self.dir / to

    def folder_formats(self):
        """OTF2 is optional, but then the user has to learn what to install."""
        done = self.instr("convert", "--to", "otf2", "-o", os.devnull, "run", status=None)
        if done.returncode:
            self.assertIn("libopen-trace-format2-dev", done.stderr)
        return ["tau", "tau-profile"] + ["otf2"] * (not done.returncode)

    def trace_calls(self, count, **settings):
        source = f"void f(void) {{}}\nint main(void) {{ for (int i = 0; i < {count}; i++) f(); }}"
        self.call(self.build(self.write("many.c", source)), env=settings)

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.dir.rglob("*")}


class Contents(Converting):
    def test_calls_and_times_are_those_of_report(self):
        run = write_known_run(self)
        expected = reported(self, run)
        self.assertEqual(expected["fib"], Cost(5, 156_000, 93_000))
        for to, read in READERS.items():
            with self.subTest(to):
                self.assertEqual(read(self.convert(to, run)), expected)
        self.assertEqual(profiles.folded_costs(self.convert("folded", run)), without_calls(expected))

    def test_so_are_those_of_a_real_program(self):
        self.call(program("unobtrusive"), "live_threads", 5)
        for to in READERS.keys() - {"tau"}:
            with self.subTest(to):
                self.assertEqual(READERS[to](self.convert(to)), reported(self))

    def test_stored_totals_and_estimates(self):
        for name, value in [("MODE", "profile"), ("MODE", "flight"), ("BUDGET", "5%")]:
            self.trace_calls(3_000_000, **{f"INSTR_{name}": value})
            expected = reported(self)
            for to in ("pprof", "callgrind"):
                self.assertEqual(READERS[to](self.convert(to)), expected)
            if name == "MODE":
                self.assertEqual(profiles.tau_profile_costs(self.convert("tau-profile")), expected)
            for to in ("chrome", "speedscope", "callgrind", "flame"):
                self.assertIn(f"INSTR_{name}", self.convert(to, "--max-events", 9).read_text())

    def test_counted_calls_are_noted_and_their_stand_ins_flagged(self):
        self.trace_calls(3_000_000, INSTR_BUDGET="5%")
        for read, to in [(chrome_items, "chrome"), (perfetto_items, "perfetto")]:
            items = read(self.convert(to))
            counted, = (item for item in items if "counted and not shown" in item.name)
            flags = [tuple(item.values) for item in items if item.name == "f"]
            self.assertEqual(set(flags), {(), ("mostly_counted",)})
            self.assertEqual(flags.count(()) + counted.values["value"], 3_000_000)
            self.assertEqual(self.said.count(f"{counted.values['value']:,} calls"), 1)

    def test_flames_stand_on_their_callers(self):
        node = Node().events((0, "+main"), (100, "+b"), (600, "-"), (600, "+a"), (700, "+b"),
                             (800, "-"), (850, "-"), (1000, "-"))
        self.assertEqual(list(profiles.flame_frames(self.convert("flame", self.write("t", node.data())))), [
            ("all", 4, 1000, 10, 98, 1180), ("main", 1, 1000, 10, 82, 1180),
            ("b", 1, 500, 305, 66, 590), ("a", 1, 250, 10, 66, 295), ("b", 1, 100, 10, 50, 118)])

    def test_a_tau_thread_begins_and_ends_as_its_tools_expect(self):
        for records in profiles.tau_threads(self.convert("tau", write_known_run(self))):
            self.assertEqual([(name, parameter) for name, _, parameter, _ in records[:2] + records[-2:]],
                             [("EV_INIT", 3), ("WALL_CLOCK", 10 ** 9), ("FLUSH_CLOSE", 0),
                              ("WALL_CLOCK", 10 ** 9)])
            times = [record[3] for record in records]
            self.assertEqual(times, sorted(times))

    def test_names_stay_text(self):
        markup = "</title><script>&\uffff 2"
        trace = self.write("t", Node().events((0, "+" + HOSTILE), (1000, "+" + markup), (2000, "-"),
                                              (5000, "-")).data())
        for to, read in READERS.items():
            name = SHOWN.replace('"', "'") if "tau" in to else SHOWN
            self.assertEqual(set(read(self.convert(to, trace))), {name, markup}, to)
        self.assertEqual(set(profiles.folded_costs(self.convert("folded", trace))),
                         {SHOWN.replace(";", ":"), markup.replace(" ", "_")})
        self.assertEqual([frame[0] for frame in profiles.flame_frames(self.convert("flame", trace))],
                         ["all", SHOWN, markup.replace("\uffff", "\ufffd")])

    def test_a_name_longer_than_any_buffer(self):
        name = "é" * 200_000
        trace = self.write("run/node-0000.trc", Node().events((0, "+" + name), (1000, "-")).data())
        self.assertEqual(perfetto_slices(self.convert("perfetto", trace))[0].name, name)
        self.assertEqual(list(profiles.pprof_costs(self.convert("pprof", trace))), [name])
        for to in self.folder_formats():
            self.convert(to, trace)
        self.assertEqual(list(profiles.tau_costs(self.dir / "tau")), [name[:7500]])

    def test_deep_recursion_keeps_its_sums_in_bounded_lines(self):
        depth = 5000
        node = Node().events(*[(i, "+" + "ab"[i % 2]) for i in range(depth)],
                             *[(depth + i, "-") for i in range(depth)])
        trace = self.write("t", node.data())
        for to in ("pprof", "callgrind", "tau-profile"):
            self.assertEqual(READERS[to](self.convert(to, trace)), reported(self, trace))
        lines = self.convert("folded", trace).read_text().splitlines()
        self.assertIn("Stacks of more than 1024 calls", self.said)
        self.assertEqual((len(lines), max(line.count(";") for line in lines)), (1025, 1023))

    def test_a_trace_with_no_events(self):
        trace = self.write("run/node-0000.trc", Node().data())
        for to in FILES + self.folder_formats():
            self.assertTrue(self.convert(to, trace).exists())


class MaxEvents(Converting):
    def test_the_longest_calls_are_kept_with_their_callers(self):
        chance, events, depth, now = random.Random(1), [], 0, 0
        while len(events) < 2000 or depth:
            opens = len(events) < 2000 and (not depth or chance.random() < 0.5)
            depth, now = depth + (1 if opens else -1), now + chance.choice([0, 0, 1, 5])
            events.append((now, f"+f{len(events)}" if opens else "-"))
        trace = self.write("t", Node().events(*events).data())
        every = chrome_slices(self.convert("chrome", trace))
        ranked = sorted(every, key=lambda s: (-s.duration_ns, int(s.name[1:])))
        for limit in (0, 3, 100, 1501):
            for to, read in [("chrome", chrome_slices), ("perfetto", perfetto_slices)]:
                kept = read(self.convert(to, "--max-events", limit, trace))
                self.assertCountEqual(kept, ranked[:limit // 2])
                self.assertIn(f"left out {len(every) - limit // 2:,} of {len(every):,}", self.said)
        self.assertEqual(chrome_slices(self.convert("chrome", "--max-events", 9999, trace)), every)
        self.assertEqual(self.said, "")

    def test_it_holds_for_all_threads_together(self):
        run = write_known_run(self)
        for to in ("tau", "speedscope"):
            costs = READERS[to](self.convert(to, "--max-events", 4, run))
            self.assertEqual({name: cost.calls for name, cost in costs.items()},
                             {"main": 1, "worker": 1})
            self.assertIn("none longer than 795 us", self.said)

    def test_it_is_suggested_for_a_large_timeline(self):
        self.trace_calls(2_100_000)
        for to, suggests in [("chrome", True), ("folded", False)]:
            said = self.instr("convert", "--to", to, "-o", os.devnull).stderr
            self.assertEqual("--max-events" in said, suggests)


class Writing(Converting):
    def setUp(self):
        super().setUp()
        write_known_run(self)

    def test_files_go_to_the_standard_output_and_to_a_closed_pipe(self):
        for to in FILES:
            command = [INSTR, "convert", "--to", to, "-o", "-", self.dir / "run"]
            self.assertEqual(subprocess.check_output(command), self.convert(to, "run").read_bytes())
            closed, pipe = os.pipe()
            os.close(closed)
            self.assertEqual(self.call(*command, stdout=pipe, status=-signal.SIGPIPE).stderr, "")
            os.close(pipe)

    def test_a_folder_replaces_only_the_older_files_of_its_format(self):
        for to in self.folder_formats():
            self.write(f"{to}/notes.txt", "mine")
            self.convert(to, "run")
            self.convert(to, "run/node-0001.trc")
            self.instr("convert", "--to", to, "-o", f"fresh-{to}/", "run/node-0001.trc")
            old, new = ({str(p.relative_to(self.dir / f)) for p in (self.dir / f).rglob("*")}
                        for f in (to, f"fresh-{to}"))
            self.assertEqual(old, new | {"notes.txt"})
            self.assertEqual((self.dir / f"fresh-{to}").stat().st_mode & 0o777, 0o700)

    def test_a_failed_write_changes_nothing(self):
        self.trace_calls(900_000)
        formats = FILES + self.folder_formats()
        for to in formats:
            self.convert(to, "run")
        before = self.snapshot()
        for to, target, trace in [(to, target, trace) for to in formats for target in (to, "new")
                                  for trace in ("run", "instr-traces")]:
            with self.subTest(to=to, target=target, trace=trace):
                done = self.call("sh", "-c", 'ulimit -f 0; exec "$@"', "sh", INSTR, "convert", "--to",
                                 to, "-o", target, trace, status=1,
                                 env={"ASAN_OPTIONS": "detect_leaks=0"})
                self.assertRegex(done.stderr, f"cannot write {target}.*too large")
        self.assertEqual(self.snapshot(), before)

    def test_an_interrupt_leaves_no_folder(self):
        self.trace_calls(9_000_000)
        before = set(os.listdir(self.dir))
        with subprocess.Popen([INSTR, "convert", "--to", "tau", "-o", "out", "instr-traces"],
                              cwd=self.dir, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not list(self.dir.glob(".instr-*/new/*")):
                time.sleep(0.001)
            process.terminate()
        finished = (self.dir / "out/events.0.edf").exists()
        self.assertEqual(set(os.listdir(self.dir)), before | ({"out"} if finished else set()))

    def test_where_a_folder_cannot_go(self):
        self.write("file", "mine")
        self.write("busy/traces/thesis.tex", "mine")
        self.convert("tau", "run")
        before = self.snapshot()
        for to, target, trace, status, cause in [
                ("tau", "-", "run", 2, "name a folder"), ("tau", "file", "run", 1, "Not a directory"),
                ("tau", "absent/out", "run", 1, "absent/out: No such file"),
                ("otf2", "busy", "run", 1, "would remove busy/traces/thesis.tex"),
                ("tau", "tau", "tau", 1, "holds the trace that is being read"),
                ("tau-profile", os.devnull, "run", 0, "")]:
            done = self.instr("convert", "--to", to, "-o", target, trace, status=status,
                              env={"TMPDIR": self.dir})
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.snapshot(), before)
