"""The MPI implementations that are installed, and how to build and launch with each."""
import functools
import shutil
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

from support import CC_INSTR, PROGRAMS, clean_environment
from traced import BUILT

Mpi = namedtuple("Mpi", "name cc cxx launcher compiler_variable")

# Tests may run as root, on fewer cores than ranks, and need no network.
MPI_ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
                   "OMPI_MCA_rmaps_base_oversubscribe": 1, "OMPI_MCA_mpi_yield_when_idle": 1,
                   "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
                   "OMPI_MCA_hwloc_base_binding_policy": "none", "OMPI_MCA_pml": "ob1",
                   "UCX_TLS": "self,sm", "UCX_LOG_LEVEL": "error"}

MPIS = [Mpi(name, f"mpicc.{name}", f"mpicxx.{name}", f"mpirun.{name}", variable)
        for name, variable in [("openmpi", "OMPI_CC"), ("mpich", "MPICH_CC")]
        if shutil.which(f"mpicc.{name}") and shutil.which(f"mpirun.{name}")]


@functools.cache
def mpi_program(mpi, name, traced=True):
    output = Path(tempfile.mkdtemp(dir=BUILT)) / name
    subprocess.run([*[CC_INSTR] * traced, mpi.cc, "-O1", "-w", "-pthread", PROGRAMS / f"{name}.c",
                    "-o", output], check=True, env=clean_environment())
    return output


def for_each_mpi(test):
    """Runs a test that takes an Mpi once for each, in a folder of its own."""
    @unittest.skipUnless(MPIS, "no MPI is installed")
    def run(self):
        for mpi in MPIS:
            with self.subTest(mpi.name):
                self.setUp()
                test(self, mpi)
    return run


def launch(case, mpi, *arguments, env=None, **options):
    return case.call(mpi.launcher, *arguments, env={**MPI_ENVIRONMENT, **(env or {})}, **options)
