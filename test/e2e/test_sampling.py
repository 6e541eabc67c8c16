"""INSTR_SAMPLE: planted CPU times come back under the right names, and the program notices nothing."""
import json
import os
import re
import shutil
import subprocess
import unittest

from support import BUILD, INSTR, PROGRAMS, ROOT
from traced import TracedCase, plain, program

MS = 1e6


def library():
    return plain("burner", "-g", "-shared", "-fPIC", "-Wl,-z,now")


def linked():
    return ("-g", library(), "-Wl,-z,now")


class SamplingCase(TracedCase):
    launcher = ()

    def sample(self, *argv, rate=1000, **options):
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        return self.call(*self.launcher, INSTR, "run", "--sample", rate, "--", *argv, **options)

    def scenario(self, *args, **options):
        return self.sample(program("sampled", *linked()), *args, **options)

    def as_untraced(self, *args, rate=10000):
        expected = self.call(plain("sampled", *linked()), *args)
        done = self.scenario(*args, rate=rate)
        self.assertEqual((done.stdout, done.stderr), (expected.stdout, ""))
        self.instr("check")

    def rows(self, table):
        return self.table("report", "--table", table)

    def totals(self):
        return {row["function"]: int(row["total_ns"]) for row in self.rows("samples")}

    def path_ns(self, pattern):
        return sum(int(row["self_ns"]) for row in self.rows("sample-paths")
                   if re.search(pattern, row["path"]))

    def assertNear(self, ns, ms):
        self.assertTrue(0.7 * ms < ns / MS < 1.4 * ms, f"{ns / MS} ms for {ms}")


class EitherTimer:
    def test_a_sleep_that_an_unhandled_signal_wakes_goes_on(self):
        self.write("sleeps.c", """
            #include <poll.h>
            #include <signal.h>
            #include <stdio.h>
            #include <sys/select.h>
            #include <unistd.h>
            int main(void) {
                static struct pollfd many[900];
                int failures = 0, parent = getpid(), child = fork();
                while (!child && getppid() == parent)
                    kill(parent, SIGSTOP), usleep(50), kill(parent, SIGCONT), usleep(300);
                if (!child)
                    return 0;
                for (int i = 0; i < 900; i++)
                    many[i].fd = 1;
                for (int i = 0; i < 600; i++)
                    failures += (poll(many, 900, 1) < 0) + (usleep(300) < 0) +
                                (select(0, 0, 0, 0, &(struct timeval){0, 300}) < 0);
                printf("%d", failures);
            }
        """)
        self.assertEqual(self.sample(self.build("sleeps.c"), rate=10000).stdout, "0")

    def test_three_to_one_under_the_traced_stack(self):
        self.scenario("three_to_one")
        self.assertNear(self.path_ns("^main;three_to_one;split;heavy"), 600)
        self.assertNear(self.path_ns("^main;three_to_one;split;light"), 200)
        self.assertEqual([(row["function"], row["module"]) for row in self.rows("samples")[:2]],
                         [("heavy", str(library())), ("light", str(library()))])
        self.assertEqual([(row["file"], row["line"]) for row in self.rows("lines")[:2]],
                         [(str(PROGRAMS / "burner.c"), "6"), (str(PROGRAMS / "burner.c"), "7")])
        self.assertIn(f"a second, by {self.timer}", self.instr("report").stdout)

    def test_a_low_rate_gives_fewer_samples_and_the_same_times(self):
        self.scenario("three_to_one", rate=50)
        heavy = self.rows("samples")[0]
        self.assertNear(int(heavy["total_ns"]), 600)
        self.assertLess(int(heavy["samples"]), 45)

    def test_time_in_the_kernel_goes_to_the_call_that_caused_it(self):
        self.scenario("in_kernel")
        self.assertNear(self.path_ns("^main;in_kernel;.*read"), 400)

    def test_every_thread_and_child(self):
        self.as_untraced("everywhere", rate=1000)
        totals = self.totals()
        for name in "masked_thread", "c11_thread", "cramped_thread", "everywhere":
            self.assertNear(totals[name], 200)

    def test_the_program_is_undisturbed(self):
        self.as_untraced("undisturbed")
        self.assertGreater(self.totals()["burn"], 150 * MS)

    def test_signals_blocked_until_the_queue_is_full(self):
        self.as_untraced("full_queue")

    def test_cancellation_and_sampling_both_go_on(self):
        self.as_untraced("cancels", rate=1000)
        self.assertNear(self.totals()["burn"], 200)

    def test_exec_while_the_timer_runs(self):
        self.as_untraced("execs", "x" * 20)
        self.assertGreater(self.totals()["burn"], 150 * MS)


class PerfEvents(EitherTimer, SamplingCase):
    timer = "perf events"

    def setUp(self):
        super().setUp()
        if subprocess.run([plain("no_perf")]).returncode:
            self.skipTest("perf events are not allowed here")

    @unittest.skipIf(os.getuid(), "the other tests show it")
    def test_without_privileges(self):
        self.dir.chmod(0o777)
        shutil.copy(BUILD / "lib/libinstr.so.0", self.dir)
        if subprocess.run([plain("no_perf")], user=65534).returncode:
            self.skipTest("perf events need privileges here")
        self.call(program("sampled", *linked()), "deep", user=65534,
                  env={"INSTR_SAMPLE": 1000, "LD_PRELOAD": self.dir / "libinstr.so.0"})
        self.assertIn("by perf events", self.instr("report", "--table", "samples").stdout)


class CpuTimers(EitherTimer, SamplingCase):
    timer = "CPU timers"

    def setUp(self):
        super().setUp()
        self.launcher = (plain("no_perf"),)


class Chains(SamplingCase):
    def test_through_libc_and_a_signal_handler(self):
        self.scenario("through_libc")
        self.assertGreater(self.path_ns("^main;through_libc;qsort.*;compare;burn"), 100 * MS)
        self.assertNear(self.path_ns("^main;through_libc;raise;.*handle;burn"), 100)

    def test_a_static_program(self):
        self.call("cc", "-O2", "-c", PROGRAMS / "burner.c")
        app = self.build(PROGRAMS / "sampled.c", "-D_GNU_SOURCE", "-O2", "-static", "burner.o")
        self.sample(app, "everywhere")
        self.assertNear(self.path_ns("start_thread;masked_thread;burn"), 200)

    def test_a_stripped_program(self):
        self.sample(program("sampled", *linked(), "-s"), "killed", status=-9)
        self.assertNear(self.path_ns(r"^main;killed;(sampled\+0x\w+;){2}burn"), 200)

    def test_inlined_frames_and_cxx_names_and_exceptions(self):
        self.write("app.cpp", """
            #include "burn.h"
            namespace geo {
            template <class T> struct Bag {
                __attribute__((always_inline, no_instrument_function)) void inner(T ms) { BURN(ms) }
                __attribute__((noinline, no_instrument_function)) void outer(T ms) { inner(ms); }
                void traced(T ms) { outer(ms); asm volatile(""); }
            };
            }
            int main() {
                auto lambda = [] { geo::Bag<long>().traced(200); };
                lambda();
                for (long end = cpu_ns() + 200000000; cpu_ns() < end;)
                    for (int i = 0; i < 100; i++)
                        try { throw i; } catch (int) {}
            }""")
        for compiler in "g++", "clang++":
            for flags in ["-O0", "-g"], ["-O2", "-g"]:
                with self.subTest(compiler=compiler, flags=flags):
                    self.sample(self.build("app.cpp", *flags, f"-I{PROGRAMS}",
                                           env={"INSTR_CXX": compiler}))
                    self.assertNear(self.path_ns(
                        r"^main;[^;]*lambda[^;]*;geo::Bag<long>::traced\(long\);"
                        r"geo::Bag<long>::outer\(long\);geo::Bag<long>::inner\(long\)"), 200)
                    self.assertNear(self.path_ns("^main;__cxa_throw"), 200)

    def test_a_chain_that_is_too_deep_keeps_its_inner_end(self):
        self.scenario("deep")
        self.assertNear(self.path_ns("^main;deep;(recurse;){200,}burn"), 100)
        self.assertIn("lack the outer frames", self.instr("report").stdout)

    @unittest.skipUnless(os.uname().machine == "x86_64", "it generates x86-64 code")
    def test_bad_frames(self):
        self.as_untraced("bad_frames")
        self.assertEqual(self.rows("samples")[0]["function"], "(no module)")

    def test_inside_the_loader_and_malloc(self):
        self.as_untraced("busy_loader", shutil.copy(library(), self.dir / "plugin.so"))
        self.assertNear(self.totals()["churn"], 600)

    def test_a_signal_stack_that_is_too_small(self):
        self.as_untraced("tiny_signal_stack")
        self.assertNear(self.totals()["burn"], 200)

    def test_inside_the_probes(self):
        self.as_untraced("busy_probes")
        self.assertEqual(self.calls()["work"], 5000000)
        self.assertIn("__instr_enter", self.totals())


class Modules(SamplingCase):
    def make_plugin(self, name, *flags, output=None):
        self.call("cc", "-O2", "-g", "-shared", "-fPIC", f"-DNAME={name}", PROGRAMS / "burner.c",
                  *flags, "-o", output or f"{name}.so")
        return self.dir / (output or f"{name}.so")

    def test_an_address_that_another_library_takes_over(self):
        for flags in [], ["-Wl,--build-id=none"]:
            one, two = (self.make_plugin(name, *flags) for name in ("one", "two"))
            self.scenario("plugins", one, "one", two, "two", one, "one")
            self.assertNear(self.totals()["one"], 400)
            self.assertNear(self.totals()["two"], 200)

    def test_a_changed_or_missing_binary_is_refused(self):
        for flags in [], ["-Wl,--build-id=none"]:
            path = self.make_plugin("one", *flags, output="odd %41 \u00e9.so")
            self.scenario("plugins", path, "one")
            self.assertNear(self.totals()["one"], 200)
            self.make_plugin("two", *flags, output=path.name)
            for reason in "it has changed", "No such file":
                done = self.instr("report", "--table", "samples", "--top", 1, "--format", "csv")
                self.assertIn(f"not using {path}: {reason}", done.stderr)
                self.assertIn(f"\n{path.name}+0x", done.stdout)
                path.unlink(missing_ok=True)
            self.instr("check")

    def test_separate_debug_files(self):
        path = self.make_plugin("one", "-Wl,--build-id=0xabcdef12")
        self.scenario("plugins", path, "one")
        self.call("objcopy", "--only-keep-debug", path, "one.debug")
        self.call("strip", path)
        self.assertNotIn("burner.c", self.instr("report").stdout)
        self.write("debug/.build-id/ab/cdef12.debug", (self.dir / "one.debug").read_bytes())
        self.assertIn("burner.c:19", self.instr("report", env={"INSTR_DEBUG_PATH": "debug"}).stdout)
        self.call("objcopy", "--add-gnu-debuglink=one.debug", path)
        self.assertIn("burner.c:19", self.instr("report").stdout)


class Commands(SamplingCase):
    def test_samples_survive_a_kill_and_show_everywhere(self):
        self.scenario("killed", status=-9)
        self.assertNear(self.path_ns("^main;killed;burn"), 200)
        events = self.table("dump")
        self.assertIn(str(library()), [e["name"] for e in events if e["event"] == "module"])
        chains = [e["param"] for e in events if (e["event"], e["name"]) == ("sample", "burn")]
        self.assertEqual(len(chains), int(self.rows("samples")[0]["samples"]))
        self.assertRegex(chains[0], "^_start;.*;main;killed;burn$")
        self.instr("merge", "-o", "merged.trc")
        self.assertEqual(self.table("report", "--table", "samples", "merged.trc"),
                         self.rows("samples"))
        self.instr("convert", "--to", "chrome", "-o", "out.json")
        timeline = json.loads((self.dir / "out.json").read_text())["traceEvents"]
        self.assertEqual(sum(event.get("name") == "burn" for event in timeline), len(chains))

    def test_a_program_that_was_never_instrumented(self):
        self.sample("sh", "-c", f"{plain('sampled', *linked())} three_to_one; true")
        self.assertNear(self.path_ns("^_start;.*;main;three_to_one;split;heavy"), 600)
        self.assertNear(self.totals()["light"], 200)
        self.assertEqual(self.table("report")[0]["function"], "heavy")
        self.assertNotIn("per call", self.instr("report").stdout)

    def test_under_sanitizers(self):
        for build in plain, program:
            for sanitizer in "address", "thread":
                with self.subTest(build=build, sanitizer=sanitizer):
                    self.sample(build("sampled", *linked(), f"-fsanitize={sanitizer}"), "cancels")
                    self.assertNear(self.totals()["burn"], 200)

    def test_a_static_program_that_was_never_instrumented(self):
        self.call("cc", "-static", ROOT / "examples/sampling.c", "-o", "app")
        self.assertIn("cannot sample ./app: it is linked statically",
                      self.sample("./app", status=1).stderr)

    def test_with_other_settings(self):
        for name, value in ("INSTR_MODE", "flight"), ("INSTR_BUDGET", "5%"), ("INSTR_EVENTS", "all"):
            with self.subTest(name):
                self.scenario("killed", status=-9, env={name: value})
                self.assertNear(self.path_ns("^main;killed;burn"), 200)
        self.scenario("deep", env={"INSTR_START": "paused"})
        self.assertEqual(self.rows("samples"), [])
        self.assertIn("keeps no samples", self.scenario("deep", env={"INSTR_MODE": "profile"}).stderr)

    def test_a_bad_rate(self):
        for rate in "fast", "20000", "10 Hz":
            self.assertIn(f"ignoring INSTR_SAMPLE={rate}", self.scenario("deep", rate=rate).stderr)
            self.assertEqual(self.rows("samples"), [])

    def test_the_example(self):
        self.sample(self.build(ROOT / "examples/sampling.c", "-O2", "-g"))
        self.assertGreater(self.path_ns("^main;sort_words;qsort"), 0)
        self.assertGreater(self.path_ns("^main;invent_words;.*snprintf"), 0)
