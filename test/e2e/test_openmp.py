"""OpenMP: planted waits, the pairing of threads at barriers, and what is left alone."""
import re
import shutil
from collections import defaultdict

from support import PROGRAMS, ROOT
from wrapped import C_COMPILERS, WrapperCase

PASSIVE = {"OMP_WAIT_POLICY": "passive"}
BARRIER = re.compile(r"team (\d+), member (\d+) of (\d+), barrier (\d+)")

NESTED = """\
    #include <omp.h>
    void step(int rounds) {
        for (int i = 0; i < rounds; i++) {
    #pragma omp barrier
        }
    }
    void unseen(void) {
    #pragma omp parallel num_threads(2)
        step(1);
    }
    int main(void) {
        omp_set_max_active_levels(2);
    #pragma omp parallel num_threads(2)
        {
            if (omp_get_thread_num() == 0)
                unseen();
    #pragma omp parallel num_threads(3)
            step(2000);
            step(2);
        }
    }
    """


class OpenMP(WrapperCase):
    def run_traced(self, *argv, status=0, **settings):
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        return self.call(*argv, status=status, env={**PASSIVE, **settings}).stdout

    def notes(self, word):
        return [row for row in self.table("dump") if row["event"] == word]

    def check_planted_waits(self, compiler, threads, *flags):
        self.cc(compiler, "-fopenmp", "--instr-strict", *flags, PROGRAMS / "imbalance.c")
        # On a loaded machine a thread may lose the processor between its clock and ours.
        for _ in range(3):
            printed = self.run_traced("./a.out", threads, INSTR_EVENTS="+locks").splitlines()
            measured = {name: int(ns) for name, ns in (line.split("\t") for line in printed)}
            rows = {row["function"]: row for row in self.table("report")}
            if all(abs(int(rows[name]["self_ns"]) - ns) < ns / 10 for name, ns in measured.items()):
                break
        self.assertEqual(len(measured), 6)
        for name, ns in measured.items():
            self.assertEqual(int(rows[name]["calls"]), threads, name)
            self.assertAlmostEqual(int(rows[name]["self_ns"]), ns, delta=ns / 10, msg=name)
        # An idle worker waits for nothing, and a barrier is not counted again as a lock.
        self.assertEqual([name for name, row in rows.items() if int(row["waits"])],
                         [name for name in measured if "critical" in name])
        self.instr("check")

    def test_planted_waits(self):
        for compiler in C_COMPILERS:
            # libomp combines a reduction in another way for more than four.
            for threads, level in (2, "-O0"), (6, "-O2"):
                with self.subTest(compiler=compiler, threads=threads):
                    self.check_planted_waits(compiler, threads, level)

    def test_static(self):
        self.check_planted_waits("gcc", 3, "-O2", "-static")

    def test_barriers_pair_in_nested_teams_whatever_is_dropped(self):
        self.write("app.c", NESTED)
        for compiler in C_COMPILERS:
            self.cc(compiler, "-fopenmp", "-O2", "--instr-exclude=unseen", "app.c")
            for settings in ({}, {"INSTR_BUDGET": "0.1%"}, {"INSTR_FILTER": "main"},
                             {"INSTR_MIN_DURATION": "1ms"}):
                with self.subTest(compiler=compiler, **settings):
                    self.run_traced("./a.out", **settings)
                    self.check_nested_barriers()

    def check_nested_barriers(self):
        arrived, left, unknown = defaultdict(dict), defaultdict(list), 0
        for row in self.table("dump"):
            unknown += row["event"] == "arrive" and row["param"].startswith("unknown team")
            if found := BARRIER.match(row["param"]):
                team, member, size, barrier = map(int, found.groups())
                if row["event"] == "arrive":
                    arrived[team, size, barrier][member] = row
                else:
                    left[team, size, barrier].append(row)
        self.assertEqual(unknown, 2)
        self.assertEqual(len(arrived), 2 * 2001 + 3)
        forkers = {int(row["param"].split()[1]): row["thread"] for row in self.notes("fork")}
        for (team, size, barrier), members in arrived.items():
            self.assertEqual(sorted(members), list(range(size)))
            self.assertEqual(len({row["name"] for row in members.values()}), 1)
            self.assertEqual(members[0]["thread"], forkers[team])
            self.assertEqual(len(left[team, size, barrier]), size)

    def test_a_killed_program_shows_who_stood_at_the_barrier(self):
        self.write("app.c", """\
            #include <omp.h>
            #include <signal.h>
            #include <unistd.h>
            int main(void) {
            #pragma omp parallel num_threads(3)
                if (omp_get_thread_num() == 2)
                    sleep(1), raise(SIGKILL);
            }
            """)
        for compiler in C_COMPILERS:
            with self.subTest(compiler=compiler):
                self.cc(compiler, "-fopenmp", "app.c")
                self.run_traced("./a.out", status=-9)
                self.assertEqual({row["function"]: row["unfinished"] for row in self.table("report")},
                                 {"main": "1", "omp parallel app.c:5": "3",
                                  "omp barrier app.c:5": "2"})

    def test_tasks_at_a_barrier_are_not_waiting(self):
        self.write("app.c", """\
            #include <unistd.h>
            int main(void) {
            #pragma omp parallel num_threads(2)
            #pragma omp single
                for (int i = 0; i < 4; i++)
            #pragma omp task
                    usleep(1000);
            }
            """)
        for compiler in C_COMPILERS:
            with self.subTest(compiler=compiler):
                self.cc(compiler, "-fopenmp", "app.c")
                self.run_traced("./a.out")
                self.assertEqual(sum(calls for path, calls in self.paths().items() if path.endswith(
                    "omp parallel app.c:3;omp barrier app.c:4;omp task app.c:6")), 4)

    def test_other_modes(self):
        self.cc("-fopenmp", "-O2", ROOT / "examples/openmp.c")
        outputs = {self.run_traced("./a.out", INSTR_MODE=mode, OMP_NUM_THREADS=3)
                   for mode in ("off", "flight", "profile")}
        self.assertEqual(len(outputs), 1)
        self.assertEqual(self.calls(), {"main": 1, "sum_row": 20000, "omp parallel openmp.c:24": 3,
                                        "omp for openmp.c:24": 3, "omp barrier openmp.c:24": 3})

    def test_list(self):
        self.write("app.c", """\
            int n;
            void work(void) {
            #pragma omp parallel for
                for (int i = 0; i < 9; i++) {
            #pragma omp cancel for
                }
            #pragma omp target teams
            #pragma omp parallel
                n++;
            #pragma omp task untied
                n++;
            #pragma omp for reduction(task, +: n)
                for (int i = 0; i < 9; i++) n++;
            #pragma omp single nowait
                n++;
            }
            """)
        for compiler in C_COMPILERS:
            with self.subTest(compiler=compiler):
                fates = self.fates(compiler, "-fopenmp", "--instr-strict", "app.c")
                self.assertEqual({name: re.match(r"\w+", fate)[0] for name, fate in fates.items()}, {
                    "work": "selected", "omp parallel app.c:3": "selected",
                    "omp barrier app.c:3": "cancel", "omp target app.c:7": "offloaded",
                    "omp parallel app.c:8": "offloaded", "omp task app.c:10": "untied",
                    "omp for app.c:12": "selected", "omp barrier app.c:12": "reduction",
                    "omp single app.c:14": "selected"})
                for flags in [], ["-fopenmp-simd"], ["-fopenmp", "--instr-exclude=work"]:
                    self.assertEqual(list(self.fates(compiler, *flags, "app.c")), ["work"])
                    self.assertNotIn(b"__instr_omp", (self.dir / "app.o").read_bytes())

    def test_flags_of_the_build(self):
        self.write("app.c", """\
            int main(void) {
                int i, sum = 0;
            #pragma omp parallel for reduction(+: sum) num_threads(2)
                for (i = 0; i < 4; i++) sum += i;
                return sum - 6;
            }
            """)
        for compiler in C_COMPILERS:
            for flags in (["-std=c89", "-pedantic-errors"], ["-xc++", "-std=c++98"],
                          ["-O2", "-flto", "-fvisibility=hidden"], ["-fsanitize=address,undefined"],
                          ["--coverage", "-g3"], ["-no-pie", "-fno-pie", "-fno-plt"]):
                with self.subTest(compiler=compiler, flags=flags):
                    self.cc(compiler, "-fopenmp", "--instr-strict", *flags, "app.c")
                    self.run_traced("./a.out", ASAN_OPTIONS="detect_leaks=0")
                    self.assertEqual(self.calls()["omp barrier app.c:3"], 2)
                    self.assertRegex(self.notes("arrive")[0]["param"], r"^team 1, member . of 2")
