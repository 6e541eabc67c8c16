"""The commands, on traces whose every number is known."""
import json
import os
import subprocess

from support import INSTR, Case
from timelines import chrome_slices, perfetto_slices
from tracefile import Node, block, record

HOSTILE = '=cmd|"a,b";\\ \x1b[2J\n\udcff é\u202e'
SHOWN = '=cmd|"a,b";\\ \\x1b[2J\\x0a\\xff é\\xe2\\x80\\xae'


def recursion():
    """main 0-10000 holds fib 100-900 (itself holding fib, and a flush) and leaf 1000-4000."""
    return Node().events((0, "+main"), (100, "+fib"), (200, "+fib"), (500, "flush", 250),
                         (600, "-"), (900, "-")).events((1000, "+leaf"), (4000, "-"), (10000, "-"))


class WithTrace(Case):
    def save(self, node, name="t.trc", **status):
        return self.write(name, node.data(**status))

    def costs(self, command, *args):
        key = "path" if command == "tree" else "function"
        return [(row[key], *(int(row[c]) for c in ("calls", "total_ns", "self_ns", "unfinished")))
                for row in self.table(command, *args)]


class Tables(WithTrace):
    def test_recursion_counts_once_and_a_flush_not_at_all(self):
        trace = self.save(recursion())
        self.assertEqual(self.costs("report", trace), [
            ("main", 1, 9750, 6200, 0), ("leaf", 1, 3000, 3000, 0), ("fib", 2, 550, 550, 0)])
        self.assertEqual(self.costs("tree", trace), [
            ("main", 1, 9750, 6200, 0), ("main;leaf", 1, 3000, 3000, 0),
            ("main;fib", 1, 550, 400, 0), ("main;fib;fib", 1, 150, 150, 0)])

    def test_columns_are_those_of_the_interface(self):
        trace = self.save(recursion())
        for command, columns in [("report", "function,file,line,calls,total_ns,self_ns,"),
                                 ("tree", "path,calls,total_ns,self_ns,"),
                                 ("dump", "time_ns,node,thread,event,name,param\n")]:
            self.assertTrue(self.instr(command, "--format", "csv", trace).stdout.startswith(columns))

    def test_the_table_for_people(self):
        self.assertEqual(self.instr("report", self.save(recursion())).stdout.splitlines(), [
            "    self       %     total       %  calls  per call  overhead  function  place",
            " 6.20 us   63.6%   9.75 us  100.0%      1   9.75 us      0 ns  main      app.c:7",
            " 3.00 us   30.8%   3.00 us   30.8%      1   3.00 us      0 ns  leaf      app.c:7",
            "  550 ns    5.6%    550 ns    5.6%      2    275 ns      0 ns  fib       app.c:7",
            "",
            "4 calls took 9.75 us in 1 thread of 1 node; the run lasted 10.0 us.",
            "The tracer's own work, charged to no function: 250 ns in 1 flush, 0 ns in set-up."])

    def test_sort_and_top(self):
        trace = self.save(recursion())
        for options, names in [(["--sort", "calls"], ["fib", "leaf", "main"]),
                               (["--sort=name", "--top=2"], ["fib", "leaf"]),
                               (["--sort", "total_ns", "--top", 1], ["main"]), (["--top", 0], [])]:
            self.assertEqual(list(self.calls(*options, trace)), names)
        self.assertEqual(list(self.paths("--top", 3, "--sort", "name", trace)),
                         ["main", "main;fib", "main;leaf"])

    def test_json_holds_what_csv_holds(self):
        trace = self.save(recursion())
        for command in ("report", "tree", "dump", "info"):
            rows = json.loads(self.instr(command, "--format", "json", trace).stdout)
            self.assertEqual([{k: "" if v is None else str(v) for k, v in r.items()} for r in rows],
                             self.table(command, trace))
        self.assertEqual(rows[0]["pid"], 500)

    def test_calls_left_open_end_at_the_last_known_time(self):
        node = Node().events((0, "+main"), (100, "+crash")).events((50, "+waiter"), thread=1)
        trace = self.save(node, end=3, code=11, end_ns=700)
        self.assertEqual(self.costs("report", trace), [
            ("waiter", 1, 650, 650, 1), ("crash", 1, 600, 600, 1), ("main", 1, 700, 100, 1)])
        self.assertIn("crash *", self.instr("tree", trace).stdout)
        self.assertEqual([row["stack"] for row in self.table("info", trace)],
                         ["main;crash", "waiter"])
        self.instr("check", trace)

    def test_jumps_and_fibers(self):
        node = Node().events((0, "+main"), (10, "+a"), (20, "+b"), (30, "unwind", 1),
                             (40, "suspend", 0), (40, "+fiber"), (90, "suspend", 0),
                             (90, "resume", "main"), (95, "-"))
        self.assertEqual(self.costs("tree", self.save(node)), [
            ("fiber", 1, 50, 50, 0), ("main", 1, 45, 25, 0), ("main;a", 1, 20, 10, 0),
            ("main;a;b", 1, 10, 10, 0)])

    def test_dump_interleaves_threads_and_hosts(self):
        self.save(Node().events((10, "+a"), (50, "-")).events((20, "+b"), (60, "flush", 5),
                                                              (70, "-"), thread=1),
                  "run/node-0000.trc", code=3, end_ns=80)
        self.save(Node(1, wall_ns=10 ** 18 + 25, start_ns=7 * 10 ** 12, host="far")
                  .events((5, "+a"), (15, "-")), "run/node-0001.trc", end=3, code=6, end_ns=20)
        rows = [",".join(row.values()) for row in self.table("dump", "run")]
        self.assertEqual(rows, [
            "0,0,0,start,/bin/app,500", f"0,0,0,wall_clock,,{10 ** 18}", "10,0,0,enter,a,",
            "20,0,1,enter,b,", "25,1,0,start,/bin/app,500", f"25,1,0,wall_clock,,{10 ** 18 + 25}",
            "30,1,0,enter,a,", "40,1,0,exit,a,", "45,1,0,signal,SIGABRT,6", "50,0,0,exit,a,",
            "55,0,1,flush,,5", "70,0,1,exit,b,", "80,0,0,close,exit,3"])
        for count in (0, 1, 4, 100):
            last = [",".join(row.values()) for row in self.table("dump", "--last", count, "run")]
            self.assertEqual(last, rows[max(0, len(rows) - count):])

    def test_a_run_of_a_year(self):
        year = 365 * 86400 * 10 ** 9
        trace = self.save(Node().events((0, "+main"), (year + 1, "-")))
        self.assertEqual(self.costs("report", trace), [("main", 1, year + 1, year + 1, 0)])

    def test_what_a_later_release_adds_is_skipped(self):
        node = Node()
        node.blocks.append(block(200, bytes(16), b"new kind of block"))
        node.events((0, "+main"), record(100, 12345), record(200, 3) + b"abc", (5, "-"))
        self.assertEqual(self.costs("report", self.save(node)), [("main", 1, 5, 5, 0)])
        self.instr("check", "t.trc")

    def test_names_stay_text(self):
        trace = self.save(Node().events((0, "+" + HOSTILE), (5, "-")))
        self.assertEqual(self.table("report", trace)[0]["function"], "'" + SHOWN)
        self.assertEqual(self.table("tree", trace)[0]["path"], "'" + SHOWN.replace(";", ":"))
        self.assertEqual(json.loads(self.instr("report", "--format=json", trace).stdout)[0]["function"],
                         SHOWN)
        for command in ("report", "tree", "dump"):
            self.assertIn(SHOWN, self.instr(command, trace).stdout)
        for to, read in [("chrome", chrome_slices), ("perfetto", perfetto_slices)]:
            self.instr("convert", "--to", to, "-o", "out", trace)
            self.assertEqual(read(self.dir / "out")[0].name, SHOWN)


class Finding(WithTrace):
    def test_the_newest_run_of_a_folder_is_read_and_named(self):
        for name, wall_ns in [("b", 3), ("c", 1), ("a", 2)]:
            self.save(Node(wall_ns=wall_ns).events((0, "+" + name), (1, "-")),
                      f"runs/{name}/node-0000.trc")
        done = self.instr("report", "--format", "csv", env={"INSTR_DIR": "runs"})
        self.assertEqual((done.stderr, done.stdout.split()[1][:2]), ("instr: reading runs/b\n", "b,"))

    def test_what_cannot_be_read_is_named_with_its_cause(self):
        sound = recursion().data()
        (self.dir / "folder").mkdir()
        os.mkfifo(self.dir / "pipe")
        for name, content, cause in [
                ("absent", None, "No such file"), ("folder", None, "no trace in this folder"),
                ("pipe", None, "a trace cannot be read from a pipe"),
                ("empty", b"", "the file is empty"), ("foreign", b"%PDF" * 99, "not an Instr trace"),
                ("stub", sound[:40], "the file is cut short"),
                ("start", sound[:150], "the file is cut short"),
                ("future", sound[:8] + b"\x63" + sound[9:], "trace format version 99")]:
            if content is not None:
                self.write(name, content)
            for command in ("report", "tree", "dump", "info", "check"):
                with self.subTest(name=name, command=command):
                    self.assertIn(f"instr: {name}: {cause}", self.instr(command, name, status=1).stderr)
        self.assertIn("no trace yet", self.instr("report", status=1).stderr)

    def test_mistakes_on_the_command_line(self):
        for args, text in [([], "Usage"), (["reprot"], "no command 'reprot'"),
                           (["report", "--sort", "size"], "expected one of self, total"),
                           (["report", "--top", "-1"], "expected a whole number"),
                           (["report", "a", "b"], "give one trace"), (["merge"], "-o FILE"),
                           (["convert", "-o", "x"], "perfetto, chrome"), (["dump", "-x"], "-x")]:
            self.assertIn(text, self.instr(*args, status=2).stderr)

    def test_every_command_has_help_with_an_example(self):
        listing = self.instr("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        for command in [line.split()[0] for line in listing.splitlines()]:
            self.assertIn(f"Example:\n  instr {command}", self.instr(command, "--help").stdout)


class Exports(WithTrace):
    FORMATS = {"chrome": chrome_slices, "perfetto": perfetto_slices}

    def test_slices(self):
        node = recursion().events((2_000_000_123, "+late"), (2_000_000_200, "+a"),
                                  (2_000_000_300, "unwind", 1), thread=1)
        trace = self.save(node, end=3, code=11, end_ns=2_001_000_000)
        for to, read in self.FORMATS.items():
            self.instr("convert", "--to", to, "-o", "out", trace)
            self.assertEqual([tuple(s) for s in read(self.dir / "out")], [
                (500, 500, "main", 0, 10000, 0, ()), (500, 500, "fib", 100, 800, 1, ()),
                (500, 500, "fib", 200, 400, 2, ()), (500, 500, "instr: flush", 250, 250, 3, ()),
                (500, 500, "leaf", 1000, 3000, 1, ()),
                (500, 501, "late", 2_000_000_123, 999_877, 0, ("unfinished",)),
                (500, 501, "a", 2_000_000_200, 100, 1, ("unwound",))])

    def test_nodes_with_one_process_id_stay_apart(self):
        for number in range(2):
            self.save(Node(number, wall_ns=number + 1).events((0, "+" + "long" * 40), (5, "-")),
                      f"run/node-000{number}.trc")
        for to, read in self.FORMATS.items():
            self.instr("convert", "--to", to, "-o", "out", "run")
            slices = read(self.dir / "out")
            self.assertEqual(len({s.pid for s in slices}), 2)
            self.assertEqual([s.name for s in slices], ["long" * 40] * 2)

    def test_a_failed_write_leaves_the_older_file(self):
        trace = self.save(recursion())
        self.write("out", "older")
        for command in ("merge", "convert --to chrome"):
            done = self.call("sh", "-c", f'ulimit -f 0; exec "$0" {command} -o out t.trc', INSTR,
                             status=1)
            self.assertIn("cannot write out: File too large", done.stderr)
        self.assertEqual(sorted(os.listdir(self.dir)), ["out", "t.trc"])
        self.assertEqual((self.dir / "out").read_text(), "older")
        self.assertIn("is part of the trace", self.instr("merge", "-o", trace, trace, status=1).stderr)

    def test_other_places_to_write(self):
        trace = self.save(recursion())
        convert = ["convert", "--to", "chrome", trace, "-o"]
        self.assertEqual(len(json.loads(self.instr(*convert, "-").stdout)["traceEvents"]), 12)
        self.instr(*convert, os.devnull)
        self.assertIn("No space left", self.instr(*convert, "/dev/full", status=1).stderr)
        self.assertIn("absent/out: No such file", self.instr(*convert, "absent/out", status=1).stderr)
        with open(self.dir / "piped.trc", "wb") as file:
            merge = subprocess.Popen([INSTR, "merge", "-o", "-", trace], stdout=subprocess.PIPE)
            file.write(merge.communicate()[0])
        self.assertEqual(self.table("dump", "piped.trc"), self.table("dump", trace))
        (self.dir / "link").symlink_to("yet to come")
        self.instr(*convert, "link")
        self.assertEqual((self.dir / "yet to come").read_text(), self.instr(*convert, "-").stdout)
        (self.dir / "loop").symlink_to("loop")
        self.assertIn("loop: Too many levels", self.instr(*convert, "loop", status=1).stderr)
        for words in "--version", "report --help":
            self.assertIn("No space left", self.call("sh", "-c", f'"$0" {words} >/dev/full', INSTR, status=1).stderr)
