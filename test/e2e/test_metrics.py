"""INSTR_METRICS, against planted answers."""
import resource
import signal

from traced import TracedCase, program

MS = 1000000


class Metrics(TracedCase):
    def measure(self, metrics, scenario, flags=(), **options):
        done = self.call(program("resources", *flags), scenario,
                         env={"INSTR_METRICS": metrics}, **options)
        self.instr("check")
        return done, {row["function"]: {key: int(value) for key, value in row.items()
                                        if value.isdigit()} for row in self.table("report")}

    def test_a_sleep_against_a_spin_however_the_call_ends(self):
        for flags in [(), ("-static",)]:
            _, rows = self.measure("cpu,faults,switches", "costs", flags, status=-signal.SIGSEGV)
            for name in ["spin", "spin_and_jump", "spin_and_leave", "spin_in_child",
                         "spin_and_crash"]:
                self.assertAlmostEqual(rows[name]["cpu_self_ns"], 105 * MS, delta=15 * MS, msg=name)
            self.assertLess(rows["nap"]["cpu_ns"], 20 * MS)
            self.assertGreater(rows["nap"]["off_cpu_ns"], 90 * MS)
            self.assertGreaterEqual(rows["nap"]["switches"], 10)
            self.assertAlmostEqual(rows["touch"]["faults"], 305, delta=5)
            self.assertLess(rows["costs"]["cpu_self_ns"], 20 * MS)
            self.assertAlmostEqual(rows["costs"]["cpu_ns"], 430 * MS, delta=50 * MS)
        costs, = self.table("report", "--function", "costs")
        self.assertEqual(int(costs["cpu_self_ns"]), rows["costs"]["cpu_self_ns"])
        self.assertEqual(*(self.table("report", "--interval=100ms", "--metric", name) for name in ("cpu", "cpu_ns")))
        self.assertIn("off cpu", self.instr("report").stdout)
        self.assertIn("cpu_ns of thread 1", {row["name"] for row in self.table("dump")})

    def test_counters_in_many_threads_and_after_their_descriptors_are_closed(self):
        done, rows = self.measure(
            "minor-faults,major-faults", "counted_threads",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)))
        if "not allowed" in done.stderr:
            self.skipTest("needs perf_event_open")
        self.assertEqual((done.stdout, done.stderr), ("3\n", ""))
        self.assertAlmostEqual(rows["touch"]["minor_faults_self"], 101 * 303, delta=101 * 3)

    def test_a_hardware_counter_counts_or_is_explained(self):
        done, rows = self.measure("instructions cpu", "blocks")
        self.assertGreater(rows["churn"]["cpu_ns"], 0)
        if done.stderr:
            self.assertIn("goes on without instructions: ", done.stderr)
            self.assertNotIn("instructions", rows["churn"])
        else:
            self.assertGreater(rows["churn"]["instructions"], 10000)

    def test_a_short_run_knows_what_its_readings_cost(self):
        with_reading, without = (self.measure(metrics, "blocks")[1]["churn"]["self_overhead_ns"] for metrics in ("cpu", ""))
        self.assertGreater(with_reading, 2 * without)

    def test_a_profile_cannot_keep_them(self):
        done = self.call(program("resources"), "blocks", env={
            "INSTR_METRICS": "cpu", "INSTR_EVENTS": "all", "INSTR_MODE": "profile"})
        self.assertEqual(done.stderr.count("keeps only calls"), 2)
        self.assertEqual(self.calls()["churn"], 1)

    def test_an_unknown_metric(self):
        done, rows = self.measure("cpu,joules", "blocks")
        self.assertIn("expected a list of cpu faults", done.stderr)
        self.assertNotIn("cpu_ns", rows["churn"])
