"""`instr top`, `instr ctl`, INSTR_START and the tick clock."""
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import INSTR, clean_environment
from traced import TracedCase, program

OBEY = "main;obeys;obey"


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


class Steering(TracedCase):
    def obeying(self, **env):
        self.app = self.start(program("overhead"), "obeys", env=env)

    def tell(self, commands):
        for command in commands:
            self.app.stdin.write(f"{command}\n")
            self.app.stdin.flush()
            self.app.stdout.readline()

    def ctl(self, *words, **options):
        return self.instr("ctl", self.app.pid, *words, **options)

    def finish(self):
        self.app.stdin.close()
        self.assertEqual(self.app.wait(), 0)
        self.instr("check")

    def test_a_pause_records_nothing_and_stacks_are_right_after_it(self):
        for env in ({}, {"INSTR_MODE": "profile"}, {"INSTR_BUFFER_DIR": self.dir},
                    {"INSTR_FILTER": "-rare"}):
            with self.subTest(env=env):
                self.obeying(**env)
                threads = os.listdir(f"/proc/{self.app.pid}/task")
                self.tell("wd")
                self.ctl("pause")
                self.tell("wqiddq")
                time.sleep(0.3)
                self.ctl("resume")
                self.tell("iqw")
                self.assertEqual(os.listdir(f"/proc/{self.app.pid}/task"), threads)
                self.finish()
                self.assertEqual({p: n for p, n in self.paths().items() if n > 1},
                                 {f"{OBEY};work": 2000, f"{OBEY};deeper;obey;inner": 1000})
                self.assertEqual(self.calls()["deeper"], 1)
                self.assertRegex(self.instr("report").stdout, r"was paused for [\d.]+ m?s")

    def test_paused_time_is_nobodys_even_if_a_call_sleeps_through_it(self):
        began = time.monotonic()
        self.obeying()
        self.ctl("pause")
        time.sleep(0.5)
        self.ctl("resume")
        self.finish()
        main = self.table("report", "--function", "main")[0]
        self.assertLess(int(main["total_ns"]) / 1e9, time.monotonic() - began - 0.5)
        pauses = [int(e["param"]) for e in self.table("dump") if e["event"] == "unpause"]
        self.assertEqual([ns >= 500_000_000 for ns in pauses], [True])

    def test_a_child_that_has_called_nothing_yet_is_resumed_with_its_run(self):
        self.app = self.start(program("overhead"), "forks_an_idle_child", env={"INSTR_START": "paused"})
        self.instr("ctl", "instr-traces", "resume")
        self.finish()
        self.assertEqual(self.calls()["inner"], 1000)

    def test_a_shell_with_two_runs_is_not_half_steered(self):
        self.app = self.start("sh", "-c", '"$0" obeys | "$0" obeys', program("overhead"))
        while len(self.node_files()) < 2:
            time.sleep(0.01)
        self.assertIn("has started 2 runs", self.ctl("pause", status=1).stderr)

    def test_starting_paused(self):
        self.obeying(INSTR_START="paused")
        self.tell("wd")
        self.ctl("resume")
        self.tell("i")
        self.finish()
        self.assertEqual({p: n for p, n in self.paths().items() if n},
                         {f"{OBEY};deeper;obey;inner": 1000})

    def test_a_resume_outlasts_an_exec(self):
        self.obeying(INSTR_START="paused")
        self.ctl("resume")
        self.tell("e")
        self.finish()
        self.assertEqual(self.calls()["fib"], 635_621)

    def test_a_crash_during_a_pause_has_its_stack(self):
        self.obeying(INSTR_START="paused")
        self.tell("dc")
        self.app.wait()
        self.assertEqual(self.threads()[0]["stack"], f"{OBEY};deeper;obey")

    def test_a_pause_and_a_filter_reach_counted_functions(self):
        self.obeying(INSTR_BUDGET="1%")
        for action, undo in [(["pause"], ["resume"]), (["filter", "-inner"], ["filter"])]:
            self.tell("h")
            self.ctl(*action)
            self.tell("i")
            self.ctl(*undo)
        self.tell("i")
        self.finish()
        self.assertEqual(self.calls()["inner"], 6_001_000)

    def test_starting_stopped(self):
        with subprocess.Popen([INSTR, "run", "--start", "stopped", "--", program("overhead"), "obeys"],
                              cwd=self.dir, env=clean_environment(), stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE) as self.app:
            self.addCleanup(self.app.kill)
            self.wait_until(lambda: "stopped before main" in self.instr("info", status=None).stdout)
            self.assertEqual(self.calls(), {})
            self.ctl("filter", "-obey")
            self.ctl("continue")
            self.assertEqual(self.app.stdout.read(), b"ready\n")
        self.assertCalls({"main": 1, "obey": 0}, self.calls())

    def test_a_new_filter_holds_at_once_in_both_directions(self):
        self.write("only.txt", "BEGIN_INCLUDE_LIST\ninner\nEND_INCLUDE_LIST\n")
        for env in ({}, {"INSTR_BUFFER_DIR": self.dir}):
            self.obeying(**env)
            self.tell("wi")
            for value in (["-work", "-inner"], ["only.txt"], [], ["-inner"], [""]):
                self.ctl("filter", *value)
                self.tell("wi")
            self.assertIn("absent.txt", self.ctl("filter", "absent.txt", status=1).stderr)
            self.finish()
            self.assertCalls({"work": 4000, "inner": 4000}, self.calls())

    def test_stop_and_continue_reach_the_whole_run(self):
        self.obeying()
        self.tell("f")
        self.wait_until(lambda: len(self.nodes()) == 2)
        pids = [int(node["pid"]) for node in self.nodes()]
        self.addCleanup(os.kill, pids[1], signal.SIGKILL)
        self.ctl("stop")
        self.wait_until(lambda: [state_of(pid) for pid in pids] == ["T", "T"])
        self.instr("ctl", self.node_files()[0].parent, "continue")
        self.wait_until(lambda: "T" not in map(state_of, pids))

    def test_flush_brings_a_buffer_file_into_the_node_file(self):
        self.obeying(INSTR_BUFFER_DIR=self.dir)
        self.tell("i")
        before = self.node_files()[0].stat().st_size
        self.ctl("flush")
        self.tell("d")
        self.assertGreater(self.node_files()[0].stat().st_size, before + 3000)

    def test_a_snapshot_of_a_flight_recorder(self):
        self.app = self.start(program("overhead"), "busy",
                              env={"INSTR_MODE": "flight", "INSTR_MAX_SIZE": "512K"})
        self.wait_until(lambda: self.calls().get("main") == 0)
        for words in ([], [], ["-o", "mine.trc"]):
            snapshot = self.ctl("snapshot", *words).stdout.strip()
            self.instr("check", snapshot)
            self.assertEqual(self.nodes(snapshot)[0]["end"], "running")
            self.assertGreater(self.paths(snapshot)["main;busy;flat;inner"], 20_000)
        self.assertEqual(len(list(self.dir.glob("*.trc"))), 3)

    def test_mistakes(self):
        self.obeying()
        self.assertIn("expected one of pause", self.ctl("dance", status=2).stderr)
        self.finish()
        self.assertIn("no such process", self.ctl("pause", status=1).stderr)
        for words in (["ctl", "instr-traces", "pause"], ["top"]):
            self.assertIn("no process of this run is running", self.instr(*words, status=1).stderr)


class Top(TracedCase):
    def test_functions_rates_and_stacks_in_every_mode(self):
        for env in ({}, {"INSTR_MODE": "profile"}, {"INSTR_BUDGET": "1%"},
                    {"INSTR_MODE": "flight", "INSTR_MAX_SIZE": "2M"}):
            with self.subTest(env=env):
                app = self.start(program("overhead"), "busy", env=env)
                rows = {row["function"]: row for row in self.table("top", "-d", "400ms", app.pid)}
                self.assertEqual(rows["main"]["calls"], "0")
                self.assertAlmostEqual(int(rows["inner"]["calls"]) / 20_000, int(rows["flat"]["calls"]),
                                       delta=3)
                self.assertLess(int(rows["nap"]["calls_per_s"]), 400)
                text = self.instr("top", "-d", "20ms", "-n", 3).stdout
                self.assertEqual(text.count("1 of 1 node running"), 3)
                self.assertIn("busy < main\n", text)
                app.kill()

    def test_a_shell_stands_for_its_children(self):
        shell = self.start("sh", "-c", f"{program('overhead')} obeys; true")
        text = self.instr("top", "-d", "50ms", shell.pid).stdout
        self.assertIn("asleep: obey < obeys < main", text)
        self.assertNotIn("%", text)


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs a spare core")
class TickClock(TracedCase):
    def ticker_of(self, app):
        variables = Path(f"/proc/{app.pid}/environ").read_text().split("\0")
        return int(next(v for v in variables if v.startswith("INSTR_TICKER=")).split("/")[2])

    def test_order_counts_and_long_times_stay_exact(self):
        self.both("overhead", "shapes")
        expected = self.paths()
        self.instr("run", "--clock", "tick", "--", program("overhead"), "shapes")
        self.instr("check")
        self.assertEqual(self.paths(), expected)
        self.assertGreater(int(self.table("report", "--function", "nap")[0]["total_ns"]), 14_900_000)
        self.assertIn("the tick clock", self.instr("info").stdout)

    def test_a_stalled_or_dead_ticker(self):
        for number in (signal.SIGSTOP, signal.SIGKILL):
            app = self.start(INSTR, "run", "--clock", "tick", "--mode", "profile", "--",
                             program("overhead"), "dense", 1000)
            ticker = self.ticker_of(app)
            time.sleep(0.3)
            os.kill(ticker, number)
            rounds = int(app.stdout.read())
            if number == signal.SIGSTOP:
                os.kill(ticker, signal.SIGKILL)
            rows = {row["function"]: row for row in self.table("report")}
            self.assertEqual(int(rows["inner"]["calls"]), rounds * 10_000)
            self.assertGreater(int(rows["inner"]["self_ns"]), int(rows["flat"]["self_ns"]) / 10)
            self.assertGreater(int(rows["flat"]["total_ns"]), 0.8 * int(rows["dense"]["total_ns"]))
            self.assertIn("The ticker stalled", self.instr("report").stdout)

    def test_the_stretch_is_marked(self):
        app = self.start(INSTR, "run", "--clock", "tick", "--", program("overhead"), "obeys")
        os.kill(self.ticker_of(app), signal.SIGKILL)
        time.sleep(0.05)
        app.communicate("w\n" * 20)
        self.assertIn("stall", [event["event"] for event in self.table("dump")])

    def test_the_ticker_ends_with_the_program(self):
        app = self.start(INSTR, "run", "--clock", "tick", "--",
                         program("overhead"), "obeys")
        ticker = self.ticker_of(app)
        app.kill()
        self.wait_until(lambda: not Path(f"/proc/{ticker}/fd/0").exists())

    def test_without_a_ticker_the_real_clock_is_used(self):
        done = self.call(program("overhead"), "recursion", env={"INSTR_CLOCK": "tick"})
        self.assertIn("no ticker runs", done.stderr)
        self.assertIn("the cycle counter", self.instr("info").stdout)
