"""`messages` and `waits` beside `report`, `instr-mpi`, and jobs of up to 10,000 nodes."""
import resource
import sys
from pathlib import Path

from measure import PROGRAMS, best, main, run, seconds, show

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from made_job import ring
from mpis import MPI_ENVIRONMENT, MPIS

EVENTS_PER_LAP = 14


def commands() -> None:
    size, laps = 8, 5000
    for rank in ring(size, laps):
        rank.write(Path("run"))
    for command in ["report", "messages", "waits", "waits --critical-path"]:
        took = best(3, run=lambda: seconds("instr", *command.split(), "run"))["run"]
        show(f"{command}, of nothing but messages", took * 1e9 / (size * laps * EVENTS_PER_LAP), "ns/event")


def team() -> None:
    """The launcher's start counts. Each process has one core, and so one thread."""
    run("cc-instr", MPIS[0].cc, "-O2", PROGRAMS / "ring.c", "-o", "ring")
    seconds(MPIS[0].launcher, "-n", 2, "./ring", 40_000, 10_000, **MPI_ENVIRONMENT)

    def on_core(core: int, *argv: str) -> list[object]:
        return ["taskset", "-c", core, *argv]

    for mpi in MPIS:
        for command in ["report", "tree", "messages", "waits"]:
            ranks = ["-n", 1, *on_core(0, "instr-mpi", command), ":", "-n", 1, *on_core(1, "instr-mpi", command)]
            took = best(2, alone=lambda: seconds(*on_core(0, "instr", command)),
                        team=lambda: seconds(mpi.launcher, *ranks, **MPI_ENVIRONMENT))
            show(f"{command}, 2 ranks of {mpi.name} beside {took['alone']:.1f} s alone",
                 took["alone"] / took["team"], "x", at_least=1.7)


def nodes() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    for size in 1000, 10000:
        for rank in ring(size, 3, host=lambda number: f"host{number // 10}",
                         clock=lambda number: lambda time: time + number // 10 % 7 * 10 ** 9):
            rank.write(Path(str(size)))
    for command in ["merge -o all.trc", "report", "messages", "waits"]:
        took = best(2, few=lambda: seconds("instr", *command.split(), "1000"),
                    many=lambda: seconds("instr", *command.split(), "10000"))
        show(f"{command.split()[0]}, 10,000 nodes on 1,000 hosts", took["many"], "s")
        show("  beside 1,000 nodes", took["many"] / took["few"], "x", at_most=15)


main(commands=commands, team=team, nodes=nodes)
