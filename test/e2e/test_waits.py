"""instr messages, instr waits, and the one clock that they need."""
import math
import os
import re

from made_job import AWAIT, CANCELLED, COLLECTIVE, COMMUNICATOR, MS, SENT, SEQUENCE, Rank, ring
from mpis import for_each_mpi, launch, mpi_program
from support import BUILD, CC_INSTR, PROGRAMS, ROOT, Case
from tracefile import Node


class Waits(Case):
    def job(self, *ranks, **how):
        for rank in ranks:
            rank.write(self.dir / "run", **how)

    def waits(self, *options):
        return [(row["kind"], int(row["node"]), int(row["wait_ns"]), row["cause_node"])
                for row in self.table("waits", *options, "run")]

    def assert_in_order(self, trace, size):
        """For jobs in which each tag is one channel for each rank, and is used in turn."""
        sent = 0
        for row in self.table("dump", trace):
            sent += {"send": 1, "receive": -1}.get(row["event"], 0)
            self.assertGreaterEqual(sent, 0, row)
            size -= row["event"] == "receive"
        self.assertEqual((sent, size), (0, 0))


class Planted(Waits):
    def assert_found(self, printed, kinds):
        rows = self.table("waits")
        measured = dict(line.split() for line in printed.splitlines())
        for function, kind in kinds.items():
            found = [row for row in rows if (row["kind"], row["function"], row["node"], row["thread"]) == (kind, function, "0", "0")]
            self.assertAlmostEqual(sum(int(row["wait_ns"]) for row in found) / int(measured[function]), 1, delta=0.1, msg=function)
            self.assertIn(function, found[0]["cause_path"])
        return rows

    @for_each_mpi
    def test_each_kind_of_wait_is_found(self, mpi):
        printed = launch(self, mpi, "-n", 2, mpi_program(mpi, "mpi_delays")).stdout
        rows = self.assert_found(printed, {
            "late_sender": "late_sender", "late_receiver": "late_receiver", "late_exchange": "late_sender",
            "late_sum": "collective", "late_root": "collective"})
        self.assertEqual((rows[0]["cause_node"], rows[0]["cause_busy_path"]), ("1", "main;plant;dawdle"))
        self.assertIn(("dawdle", "1"), [(row["function"], row["node"]) for row in self.table("waits", "--critical-path", "--top", 2)])

    @for_each_mpi
    def test_probes_requests_and_other_communicators(self, mpi):
        printed = launch(self, mpi, "-n", 2, mpi_program(mpi, "mpi_delay_variants"), env={"INSTR_EVENTS": "+locks"}).stdout
        rows = self.assert_found(printed, {
            **dict.fromkeys(["probe", "matched_probe", "any_and_cancel", "persistent_receive", "swap"], "late_sender"),
            **dict.fromkeys(["two_collectives", "broadcast", "duplicate"], "collective"),
            "persistent_send": "late_receiver"})
        self.assertLessEqual({row["kind"] for row in rows if "MPI_" in row["path"]},
                             {"late_sender", "late_receiver", "collective", "finalize"})
        self.assertEqual({row["function"] for row in self.table("waits", "--tag", 2)}, {"matched_probe"})
        rows = self.table("messages", "--by", "tag,communicator")
        self.assertEqual({(row["messages"], row["bytes"], row["unmatched"]) for row in rows}, {("1", "4", "0")})
        self.assertCountEqual([(row["from"] + row["to"], row["tag"], row["communicator"].split()[0]) for row in rows],
                              [*(("10", tag, "reversed") for tag in "12346"), ("01", "5", "reversed"),
                               ("01", "6", "reversed"), ("01", "6", "copy"), ("10", "6", "copy")])

    def test_waits_of_threads_are_found(self):
        app = self.build(PROGRAMS / "thread_delays.c", "-fopenmp", "-pthread")
        self.assert_found(self.call(app, env={"INSTR_EVENTS": "+locks"}).stdout,
                          {"at_omp_barrier": "barrier", "at_pthread_barrier": "barrier", "at_mutex": "lock"})
        address, = {row["address"] for row in self.table("report", "--table", "locks") if row["lock"] == "mutex"}
        for lock in "mutex", address:
            self.assertEqual({row["function"] for row in self.table("waits", "--lock", lock)}, {"at_mutex"})

    def test_a_barrier_that_hangs_names_the_absent_thread(self):
        self.call(self.build(PROGRAMS / "omp_hang.c", "-fopenmp"), status=-9, env={"OMP_WAIT_POLICY": "passive"})
        self.assertEqual([(row["kind"], row["unfinished"], row["cause_path"].split(";")[-1]) for row in self.table("waits")],
                         [("barrier", "1", "dawdle")] * 2)

    @for_each_mpi
    def test_a_wrong_clock_is_corrected(self, mpi):
        self.call("cc", "-shared", "-fPIC", PROGRAMS / "wrong_clock.c", "-o", "wrong.so")
        app = mpi_program(mpi, "mpi_delays")
        # The runtime reads the clock that comes after it.
        preload = f"LD_PRELOAD={BUILD}/lib/instr/libinstr.so.0:{self.dir}/wrong.so"
        launch(self, mpi, "-n", 1, app, ":", "-n", 1, "env", preload, app)
        self.assertIn("2 clocks were corrected", self.instr("merge", "-o", "all.trc").stderr)
        self.assert_in_order("all.trc", 4)

    @for_each_mpi
    def test_the_manual_finds_the_stencils_imbalance(self, mpi):
        self.call(CC_INSTR, mpi.cc, "-O2", ROOT / "examples/stencil.c", "-o", "stencil")
        # Ranks that spin on one core really wait for their turn, and not for the work.
        cores = sorted(os.sched_getaffinity(0))
        launch(self, mpi, "-n", 1, "taskset", "-c", cores[0], "./stencil", ":",
               "-n", 1, "taskset", "-c", cores[-1], "./stencil")
        commands = re.findall(r"^instr (.*)", (ROOT / "docs/waits.md").read_text(), re.M)
        waits, chain, report = (self.instr(*command.split()).stdout for command in commands)
        self.assertRegex(waits, r"late sender.*\n +waited +node 0 .*exchange_edges.*\n.*\n +busy in node 1  main > relax")
        self.assertRegex(chain, r" 1 +0  main > relax")
        self.assertIn("relax", report)


class Made(Waits):
    def late_pair(self):
        first, second = Rank(0, 2), Rank(1, 2)
        first.receive(1, 10, 110, tag=7)
        second.call("work", 0, 100)
        second.send(0, 100, 101, tag=7)
        return first, second

    def test_the_focus_chooses_waits_and_hides_no_cause(self):
        self.job(*self.late_pair())
        for options, wait_ns in [([], 90), (["--node", 0], 90), (["--node", 1], 0), (["--until", "50ns"], 40),
                                 (["--tag", 7], 90), (["--tag", 8], 0), (["--function", "work"], 0)]:
            self.assertEqual(self.waits(*options), [("late_sender", 0, wait_ns, "1")] * (wait_ns > 0), options)
        for tag, sends in (7, 1), (8, 0):
            self.instr("merge", "--tag", tag, "-o", "part", "run")
            for events in self.table("dump", "--tag", tag, "run"), self.table("dump", "part"):
                self.assertEqual([row["event"] for row in events].count("send"), sends)
        for options in [["--node", 0], ["--until", "105ns"]]:
            done = self.instr("messages", "--format", "csv", *options, "run")
            self.assertEqual((done.stdout, done.stderr), ("from,to,messages,bytes,unmatched\n1,0,1,8,0\n", ""))

    def test_the_critical_path_goes_over_to_the_sender(self):
        self.job(*self.late_pair())
        self.assertEqual([(row["path"], row["node"], row["self_ns"]) for row in self.table("waits", "--critical-path", "run")],
                         [("main;work", "1", "100"), ("main;MPI_Recv", "0", "10")])

    def test_a_call_waits_once_for_its_last_message(self):
        ranks = [Rank(number, 3) for number in range(3)]
        posts, receives = zip(ranks[0].receive_notes(1), ranks[0].receive_notes(2))
        ranks[0].call("MPI_Startall", 1, 2, posts)
        ranks[0].call("MPI_Waitall", 10, 90, after=[(*receives[0][:5], 0, 8), receives[1], (SEQUENCE, 1, 1)])
        ranks[1].send(0, 80, 81)
        ranks[2].send(0, 50, 51)
        self.job(*ranks)
        self.assertEqual(self.waits(), [("late_sender", 0, 70, "1")])

    def test_a_cancelled_send_is_no_message(self):
        first, second = Rank(0, 2), Rank(1, 2)
        second.call("MPI_Isend", 20, 21, [second.send_note(0, size=1000, request=1)])
        second.send(0, 50, 51)
        second.call("MPI_Wait", 60, 61, after=[(CANCELLED, 1, 0, 0, 1, 1)])
        first.receive(1, 10, 55)
        self.job(first, second)
        self.assertEqual(self.waits(), [("late_sender", 0, 40, "1")])
        self.assertEqual([list(row.values()) for row in self.table("messages", "run")], [["1", "0", "1", "8", "0"]])

    def test_sends_move_up_however_late_a_cancellation_is_noted(self):
        for calls_between in 0, 150000:
            first, second = Rank(0, 2), Rank(1, 2)
            for request, time in enumerate([20, 30, 50], 1):
                second.call("MPI_Isend", time, time + 1, [second.send_note(0, size=10 * request, request=request)])
            second.send(0, 80, 81, size=1)
            second.send(0, 120, 121, size=2)
            for begin, end in (10, 55), (60, 85), (90, 125):
                first.receive(1, begin, end)
            for time in range(200, 200 + calls_between):
                second.call("work", time, time)
            for time, note in enumerate([(CANCELLED, 1, 0, 0, 1, 1), (CANCELLED, 1, 0, 0, 2, 2), (SENT, 1, 0, 0, 3, 3)], MS):
                second.call("MPI_Wait", time, time, after=[note])
            self.job(first, second)
            self.assertEqual(sorted(wait[2] for wait in self.waits()), [40, 50])
            self.assertEqual([list(row.values()) for row in self.table("messages", "run")], [["1", "0", "3", "33", "0"]])

    def test_a_send_that_fails_is_no_message(self):
        first, second = Rank(0, 2), Rank(1, 2)
        second.call("MPI_Send", 20, 21, [second.send_note(0, size=1000)], [(CANCELLED, 1, 0, 0, 0, 1)])
        second.counts.clear()
        second.send(0, 50, 51)
        first.receive(1, 10, 55)
        self.job(first, second)
        self.assertEqual([list(row.values()) for row in self.table("messages", "run")], [["1", "0", "1", "8", "0"]])

    def test_a_hung_job_with_a_missing_rank_gives_a_partial_answer(self):
        first, second = Rank(0, 3), Rank(1, 3)
        first.barrier(10, None)
        second.call("MPI_Wait", 30, None, [(AWAIT, 1, 4, 0, 1, 0, 0)])
        self.job(first, second, end=100, killed=True)
        self.assertEqual(self.waits(), [("collective", 0, 90, "1"), ("late_sender", 1, 70, "2")])
        self.assertRegex(self.instr("waits", "run").stdout, "partial: rank 2 is missing.*\n.*ranks 0, 1 are cut short")

    def test_a_hung_collective_names_an_absent_member_of_its_communicator(self):
        ranks = [Rank(number, 4) for number in range(4)]
        for rank in ranks:
            rank.call("MPI_Comm_split", 1, 2, after=[(COMMUNICATOR, 10 + rank.number % 2, 1, 2, rank.number // 2, 0)])
        ranks[1].call("MPI_Barrier", 10, None, [(COLLECTIVE, 11, 3, 1, 0, 0, 2, 0, 0, 0)])
        self.job(*ranks, end=100, killed=True)
        self.assertEqual(self.waits(), [("collective", 1, 90, "3")])

    def test_a_lock_is_blamed_on_the_call_that_released_it(self):
        wait, waited, wake = range(160, 163)
        node = Node(0)
        node.events((0, "+main"), (10, wait, 0, 64, 0), (200, waited, 0, 64, 190, 0, 2, 50), (210, "-"))
        node.events((0, "+release"), (100, wake, 0, 64), (101, "-"), (102, "+other"), (205, "-"), thread=1)
        (self.dir / "node.trc").write_bytes(node.data(end_ns=210))
        self.assertEqual([(row["wait_ns"], row["cause_path"]) for row in self.table("waits", "node.trc")], [("190", "release")])

    def test_the_matrix_keeps_its_columns(self):
        first, second = Rank(0, 2), Rank(1, 2)
        second.send(0, 10, 11, size=999)
        self.job(first, second)
        self.assertEqual(len(set(map(len, self.instr("messages", "run").stdout.splitlines()[:3]))), 1)

    def test_a_wait_that_sigkill_has_left_no_time_comes_first(self):
        first, second = self.late_pair()
        first.call("MPI_Ibarrier", 120, 121, [(COLLECTIVE, 1, 3, 1, 2, 0, 2, 0, 0, 0)])
        first.call("MPI_Wait", 130, None, [(AWAIT, 1, 3, 0, 2, 2, 0)])
        self.job(first, second, killed=True)
        self.assertEqual(self.waits(), [("collective", 0, 0, "1"), ("late_sender", 0, 90, "1")])
        self.assertIn("still waiting at the end", self.instr("waits", "run").stdout)

    def test_the_critical_path_ends_in_the_thread_that_exits(self):
        node = Node(0)
        node.events((0, "+main"), (100, "-"))
        node.events((10, "+linger"), (105, "-"), thread=1)
        (self.dir / "node.trc").write_bytes(node.data(end_ns=110))
        self.assertEqual([(row["function"], row["self_ns"]) for row in self.table("waits", "--critical-path", "node.trc")],
                         [("main", "100")])

    def test_clocks_are_corrected_by_messages_alone(self):
        clocks = {"drifting": lambda time: 3 * 10 ** 9 + time + time // 10000,
                  "wandering": lambda time: time - 10 ** 9 + int(50000 * math.sin(time / (50 * MS)))}
        for name, clock in clocks.items():
            for host in "host", "other":
                with self.subTest(name, host=host):
                    first, second = Rank(0, 2), Rank(1, 2, host, clock)
                    for time in range(MS, 400 * MS, MS):
                        first.send(1, time, time + 100)
                        second.receive(0, time - 1000, time + 2000)
                        second.send(0, time + 3000, time + 3100)
                        first.receive(1, time + 200, time + 5000)
                    self.job(first, second)
                    self.instr("merge", "-o", "all.trc", "run")
                    self.assert_in_order("all.trc", 798)
                    self.assertEqual(self.table("dump", "run"), self.table("dump", "all.trc"))
                    self.instr("merge", "-o", "part.trc", "--until", "200ms", "all.trc")
                    self.assertEqual(self.table("dump", "--until", "199ms", "part.trc"), self.table("dump", "--until", "199ms", "run"))
                    self.assertRegex(self.instr("info", "part.trc").stdout, r"uncertainty between them is [\d.]+ .s")

    def test_ranks_that_share_a_clock_keep_it(self):
        self.job(*ring(4, 20, clock=lambda number: lambda time: time + number // 2 * 10 ** 9))
        self.assertIn("2 clocks were corrected", self.instr("info", "run").stdout)

    def test_a_large_job_is_matched_over_many_rounds(self):
        self.job(*ring(30, 400))
        self.assertEqual({(row["messages"], row["unmatched"]) for row in self.table("messages", "run")}, {("400", "0")})
        self.assertIn("stands for 3 nodes", self.instr("messages", "run").stdout)

    @for_each_mpi
    def test_a_team_gives_the_same_answers(self, mpi):
        self.job(*ring(5, 20, clock=lambda number: lambda time: time + number * 10 ** 9))
        for command in [["waits", "run"], ["waits", "--critical-path", "run"], ["messages", "run"]]:
            self.assertEqual(launch(self, mpi, "-n", 2, BUILD / "bin/instr-mpi", *command).stdout,
                             self.instr(*command).stdout)
