"""`instr-mpi`: ranks that share a trace out print what `instr` prints alone."""
from made_job import ring
from mpis import for_each_mpi, launch
from support import BUILD, Case

INSTR_MPI = BUILD / "bin/instr-mpi"


class Team(Case):
    @for_each_mpi
    def test_three_ranks_print_what_instr_prints(self, mpi):
        for rank in ring(4, laps=5):
            rank.call(f"only_in_{rank.number}", 6_000_000, 6_001_000 + 700 * rank.number)
            rank.write(self.dir / "run")
        for command, shows in [("report --percentiles", "only_in_3"), ("report --by node", "only_in_3"),
                               ("tree", "only_in_3"), ("messages", "40"), ("waits", "MPI_Recv")]:
            with self.subTest(command):
                alone = self.instr(*command.split(), "run")
                team = launch(self, mpi, "-n", 3, INSTR_MPI, *command.split(), "run")
                self.assertIn(shows, alone.stdout)
                self.assertEqual(team.stdout, alone.stdout)

    @for_each_mpi
    def test_a_missing_trace_is_one_error(self, mpi):
        alone = self.instr("report", "absent", status=1)
        team = launch(self, mpi, "-n", 3, INSTR_MPI, "report", "absent", status=1)
        self.assertIn("absent", alone.stderr)
        self.assertEqual([line for line in team.stderr.splitlines() if line.startswith("instr")],
                         alone.stderr.splitlines())
        self.assertEqual(team.stdout, "")
