"""INSTR_MODE, INSTR_MAX_SIZE, INSTR_FILTER, INSTR_MIN_DURATION, and folders of runs."""
import os
import shutil
import subprocess
import unittest

from test_deaths import Killing
from traced import TracedCase, program

PROFILE = {"INSTR_MODE": "profile"}
FLIGHT = {"INSTR_MODE": "flight", "INSTR_MAX_SIZE": "1M"}


class ModeCase(TracedCase):
    def run_anew(self, *args, status=0, **env):
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        return self.call(program("overhead"), *args, status=status, env=env)

    def size(self):
        return sum(path.stat().st_size for path in self.node_files())

    def last_calls(self, count):
        events = self.table("dump", "--last", 4 * count + 20)
        return [event["name"] for event in events if event["event"] == "enter"][-count:]


class Profile(ModeCase):
    def test_it_has_the_paths_of_a_trace(self):
        for scenario in ("shapes", "threads", "forks", "jumps", "recursion", "deep"):
            self.run_anew(scenario)
            expected = self.paths()
            for env in ({}, {"INSTR_BUFFER_DIR": self.dir}):
                with self.subTest(scenario=scenario, env=env):
                    self.run_anew(scenario, **PROFILE, **env)
                    self.instr("check")
                    self.instr("merge", "-o", "merged")
                    self.assertEqual(self.paths(), expected)
                    self.assertEqual(self.table("tree", "merged"), self.table("tree"))
                    self.assertLess(self.size(), 1_500_000)

    def test_threads_that_share_their_totals_cannot_be_parted(self):
        self.run_anew("threads", **PROFILE)
        self.assertIn("share their totals", self.instr("report").stdout)
        self.assertIn("cannot part them", self.instr("report", "--thread", 1, status=1).stderr)

    def test_times_and_the_stack_at_a_crash(self):
        self.run_anew("crash", status=-6, **PROFILE)
        rows = {row["function"]: row for row in self.table("report")}
        self.assertGreaterEqual(int(rows["nap"]["total_ns"]), 15_000_000)
        self.assertEqual(sum(int(r["self_ns"]) for r in rows.values()), int(rows["main"]["total_ns"]))
        self.assertEqual((rows["crash"]["unfinished"], rows["rare"]["calls"]), ("1", "3"))
        self.assertEqual(self.threads()[0]["stack"], "main;crash")

    def test_with_no_room_for_more_paths_functions_keep_their_counts(self):
        self.run_anew("many_paths", **PROFILE, INSTR_MAX_SIZE="1M")
        self.assertCalls({"left": 2**17, "right": 2**17 - 1}, self.calls())
        self.assertIn("no room for more call paths", self.instr("check", status=1).stderr)
        self.assertLess(self.size(), 1 << 20)

    def test_it_has_no_times_to_choose_by(self):
        self.run_anew("shapes", **PROFILE)
        self.assertIn("no times of calls", self.instr("report", "--since", "1ms", status=1).stderr)
        self.assertEqual(self.paths("--under", "nested", "--depth", 2),
                         {"nested": 1, "nested;outer": 1_000_000})


class Flight(ModeCase):
    def test_it_keeps_the_newest_events_within_its_size(self):
        for size, bytes_ in [("64K", 1 << 16), ("1M", 1 << 20), ("16MB", 16_000_000)]:
            with self.subTest(size=size):
                self.run_anew("crash", status=-6, INSTR_MODE="flight", INSTR_MAX_SIZE=size)
                self.instr("check")
                self.assertLessEqual(self.size(), bytes_)
                self.assertGreater(sum(self.calls().values()), (bytes_ - 50_000) / 6)
                self.assertNotIn("main;crash;shapes;nested", self.paths())
                self.assertEqual(self.last_calls(4), ["outer", "inner", "inner", "rare"])

    def test_a_thread_whose_events_are_gone_keeps_its_stack(self):
        self.run_anew("idle_thread", status=-9, **FLIGHT)
        self.assertEqual([row["stack"] for row in self.threads()], ["main;idle_thread", "sleeper"])


class Limit(ModeCase):
    def test_totals_stay_exact_and_a_crash_has_its_last_events(self):
        for scenario, status in [("crash", -6), ("deep", 0), ("threads", 0), ("idle_thread", -9)]:
            self.run_anew(scenario, status=status)
            expected = self.paths()
            with self.subTest(scenario=scenario):
                done = self.run_anew(scenario, status=status, INSTR_MAX_SIZE="1M")
                self.assertEqual(done.stderr.count("reached INSTR_MAX_SIZE"), 1)
                self.assertIn("reached INSTR_MAX_SIZE", self.instr("check", status=1).stderr)
                self.assertLess(self.size(), 1 << 20)
                self.instr("merge", "-o", "merged")
                self.assertEqual((self.paths(), self.paths("merged")), (expected, expected))
                if scenario == "crash":
                    self.assertEqual(self.last_calls(4), ["outer", "inner", "inner", "rare"])
                    unfinished = {r["function"] for r in self.table("report") if r["unfinished"] != "0"}
                    self.assertEqual(unfinished, {"main", "crash"})

    @unittest.skipIf(os.geteuid(), "needs the right to mount")
    def test_nodes_that_share_a_small_disk_leave_room_on_it(self):
        disk = self.dir / "disk"
        disk.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "none", disk]).returncode:
            self.skipTest("cannot mount")
        self.addCleanup(subprocess.run, ["umount", disk], check=True)
        app = program("overhead")
        done = self.call("sh", "-c", f"{app} shapes & {app} shapes & {app} shapes; wait",
                         env={"INSTR_DIR": disk})
        self.assertEqual(done.stderr.count("the disk is nearly full"), 3)
        self.assertGreater(shutil.disk_usage(disk).free, 0)
        self.assertEqual([self.calls(run)["inner"] for run in disk.iterdir()], [10_000_000] * 3)

    def test_off_writes_nothing(self):
        done = self.run_anew("forks", INSTR_MODE="off", INSTR_BUDGET="nonsense")
        self.assertEqual((done.stderr, list(self.dir.iterdir())), ("", []))

    def test_bad_values_are_named_and_the_defaults_used(self):
        for name, value in [("MODE", "fast"), ("MAX_SIZE", "12"), ("MAX_SIZE", "1 parsec"),
                            ("MIN_DURATION", "10"), ("START", "later"), ("FILTER", "absent.txt")]:
            done = self.run_anew("recursion", **{f"INSTR_{name}": value})
            self.assertRegex(done.stderr, f"ignoring INSTR_{name}.*{value}")
            self.assertEqual(self.calls()["fib"], 635_621)


class Filters(ModeCase):
    def test_globs_and_selection_files(self):
        self.write("tau.txt", b"\xef\xbb\xbfBEGIN_EXCLUDE_LIST\r\nvoid inner(void) C\r\nout#\r\n"
                              b"END_EXCLUDE_LIST\r\n")
        self.write("scorep", "SCOREP_REGION_NAMES_BEGIN EXCLUDE inner outer SCOREP_REGION_NAMES_END")
        rest = {"main", "shapes", "nested", "flat", "beside", "nap", "rare"}
        for value, names in [("-inner,-out*", rest), ("tau.txt", rest), ("scorep", rest),
                             ("n*, -nested", {"nap"})]:
            with self.subTest(value=value):
                self.run_anew("shapes", INSTR_FILTER=value)
                self.assertEqual({n for n in self.calls() if not n.startswith("add_")}, names)
                self.assertEqual(self.calls()["nap"], 5)
                self.assertIn(f"INSTR_FILTER={value}", self.instr("report").stdout)

    def test_in_threads_and_children_and_under_a_budget(self):
        for scenario, flats in [("threads", 40), ("forks", 5)]:
            for env in ({}, {"INSTR_BUDGET": "1%"}):
                self.run_anew(scenario, INSTR_FILTER="-inner", **env)
                self.assertCalls({"inner": 0, "flat": flats}, self.calls())

    def test_a_minimum_duration_keeps_the_long_calls(self):
        self.run_anew("shapes", INSTR_MIN_DURATION="2ms")
        self.instr("check")
        self.assertEqual(self.paths()["main;shapes;beside;nap"], 5)
        self.assertLess(self.size(), 1_000_000)
        for row in self.table("report"):
            self.assertGreaterEqual(int(row["total_ns"]), 2_000_000 * int(row["calls"]), row)

    def test_also_across_buffers_jumps_and_a_kill(self):
        for args, status in [(["straddles"], 0), (["straddles", "kill"], -9)]:
            for env in ({}, PROFILE, {"INSTR_BUDGET": "5%"}):
                self.run_anew(*args, status=status, INSTR_MIN_DURATION="1s", **env)
                self.instr("check")
                self.assertEqual(self.paths(), {"main": 1, "main;straddles": 1})
        self.run_anew("jumps", INSTR_MIN_DURATION="2ms")
        self.assertEqual(self.paths()["main;jumps;nap"], 1)
        self.assertLess(self.calls().get("passer", 0), 1000)


class Kills(Killing):
    def test_counts_are_exact_after_a_kill_at_any_moment(self):
        for seed, env in enumerate([PROFILE, {"INSTR_BUDGET": "5%"}, {**PROFILE, "INSTR_BUDGET": "50%"},
                                    {"INSTR_MAX_SIZE": "128K"}]):
            with self.subTest(env=env):
                self.kill_at_random(15, seed, env)


class Runs(ModeCase):
    def make_runs(self, count):
        for _ in range(count):
            self.call(program("overhead"), "obeys", input="w\n")
        return [self.dir / row["run"] for row in self.table("info", "--runs")]

    def test_info_lists_them_with_their_sizes(self):
        runs = self.make_runs(3)
        sizes = [int(row["bytes"]) for row in self.table("info", "--runs")]
        self.assertEqual(sizes, [(run / "node-0000.trc").stat().st_size for run in runs])
        text = self.instr("info").stdout
        for run in runs:
            self.assertRegex(text, rf"kB .* instr-traces/{run.name}\n")

    def test_clean_removes_older_runs_and_nothing_else(self):
        running = self.start(program("overhead"), "obeys")
        live, noted, old, linked, new = self.make_runs(4)
        linked.rename(self.dir / "elsewhere")
        linked.symlink_to(self.dir / "elsewhere")
        kept = [self.write(path, "mine") for path in (
            noted / "notes.txt", "instr-traces/README", "instr-traces/data/node-0000.trc")]
        os.utime(kept[-1].parent, (0, 0))
        self.instr("clean", "--keep", 1, "--dry-run")
        self.assertTrue(old.exists())
        self.assertIn("still running", self.instr("clean", "--keep", 1).stdout)
        self.assertFalse(old.exists() or (noted / "node-0000.trc").exists())
        for path in [*kept, *(run / "node-0000.trc" for run in (live, linked, new))]:
            self.assertTrue(path.exists(), path)
        self.assertIsNone(running.poll())
        self.assertIn("--keep", self.instr("clean", status=2).stderr)
        self.assertIn("not a folder of runs", self.instr("clean", "--keep", 0, new, status=1).stderr)
