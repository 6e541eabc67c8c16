"""How processes find their job, under launchers that are played by their variables."""
import time

from traced import TracedCase, program


def slurm(rank, step=0, ranks=3):
    return {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": ranks, "SLURM_NTASKS": 64,
            "SLURM_JOB_ID": 77, "SLURM_STEP_ID": step}


LAUNCHERS = {
    "Slurm": slurm,
    "Slurm with PMI": lambda rank: {**slurm(rank), "PMI_RANK": rank, "PMI_SIZE": 3},
    "mpirun in Slurm": lambda rank: {**slurm(0), "OMPI_COMM_WORLD_RANK": rank,
                                     "OMPI_COMM_WORLD_SIZE": 3, "PMIX_NAMESPACE": "a@1/.."},
    "Flux": lambda rank: {"FLUX_TASK_RANK": rank, "FLUX_JOB_SIZE": 3, "FLUX_JOB_ID": "ƒ2x"},
    "PALS": lambda rank: {"PALS_RANKID": rank, "PALS_APID": "5e-1"},
    "PMI": lambda rank: {"PMI_RANK": rank, "PMI_SIZE": 3},
    "torchrun": lambda rank: {"RANK": rank, "WORLD_SIZE": 3, "TORCHELASTIC_RUN_ID": "none"},
}


class Ranks(TracedCase):
    def rank(self, variables):
        self.call(program("unobtrusive"), "many_calls", 1, env=variables)

    def runs(self):
        return [int(row["nodes"]) for row in self.table("info", "--runs")]

    def problems(self):
        done = self.instr("check", status=1)
        return done.stdout + done.stderr

    def test_each_launcher(self):
        for name, variables in LAUNCHERS.items():
            with self.subTest(name):
                self.setUp()
                self.rank(variables(2))
                self.assertEqual([row["node"] for row in self.nodes()], ["2"])
                self.assertIn("missing ranks 0-1 of its 3", self.problems())
                self.rank(variables(0))
                self.rank(variables(1))
                self.assertEqual(self.runs(), [3])
                self.instr("check")

    def test_the_last_rank_is_missed_too(self):
        self.rank(slurm(0, ranks=2))
        self.assertIn("missing rank 1 of its 2", self.problems())
        self.instr("check", self.node_files()[0])

    def test_steps_of_one_allocation_and_a_key_that_comes_again(self):
        for step in 0, 1, 0:
            for rank in range(3):
                self.rank(slurm(rank, step))
            time.sleep(0.02)
        self.assertEqual(self.runs(), [3, 3, 3])

    def test_what_is_no_rank(self):
        batch_script = {"SLURM_PROCID": 0, "SLURM_NTASKS": 3, "SLURM_JOB_ID": 77}
        for variables in (batch_script, {**batch_script, "SLURM_STEP_ID": 4294967290}, slurm(3),
                          {"RANK": 1, "WORLD_SIZE": 3}, slurm("x")):
            self.rank(variables)
        self.assertEqual([path.name for path in self.node_files()], ["node-0000.trc"] * 5)
        self.assertEqual(list(self.dir.glob("instr-traces/job-*")), [])

    def test_children_and_jobs_of_a_traced_program(self):
        shell = self.build(self.write("shell.c", """
            #include <stdlib.h>
            int main(int argc, char **argv) { return system(argv[1]) != 0; }"""))
        self.call(shell, f"{shell} true; env -i INSTR_RUN=$INSTR_RUN {shell} true", env=slurm(1))
        self.assertEqual([(row["node"], row["parent"]) for row in self.nodes()],
                         [("1", ""), ("4", "1"), ("7", "1")])
        self.node_files()[1].unlink()
        self.assertIn("missing the file of node 4, of rank 1", self.problems())

        self.setUp()
        ranks = [" ".join(f"{name}={value}" for name, value in slurm(rank).items())
                 for rank in range(3)]
        self.call(self.build(self.write("shell.c", (shell.parent / "shell.c").read_text())),
                  "; ".join(f"{rank} {shell} true" for rank in ranks))
        self.assertEqual(self.runs(), [1, 3])
