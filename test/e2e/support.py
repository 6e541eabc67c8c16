"""What the end-to-end tests share: a scratch folder, the built programs, and their tables."""
import csv
import io
import os
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("INSTR_TEST_BUILD", ROOT / "build"))
CC_INSTR = BUILD / "bin/cc-instr"
CXX_INSTR = BUILD / "bin/c++-instr"
INSTR = BUILD / "bin/instr"
PROGRAMS = Path(__file__).resolve().parent / "programs"


def clean_environment(**settings):
    """Our environment without the settings of Instr and of the make that runs the tests."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("INSTR_", "MAKE", "MFLAGS"))}
    return {**kept, **{k: str(v) for k, v in settings.items()}}


class Case(unittest.TestCase):
    """Each test works in a folder of its own, self.dir."""

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="instr-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.dir, ignore_errors=True)

    def write(self, name, text):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def call(self, *argv, status=0, env=None, timeout=120, **options):
        """Runs a command and asserts its exit status, unless that is None."""
        options = {"cwd": self.dir, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run([str(a) for a in argv], env=clean_environment(**(env or {})),
                              text=True, errors="surrogateescape", timeout=timeout, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{argv}\n{done.stdout}\n{done.stderr}")
        return done

    @staticmethod
    def wrapper_for(source):
        return CC_INSTR if str(source).endswith(".c") else CXX_INSTR

    def build(self, source, *flags, output="app", env=None):
        self.call(self.wrapper_for(source), source, *flags, "-o", output, env=env)
        return self.dir / output

    def instr(self, *args, **options):
        return self.call(INSTR, *args, **options)

    def table(self, command, *args):
        out = self.instr(command, "--format", "csv", *args).stdout
        return list(csv.DictReader(io.StringIO(out)))

    def calls(self, *args):
        """Calls by function name, from `instr report`."""
        return self._sum_calls(self.table("report", *args), "function")

    def paths(self, *args):
        """Calls by call path, from `instr tree`."""
        return self._sum_calls(self.table("tree", *args), "path")

    @staticmethod
    def _sum_calls(rows, key):
        sums = {}
        for row in rows:
            sums[row[key]] = sums.get(row[key], 0) + int(row["calls"])
        return sums
