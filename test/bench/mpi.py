"""What Instr adds to an MPI call, under each MPI that is installed."""
import os
import shutil
import subprocess
from functools import partial

from measure import PROGRAMS, best, main, remove, run, show

# One rank talks to itself. The program's arguments, and what they do.
USES = [(["blocking"], "MPI_Send, MPI_Recv"),
        (["non-blocking"], "MPI_Irecv, MPI_Isend, MPI_Waitall"),
        (["wildcard"], "the same from MPI_ANY_SOURCE"),
        (["exchange"], "MPI_Sendrecv"),
        (["collective"], "MPI_Allreduce"),
        (["poll"], "MPI_Iprobe"),
        (["non-blocking", "duplicate"], "the three in another communicator"),
        (["non-blocking", "multiple"], "the three under MPI_THREAD_MULTIPLE")]
SETTINGS = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "UCX_TLS": "self,sm"}


def ns_each(*argv: str) -> float:
    remove("instr-traces")
    return float(run(*argv, stdout=subprocess.PIPE, env={**os.environ, **SETTINGS}).stdout)


def bench_with(name: str) -> None:
    if not shutil.which(f"mpicc.{name}"):
        return
    run(f"mpicc.{name}", "-O2", PROGRAMS / "mpi.c", "-o", "plain")
    run("cc-instr", f"mpicc.{name}", "-O2", PROGRAMS / "mpi.c", "-o", "traced")
    print(f"Added to a call of {name}, written to disk")
    for arguments, label in USES:
        if name == "mpich" and arguments == ["blocking"]:
            continue  # its send to itself waits for the receive
        took = best(3, plain=partial(ns_each, "./plain", *arguments),
                    traced=partial(ns_each, "./traced", *arguments))
        show(label, took["traced"] - took["plain"], "ns", at_most=100)


if __name__ == "__main__":
    main(openmpi=partial(bench_with, "openmpi"), mpich=partial(bench_with, "mpich"))
