"""When writing fails the program finishes, one line says so, and every tool says what is missing."""
import os
import resource
import shutil
import subprocess

from support import INSTR
from traced import TracedCase, program

TOOLS = [["report"], ["tree"], ["dump", "--last", 1], ["info"], ["merge", "-o", "merged"],
         ["convert", "--to", "chrome", "-o", os.devnull]]


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Faults(TracedCase):
    def assertOneLine(self, done, pattern):
        self.assertEqual(done.stdout.splitlines()[-1], "done")
        self.assertRegex(done.stderr, rf"\Ainstr: [^\n]*{pattern}[^\n]*\n\Z")

    def assertEveryToolSays(self, text, *trace):
        self.assertIn(text, self.instr("check", *trace, status=1).stderr)
        for tool in TOOLS:
            self.assertIn(text, self.instr(*tool, *trace).stderr, tool)
        self.assertIn(text, self.instr("check", "merged", status=1).stderr)

    def test_a_limit_on_file_size(self):
        for size in (1000, 20000, 100000, 1000000):
            with self.subTest(size=size):
                done = self.both("unobtrusive", "many_calls", 1000000, whole=False,
                                 preexec_fn=limit_files(size))
                self.assertOneLine(done, r"node-0000\.trc: File too large")
                self.assertEveryToolSays("recording stopped after")
        self.assertGreater(self.calls()["work"], 150000)

    def test_no_room_for_a_file_at_all(self):
        done = self.both("unobtrusive", "many_calls", 1000, whole=False, preexec_fn=limit_files(0))
        self.assertOneLine(done, "File too large")
        self.assertIn("no trace in this folder", self.instr("report", status=1).stderr)

    def test_a_full_disk(self):
        private = ["unshare", "--user", "--map-root-user", "--mount"]
        if self.call(*private, "true", status=None).returncode:
            self.skipTest("cannot mount a small file system")
        (self.dir / "disk").mkdir()
        script = 'mount -t tmpfs -o size=600k none disk && INSTR_DIR=disk "$@" && cp -r disk copy'
        done = self.call(*private, "sh", "-c", script, "sh", program("unobtrusive"), "many_calls",
                         1000000)
        self.assertOneLine(done, "No space left on device")
        self.assertEveryToolSays("(No space left on device); later events are missing", "copy")

    def test_a_folder_that_cannot_be_made(self):
        self.write("file", "")
        for folder in ("file/traces", "/proc/traces", "x" * 5000):
            with self.subTest(folder=folder[:20]):
                done = self.both("unobtrusive", "many_calls", 100000, whole=False,
                                 env={"INSTR_DIR": folder})
                self.assertOneLine(done, "cannot create")

    def test_children_do_not_repeat_the_message(self):
        done = self.call(program("processes"), "many_forks", 5, env={"INSTR_DIR": "/proc/traces"})
        self.assertEqual(len(done.stderr.splitlines()), 1)

    def interfere(self, action, cause):
        process = subprocess.Popen([program("unobtrusive"), "waits_for_input"], cwd=self.dir,
                                   text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, env={})
        process.stdout.readline()
        action()
        output, errors = process.communicate("\n")
        self.assertOneLine(subprocess.CompletedProcess([], 0, output, errors), cause)
        self.assertEqual(process.returncode, 0)

    def test_a_folder_that_is_deleted(self):
        self.interfere(lambda: shutil.rmtree(self.dir / "instr-traces"), "it was deleted")

    def test_a_file_that_is_emptied(self):
        self.interfere(lambda: os.truncate(self.node_files()[0], 0), "it was truncated")

    def test_the_message_stays_out_of_a_file_that_took_the_place_of_stderr(self):
        self.assertEqual(self.both("unobtrusive", "reuses_stderr", whole=False).stdout, "2 0\n")

    def test_the_message_raises_no_sigpipe(self):
        reading_end, writing_end = os.pipe()
        os.close(reading_end)
        self.call(program("unobtrusive"), "many_calls", 10, env={"INSTR_DIR": "/proc/traces"},
                  stderr=writing_end)
        os.close(writing_end)

    def test_bad_settings_are_named_and_tracing_goes_on(self):
        for name, value in [("INSTR_FLUSH_INTERVAL", "soon"), ("INSTR_FLUSH_INTERVAL", "-1s"),
                            ("INSTR_CLOCK", "sundial\033[2J"), ("INSTR_BUFFER_DIR", "relative")]:
            with self.subTest(name=name, value=value):
                done = self.both("unobtrusive", "many_calls", 10, whole=False, env={name: value})
                self.assertOneLine(done, f"ignoring {name}=.*: expected")
                self.assertNotIn("\033", done.stderr)
                self.assertEqual(self.calls()["work"], 10)

    def test_a_run_variable_that_makes_no_sense(self):
        done = self.call(program("unobtrusive"), "many_calls", 10, env={"INSTR_RUN": "yes"})
        self.assertOneLine(done, "ignoring INSTR_RUN")
        self.assertEqual(self.calls()["work"], 10)

    def test_settings_as_flags(self):
        self.call(INSTR, "run", "--dir", "there", "--clock=system", "--", program("unobtrusive"),
                  "many_calls", 10, "--dir")
        self.assertIn("with clock_gettime", self.instr("info", "there").stdout)
        self.assertIn("cannot run ./absent", self.instr("run", "./absent", status=127).stderr)

    def test_times_agree_with_the_programs_clock_across_idle_gaps(self):
        """Five seconds is more than the 32 bits of an event's time can hold."""
        for clock, naps in [("auto", [0, 1, 30, 300, 5000, 1]), ("system", [0, 1, 300])]:
            done = self.call(program("unobtrusive"), "naps", *naps, env={"INSTR_CLOCK": clock})
            times = [int(row["time_ns"]) for row in self.table("dump") if row["name"] == "nap"]
            for line, start, end in zip(done.stdout.splitlines(), times[::2], times[1::2],
                                        strict=True):
                inside, around = map(int, line.split())
                slack = 2000 + inside // 1000
                self.assertTrue(inside - slack <= end - start <= around + slack,
                                (clock, inside, end - start, around))
