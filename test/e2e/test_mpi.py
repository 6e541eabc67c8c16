"""Recording MPI jobs, under every MPI that is installed."""
import json
import os
import pty
import re
import subprocess
from collections import Counter

from mpis import MPI_ENVIRONMENT, for_each_mpi, launch, mpi_program
from support import CC_INSTR, CXX_INSTR, clean_environment
from traced import TracedCase

TRANSFER = re.compile(r"(?:to|from) (\d+), tag (\d+), (\d+) bytes, (message|request) (\d+)(.*)")

BARRIER = """
    #include <mpi.h>
    int run(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }
    """
MAIN = "int run(void);\nint main(void) { return run(); }\n"


class MpiCase(TracedCase):
    def job(self, mpi, ranks, *parts, **options):
        return launch(self, mpi, "-n", ranks, mpi_program(mpi, "mpi_job"), *parts, **options)

    def notes(self, *words):
        """(node, word, text) of those notes, in the order of time."""
        return [(int(row["node"]), row["event"], row["param"]) for row in self.table("dump")
                if row["event"] in words]

    def transfers(self):
        """The sizes that were sent and received, by sender, receiver, tag, number, communicator."""
        notes = self.notes("send", "receive", "sequence")
        later = {(node, *re.findall(r"\d+", text)[:1]): text.split()[-1]
                 for node, word, text in notes if word == "sequence"}
        sent, received = {}, {}
        for node, word, text in notes:
            if word == "sequence":
                continue
            peer, tag, size, kind, number, communicator = TRANSFER.fullmatch(text).groups()
            number = number if kind == "message" else later[node, number]
            if word == "send":
                sent[node, int(peer), int(tag), int(number), communicator] = int(size)
            else:
                key = int(peer), node, int(tag), int(number), communicator
                self.assertNotIn(key, received)
                received[key] = int(size)
        return sent, received

    def assertAllPaired(self, count):
        sent, received = self.transfers()
        truncated = [key for key in sent if key[2:4] == (66, 1)]
        self.assertEqual(received, {**sent, **{key: received.get(key) for key in truncated}})
        self.assertEqual(len(sent), count)


class Messages(MpiCase):
    @for_each_mpi
    def test_every_kind_of_transfer_pairs_exactly(self, mpi):
        for level in "multiple", "single":
            self.job(mpi, 3, level, "transfers")
            self.assertAllPaired(8 + 320 + 6 + 4 + 3 + 4 + 6 + 24)
            self.instr("check")
        self.assertGreater(len(self.notes("sequence")), 20)
        self.assertEqual([text.split(", ")[3] for _, _, text in self.notes("probed")],
                         [f"message {number}" for number in (1, 2, 3, 4)])

        members = Counter(text for _, _, text in self.notes("communicator_name"))
        self.assertEqual(sorted((text.split(",")[0], count) for text, count in members.items()),
                         [("MPI_COMM_SELF", 1)] * 3 + [("dup", 3)] + [("group", 1)] * 2 +
                         [("group", 2)] * 2 + [("half", 1), ("half", 2), ("idup", 3), ("merged", 3),
                                               ("others", 2)])
        self.assertEqual(sorted((node, text.split(", in")[0]) for node, _, text
                                in self.notes("collective") if text.startswith("reduce")),
                         [(0, "reduce #1, root 0, gives 0 bytes, gets 4"),
                          (1, "reduce #1, root 0, gives 4 bytes, gets 0"), (2, "reduce #1")])

    @for_each_mpi
    def test_threads_that_share_a_channel(self, mpi):
        self.job(mpi, 2, "multiple", "threads")
        self.assertAllPaired(302)

    @for_each_mpi
    def test_collectives_have_their_root_and_bytes(self, mpi):
        self.job(mpi, 3, "collectives")
        expected = {  # what ranks 0, 1 and 2 give and get
            "broadcast": [(0, 20), (20, 0), (0, 20)], "gather": [(8, 0), (8, 24), (8, 0)],
            "gatherv": [(4, 0), (8, 24), (12, 0)], "scatter": [(0, 8), (24, 8), (0, 8)],
            "scatterv": [(0, 4), (24, 8), (0, 12)], "allgather": [(8, 24)] * 3,
            "allgatherv": [(4, 24), (8, 24), (12, 24)], "alltoall": [(24, 24)] * 3,
            "alltoallv": [(24, 12), (24, 24), (24, 36)], "alltoallw": [(12, 6), (12, 12), (12, 18)],
            "allreduce": [(12, 12)] * 3, "reduce": [(12, 0), (12, 12), (12, 0)],
            "reduce_scatter": [(24, 4), (24, 8), (24, 12)], "reduce_scatter_block": [(24, 8)] * 3,
            "scan": [(4, 4)] * 3, "exscan": [(4, 4)] * 3}
        rooted = "broadcast", "gather", "gatherv", "scatter", "scatterv", "reduce"
        notes = self.notes("collective")
        for rank in range(3):
            *seen, made, neighbours = [text for node, _, text in notes if node == rank]
            self.assertEqual(seen, [f"{name} #{instance}{', root 1' * (name in rooted)}, "
                                    "gives {} bytes, gets {}".format(*sizes[rank])
                                    for instance, (name, sizes) in enumerate(expected.items(), 1)])
            self.assertEqual(made, "new_communicator #17")
            self.assertIn("neighbours #1, gives 4 bytes, gets 8, in communicator", neighbours)
        self.assertEqual(len(self.notes("collective_done")), 3)

    @for_each_mpi
    def test_settings_that_thin_calls_keep_messages(self, mpi):
        self.job(mpi, 2, "many_rings", env={
            "INSTR_BUDGET": "1%", "INSTR_FILTER": "-MPI_*", "INSTR_MIN_DURATION": "1ms"})
        self.assertEqual(self.calls()["MPI_Sendrecv"], 60000)
        self.assertEqual(len(self.notes("receive")), 60000)
        self.job(mpi, 2, "ring", env={"INSTR_EVENTS": "-messages"})
        self.assertEqual([name for name in self.calls() if name.startswith("MPI")], [])
        self.assertEqual(self.notes("send", "world"), [])

    @for_each_mpi
    def test_what_a_flight_recorder_keeps_still_pairs(self, mpi):
        self.job(mpi, 2, "many_rings", env={"INSTR_MODE": "flight", "INSTR_MAX_SIZE": "1M"})
        sent, received = self.transfers()
        both = sent.keys() & received.keys()
        self.assertTrue(1000 < len(both) < 50000, len(both))
        self.assertEqual([key for key in both if sent[key] != received[key]], [])


class Jobs(MpiCase):
    @for_each_mpi
    def test_ranks_and_their_children_make_one_run(self, mpi):
        self.job(mpi, 2, "ring", "forks", "goodbye")
        run, = (self.dir / "instr-traces").iterdir()
        self.assertEqual(sorted(os.listdir(run)), [f"node-000{n}.trc" for n in range(4)])
        self.assertEqual([row["parent"] for row in self.nodes()], ["", "", "0", "1"])
        self.assertCalls({"main;before_init": 2, "main;MPI_Init": 2, "main;ring;MPI_Barrier": 2,
                          "main;forks;in_child": 2}, self.paths())
        self.assertEqual({(node, text) for node, _, text in self.notes("world")},
                         {(0, "rank 0 of 2"), (1, "rank 1 of 2")})
        self.assertAllPaired(3)
        self.instr("check")
        spread = {row["function"]: (row["min_calls"], row["max_calls"], row["imbalance_permille"])
                  for row in self.table("report", "--by", "node", "--metric", "calls")}
        self.assertEqual((spread["ring"], spread["in_child"]), (("1", "1", "0"),) * 2)
        clocks = self.notes("clock")
        self.assertEqual([node for node, _, _ in clocks], [1, 1])
        for _, _, text in clocks:
            ahead, within = map(int, re.findall(r"(-?\d+) ns", text))
            self.assertLess(abs(ahead), within + 20000)

    @for_each_mpi
    def test_jobs_at_the_same_time_do_not_mix(self, mpi):
        job = f"{mpi.launcher} -n 2 {mpi_program(mpi, 'mpi_job')} ring"
        self.call("sh", "-c", f"mkdir a b; TMPDIR=$PWD/a {job} & TMPDIR=$PWD/b {job} && wait $!",
                  env=MPI_ENVIRONMENT)
        self.assertEqual([row["nodes"] for row in self.table("info", "--runs")], ["2", "2"])

    @for_each_mpi
    def test_ranks_that_are_not_traced(self, mpi):
        traced, plain = mpi_program(mpi, "mpi_job"), mpi_program(mpi, "mpi_job", traced=False)
        launch(self, mpi, "-n", 1, traced, "ring", ":", "-n", 1, "env", "INSTR_MODE=off", traced,
               "ring", ":", "-n", 1, traced, "ring", ":", "-n", 1, plain, "ring")
        done = self.instr("check", status=1)
        self.assertIn("missing ranks 1, 3 of its 4", done.stdout + done.stderr)
        self.assertEqual(self.notes("clock"), [])
        self.assertEqual(len(self.notes("send")), 2)
        self.assertEqual(len(list(self.dir.glob("instr-traces/*/*"))), 2)

    @for_each_mpi
    def test_scripts_on_local_disks(self, mpi):
        self.build(self.write("first.c", "int main(void) { return 0; }"), output="first")
        self.write("rank.sh", f"""
            export INSTR_DIR=disk$OMPI_COMM_WORLD_RANK$PMI_RANK
            ./first && {mpi_program(mpi, "mpi_job")} ring forks""")
        launch(self, mpi, "-n", 2, "sh", "rank.sh")
        for disk in "01":
            self.instr("check", f"disk{disk}", status=1)
            self.instr("merge", "-o", f"{disk}.trc", f"disk{disk}")
        self.instr("merge", "-o", "folders.trc", "disk0", "disk1")
        self.instr("merge", "-o", "files.trc", "1.trc", "0.trc")
        self.call("sh", "-c", "mkdir copied && cp -r disk0/* disk1/* copied")
        for whole in "folders.trc", "files.trc", "copied":
            self.instr("check", whole)
            self.assertEqual([(row["node"], row["parent"]) for row in self.nodes(whole)],
                             list(zip("012345", ["", "", "", "", "2", "3"])))

    @for_each_mpi
    def test_singleton_and_spawned_jobs(self, mpi):
        self.call(mpi_program(mpi, "mpi_job"), "ring", env=MPI_ENVIRONMENT)
        self.assertAllPaired(1)
        if mpi.name == "openmpi":  # Debian's MPICH cannot spawn
            self.job(mpi, 2, "spawn")
            self.assertEqual([row["nodes"] for row in self.table("info", "--runs")], ["1", "2", "2"])
            self.assertIn("from another job, tag 1", self.notes("receive")[0][2])

    @for_each_mpi
    def test_one_line_on_a_terminal(self, mpi):
        self.assertEqual(self.job(mpi, 2, "ring").stderr, "")
        ours, theirs = pty.openpty()
        self.job(mpi, 2, "ring", stderr=theirs)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            self.assertRegex(terminal.read(4096), rb"^instr: trace in \S+/job-\d+\r\n$")

    @for_each_mpi
    def test_info_groups_the_ranks_of_a_hung_job(self, mpi):
        job = subprocess.Popen([mpi.launcher, "-n", "4", mpi_program(mpi, "mpi_job"), "hang"],
                               cwd=self.dir, env=clean_environment(**MPI_ENVIRONMENT),
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(job.wait)
        self.addCleanup(job.terminate)
        expected = re.compile(
            r"rank 0\b[^\n]*still running\n.*in MPI_Waitall\n\s+from hang .*from 1, tag 5\n"
            r".*from any rank, tag 6\n.*ranks 1-3\b.*in MPI_Barrier\n.*barrier #1", re.S)
        self.wait_until(lambda: expected.search(self.instr("info", status=None).stdout))


class Exports(MpiCase):
    @for_each_mpi
    def test_arrows_and_tau_records(self, mpi):
        self.job(mpi, 3, "ring", "collectives")
        self.instr("convert", "--to", "chrome", "-o", "timeline.json")
        events = json.loads((self.dir / "timeline.json").read_text())["traceEvents"]
        tails, heads = ({e["id"]: e["pid"] for e in events if e["ph"] == phase} for phase in "sf")
        pids = [int(row["pid"]) for row in self.nodes()]
        self.assertCountEqual([(tails[arrow], heads[arrow]) for arrow in tails],
                              zip(pids, pids[1:] + pids[:1]))

        self.instr("convert", "--to", "tau-profile", "-o", "profile")
        profile = (self.dir / "profile/profile.1.0.0").read_text()
        for line in ('"Message size sent to all nodes" 1 4 4 4 16', 'GROUP="MPI"',
                     '"Message size received from all nodes" 1 3 3 3 9',
                     '"Message size for broadcast" 1 20 20 20 400'):
            self.assertIn(line, profile)

        self.instr("convert", "--to", "tau", "-o", "tau")
        self.assertCountEqual([(int(row["node"]), row["event"], row["param"])
                               for row in self.table("dump", "tau")
                               if row["event"] in ("send", "receive")], self.notes("send", "receive"))


class Builds(MpiCase):
    def assertRecords(self, mpi, program="./app", **options):
        done = launch(self, mpi, "-n", 2, program, **options)
        self.assertEqual([text for _, _, text in self.notes("collective")], ["barrier #1"] * 2)
        return done

    @for_each_mpi
    def test_wrapper_inside_or_outside_of_mpicc(self, mpi):
        sources = self.write("run.c", BARRIER), self.write("main.c", MAIN)
        self.call(mpi.cc, *sources, "-o", "app", env={mpi.compiler_variable: CC_INSTR})
        self.assertRecords(mpi)
        self.call(CXX_INSTR, "-x", "c++", "-DOMPI_SKIP_MPICXX", *sources, "-o", "app",
                  env={"INSTR_CXX": mpi.cxx})
        self.assertRecords(mpi)

    @for_each_mpi
    def test_cmake(self, mpi):
        self.write("run.c", BARRIER + MAIN)
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.13)
            project(app C)
            find_package(MPI REQUIRED)
            add_executable(app run.c)
            target_link_libraries(app MPI::MPI_C)""")
        self.call("cmake", ".", f"-DCMAKE_C_COMPILER={CC_INSTR}", f"-DMPI_C_COMPILER={mpi.cc}")
        self.call("cmake", "--build", ".")
        self.assertRecords(mpi)

    @for_each_mpi
    def test_calls_from_a_library_or_a_plugin(self, mpi):
        self.call(CC_INSTR, mpi.cc, "-shared", "-fPIC", self.write("run.c", BARRIER), "-o", "run.so")
        self.build(self.write("main.c", MAIN), "./run.so")
        self.assertRecords(mpi)
        self.call(mpi.cc, "-shared", "-fPIC", "run.c", "-o", "run.so")
        self.call(CC_INSTR, mpi.cc, "-Wl,--as-needed", "-o", "app", self.write("host.c", """
            #include <dlfcn.h>
            int main(void) { return ((int (*)(void))dlsym(dlopen("./run.so", RTLD_NOW), "run"))(); }
            """))
        self.assertRecords(mpi)

    @for_each_mpi
    def test_a_profiling_layer_of_the_program(self, mpi):
        layer = self.write("layer.c", """
            #include <mpi.h>
            #include <unistd.h>
            int MPI_Barrier(MPI_Comm comm) { return write(1, "+", 1) - 1 + PMPI_Barrier(comm); }
            """)
        self.call(mpi.cc, "-shared", "-fPIC", layer, "-o", "layer.so")
        for form in layer, "./layer.so":
            self.call(CC_INSTR, mpi.cc, self.write("run.c", BARRIER + MAIN), form, "-o", "app")
            self.assertEqual(self.assertRecords(mpi).stdout, "++")
