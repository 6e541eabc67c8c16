"""However a process ends, its events are in the trace and it ends as it would have."""
import array
import os
import random
import shutil
import signal
import time

from traced import TracedCase, native_only, program

SURVIVABLE = {signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGCONT,
              signal.SIGCHLD, signal.SIGURG, signal.SIGWINCH}
ON_HOST = {"INSTR_BUFFER_DIR": "/dev/shm"}


class Killing(TracedCase):
    def assertAgreesWithCounters(self, threads):
        """A call is recorded before its body counts it, so the trace may be ahead by one."""
        done = self.instr("check", status=None)
        if done.returncode:
            self.assertRegex(done.stderr, r"\A.*reading.*\n.*were kept.*\n.*reached INSTR_MAX_SIZE.*\n.*not whole\n\Z")
        counters = array.array("q", (self.dir / "counters").read_bytes())
        calls = self.calls()
        for i in range(threads):
            self.assertIn(calls.get(f"step{i}", 0) - counters[16 * i], (0, 1))

    def kill_at_random(self, times, seed, env=None):
        chance = random.Random(seed)
        for _ in range(times):
            shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
            threads = chance.randint(1, 4)
            process = self.start(program("counted"), "counters", threads, env=env)
            time.sleep(chance.choice([0.0005, 0.003, 0.02]) * chance.random())
            process.kill()
            process.communicate()
            self.assertAgreesWithCounters(threads)


class Deaths(Killing):
    def assertEnded(self, end, code, stack=None):
        thread = self.threads()[0]
        self.assertEqual((thread["end"], thread["code"]), (end, str(code)))
        if stack is not None:
            self.assertEqual(thread["stack"], stack)

    @native_only
    def test_every_fatal_signal(self):
        for number in sorted(signal.valid_signals() - SURVIVABLE - {signal.SIGKILL}):
            with self.subTest(signal=number):
                self.assertEqual(self.both("deaths", "by_signal", int(number)).returncode, -number)
                self.assertEnded("signal", int(number), "main;by_signal;die_of")
                self.assertEqual(self.calls()["work"], 50000)

    def test_other_endings(self):
        endings = [(["by_signal", 9], "unknown", ""), (["by_abort"], "signal", 6),
                   (["by_exit"], "exit", 7), (["by_underscore_exit"], "_exit", 7),
                   (["by_quick_exit"], "_exit", 7), (["by_exec"], "exec", ""),
                   (["after_failed_exec"], "unknown", "")]
        for flags, env in [((), {}), (("-static",), {}), ((), ON_HOST),
                           ((), {"INSTR_CLOCK": "system"})]:
            for args, end, code in endings:
                with self.subTest(args=args, flags=flags, env=env):
                    self.both("deaths", *args, flags=flags, env=env)
                    self.assertEnded(end, code)
                    self.assertEqual(self.calls()["work"], 50000)

    def test_stack_overflow(self):
        for scenario, thread in [("overflow", 0), ("overflow_in_thread", 1)]:
            with self.subTest(scenario):
                self.both("deaths", scenario)
                text = self.instr("info").stdout
                self.assertIn(f"killed by SIGSEGV (signal 11) in thread {thread}\n  thread {thread} ", text)
                self.assertRegex(text, r"in dive \([\d,]+ deep\)")

    def test_own_overflow_handler_runs_wherever_the_stack_ends(self):
        for padding in range(0, 4000, 250):
            done = self.both("deaths", "overflow_with_own_handler", env={"PAD": "x" * padding})
            self.assertEqual(done.returncode, 42)

    def test_death_after_the_programs_own_handler(self):
        for scenario, number in [("one_shot_handler", 15), ("handler_that_resets", 15),
                                 ("abort_with_handler", 6)]:
            with self.subTest(scenario):
                self.assertEqual(self.both("deaths", scenario).stdout, "handled\n")
                self.assertEnded("signal", number)

    def test_a_handled_abort_signal_is_not_taken_for_the_end(self):
        self.both("deaths", "survives_abort_signal")
        self.assertEnded("unknown", "")

    def test_signal_inside_sigsuspend_still_kills(self):
        self.assertEqual(self.both("deaths", "in_sigsuspend").returncode, -signal.SIGTERM)

    @native_only
    def test_the_killing_signal_keeps_its_cause_and_address(self):
        self.assertEqual(self.both("deaths", "last_signal_seen_by_debugger").stdout,
                         "11 1 0x1230 11\n")

    def test_kill_at_random_moments(self):
        self.kill_at_random(25, seed=1)

    def test_kill_at_random_moments_with_buffers_on_the_host(self):
        buffers = self.dir / "buffers"
        buffers.mkdir()
        self.kill_at_random(10, seed=2, env={"INSTR_BUFFER_DIR": buffers})
        self.assertEqual(os.listdir(buffers), [])

    def test_exit_while_threads_run(self):
        for microseconds in (0, 300, 3000, 20000):
            shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
            self.call(program("counted"), "counters", 3, "exit", microseconds)
            self.assertAgreesWithCounters(3)

    def test_last_events_show_what_led_to_a_crash(self):
        self.both("deaths", "by_signal", 11)
        last = [(row["event"], row["name"]) for row in self.table("dump", "--last", 4)]
        self.assertEqual(last, [("exit", "work"), ("setup", ""), ("enter", "die_of"),
                                ("signal", "SIGSEGV")])


class Living(TracedCase):
    STACKS = ["main;hang;wait_for_input", "hanging;stuck"]

    def test_a_hung_process_can_be_read(self):
        for env in ({}, ON_HOST):
            with self.subTest(env=env):
                process = self.start(program("deaths"), "hang", env=env)
                self.assertEqual([(t["end"], t["stack"]) for t in self.threads()],
                                 [("running", stack) for stack in self.STACKS])
                self.assertEqual(self.threads()[1]["thread_name"], "sleeper")
                self.assertEqual(self.table("dump", "--last", 1)[0]["name"], "wait_for_input")
                process.communicate("\n")
                self.assertEqual(self.threads()[0]["end"], "exit")
                self.assertEqual(self.calls()["work"], 50000)

    def test_the_time_of_a_hang_counts_until_now(self):
        self.start(program("deaths"), "hang")
        time.sleep(0.3)
        stuck = next(row for row in self.table("report") if row["function"] == "stuck")
        self.assertGreater(int(stuck["self_ns"]), 0.25e9)

    def test_a_process_that_has_closed_our_descriptor_is_still_running(self):
        self.start(program("unobtrusive"), "closes_behind_libc")
        self.assertEqual(self.threads()[0]["end"], "running")

    def test_a_busy_process_can_be_read_at_any_moment(self):
        self.start(program("deaths"), "busy")
        seen = 0
        for _ in range(15):
            self.instr("check")
            calls = self.calls().get("work", 0)
            self.assertGreaterEqual(calls, seen)
            seen = calls
        self.assertGreater(seen, 0)

    def test_flush_interval_brings_a_hung_process_to_another_host(self):
        """Another host is one where the buffer file cannot be seen."""
        for env, whole in [({}, False), ({"INSTR_FLUSH_INTERVAL": "20ms"}, True)]:
            with self.subTest(env=env):
                buffers = self.dir / "buffers"
                buffers.mkdir()
                process = self.start(program("deaths"), "hang",
                                     env={"INSTR_BUFFER_DIR": buffers, **env})
                buffers.rename(self.dir / f"hidden-{process.pid}")
                if whole:
                    self.wait_until(lambda: [t["stack"] for t in self.threads()] == self.STACKS)
                    self.assertEqual(self.calls()["work"], 50000)
                else:
                    self.assertLess(self.calls()["work"], 50000)
                self.assertIn("the newest events are in", self.instr("check", status=1).stderr)
