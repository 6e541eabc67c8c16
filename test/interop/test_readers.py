"""Each export's own tool reads it, and finds the calls and times of `instr report`."""
import html
import re
from base64 import b64encode
from collections import defaultdict

from known_run import write_known_run
from noted_run import noted_trace
from profiles import Cost, flame_frames, reported, stacks_of_events, sum_stacks, without_calls
from support import BUILD
from traced import TracedCase, program

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SPEEDSCOPE = BUILD / "speedscope/node_modules/speedscope/dist/release/index.html"


def number(text):
    return int(re.sub(r"\D", "", text) or 0)


def outermost_totals(frames):
    """From a flame graph's (name, total, x, y, width). A function inside itself counts once."""
    totals = defaultdict(int)
    for name, total, x, y, width in frames:
        if not any(other == name and low > y and left <= x + width / 2 <= left + wide
                   for other, _, left, low, wide in frames):
            totals[name] += total
    return {name: total for name, total in totals.items() if name != "all"}


class Readers(TracedCase):
    def convert(self, to, trace):
        self.instr("convert", "--to", to, "-o", to, trace)
        return self.dir / to

    def traces(self):
        """A run with known times, and a real one with threads."""
        self.call(program("unobtrusive"), "live_threads", 5)
        return [write_known_run(self), "instr-traces"]

    def test_pprof(self):
        def top(path, *options):
            done = self.call("go", "tool", "pprof", "-top", "-nodefraction=0", *options, path)
            self.assertEqual(done.stderr, "")
            rows = [line.split(None, 5) for line in done.stdout.split("cum%\n")[1].splitlines()]
            return {row[5]: (number(row[0]), number(row[3])) for row in rows}

        for trace in self.traces():
            path = self.convert("pprof", trace)
            times, calls = top(path, "-unit=ns"), top(path, "-sample_index=calls")
            self.assertEqual({name: Cost(calls[name][0], total, own)
                              for name, (own, total) in times.items()}, reported(self, trace))

    def test_callgrind(self):
        def annotate(path, *options):
            done = self.call("callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no",
                             *options, path)
            self.assertEqual(done.stderr, "")
            return done.stdout.split("file:function")[1]

        def costs(text):
            return {name: number(ns) for ns, name in re.findall(r"^ *([\d,]+) +[^:]*:(.*)$", text, re.M)}

        for trace in self.traces():
            path = self.convert("callgrind", trace)
            selves, totals = costs(annotate(path)), costs(annotate(path, "--inclusive=yes"))
            calls = defaultdict(int)
            for name, count in re.findall(r"> +[^:]*:(.*) \(([\d,]+)x\)",
                                          annotate(path, "--tree=calling", "--inclusive=yes")):
                calls[name] += number(count)
            self.assertEqual({name: Cost(calls[name], totals[name], selves[name]) for name in calls},
                             reported(self, trace))

    def test_folded_stacks_and_flame_graph(self):
        trace = write_known_run(self)
        expected = {name: cost.total_ns for name, cost in reported(self, trace).items()}
        done = self.call("perl", FLAMEGRAPH, self.convert("folded", trace))
        self.assertEqual(done.stderr, "")
        theirs = re.findall(r'<title>(.*) \(([\d,]+) samples.*</title><rect x="(.*?)" y="(.*?)" '
                            r'width="(.*?)"', done.stdout)
        self.assertEqual(outermost_totals([(html.unescape(name), number(total), *map(float, place))
                                           for name, total, *place in theirs]),
                         {name.replace("<", "(").replace(">", ")"): total  # as it spells them
                          for name, total in expected.items()})
        ours = [(name, *rest) for name, _, *rest in flame_frames(self.convert("flame", trace))]
        self.assertEqual(outermost_totals(ours), expected)

    def otf2_costs(self, trace):
        done = self.call("otf2-print", "-Werror", self.convert("otf2", trace) / "traces.otf2")
        self.assertEqual(done.stderr, "")
        threads = defaultdict(list)
        for kind, location, time, rest in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) +(.*)", done.stdout, re.M):
            if kind == "BUFFER_FLUSH":
                threads[location] += [(int(time), None, True), (number(rest), None, False)]
            elif kind in ("ENTER", "LEAVE"):
                threads[location].append((int(time), rest.split('"')[1], kind == "ENTER"))
        return sum_stacks(stack for events in threads.values() for stack in stacks_of_events(events))

    def test_otf2(self):
        known, real = self.traces()
        self.assertEqual(self.otf2_costs(known), reported(self, known))
        self.assertEqual({name: cost.calls for name, cost in self.otf2_costs(real).items()},
                         self.calls(real))

    def test_notes_in_otf2(self):
        archive = self.convert("otf2", self.write("noted", noted_trace())) / "traces.otf2"
        done = self.call("otf2-print", "-Werror", "--show-all", archive)
        self.assertEqual(done.stderr, "")
        for line in [r'METRIC +0 +320 .*"depth".*INT64; -4\)', r'METRIC +0 +400 .*"depth".*; 2.5\)',
                     r'PARAMETER_INT64 +0 +0 .*"n".*Value: -3', r'PARAMETER_STRING .*"mark".*say "hi"',
                     r'"timer".*"a".*\n.*"duration_ns".*1999750', r'REGION .*"for".*Role: LOOP']:
            self.assertRegex(done.stdout, line)

    def test_speedscope(self):
        """Its table shows one thread, and the second node has only one."""
        trace = write_known_run(self) + "/node-0001.trc"
        data = b64encode(self.convert("speedscope", trace).read_bytes()).decode()
        script = self.write("load.js", f'speedscope.loadFileFromBase64("a.speedscope.json", "{data}")')
        page = self.call(
            "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.dir}/browser",
            "--virtual-time-budget=4000", "--dump-dom",
            f"{SPEEDSCOPE.as_uri()}#localProfilePath={script}&view=sandwich").stdout
        rows = [re.sub(r"<[^>]*>", " ", row).split() for row in re.findall(r"<tr.*?</tr>", page)]
        shown = {row[4]: Cost(None, number(row[0]) * 10, number(row[2]) * 10)
                 for row in rows if row and row[0].endswith("µs")}
        self.assertEqual(shown, without_calls(reported(self, trace)))
