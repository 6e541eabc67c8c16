"""For tests of the runtime: programs from programs/, built once, plain and traced."""
import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support import CC_INSTR, PROGRAMS, Case, clean_environment

BUILT = Path(tempfile.mkdtemp(prefix="instr-programs-")).resolve()
# With a triple here, programs are cross-compiled and run under qemu-user.
TARGET = os.environ.get("INSTR_TEST_TARGET")
PLAIN_CC = f"{TARGET}-gcc" if TARGET else "cc"
native_only = unittest.skipIf(TARGET, "the emulator differs from the kernel here, or is too slow")
BUILT.chmod(0o755)
atexit.register(shutil.rmtree, BUILT, ignore_errors=True)


@functools.cache
def program(name, *flags, compiler=CC_INSTR):
    folder = Path(tempfile.mkdtemp(dir=BUILT))
    folder.chmod(0o755)
    subprocess.run([compiler, "-O2", "-pthread", "-D_GNU_SOURCE", PROGRAMS / f"{name}.c", *flags,
                    "-o", folder / name], check=True, capture_output=True, env=clean_environment(INSTR_CC=PLAIN_CC))
    if TARGET and "-shared" not in flags:
        emulated = (folder / name).rename(folder / f"{name}.elf")
        (folder / name).write_text(f'#!/bin/sh\nexec qemu-{TARGET.split("-")[0]} -L /usr/{TARGET} '
                                   f'-0 "$0" {emulated} "$@"\n')
        (folder / name).chmod(0o755)
    return folder / name


def plain(name, *flags):
    return program(name, *flags, compiler=PLAIN_CC)


class TracedCase(Case):
    def both(self, name, *args, flags=(), whole=True, **options):
        """Runs the plain and the traced build, which must agree, and returns the traced result."""
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        expected = self.call(plain(name, *flags), *args, status=None, **options)
        done = self.call(program(name, *flags), *args, status=expected.returncode, **options)
        self.assertEqual(done.stdout, expected.stdout)
        if whole:
            self.assertEqual(done.stderr, expected.stderr)
            self.instr("check")
        return done

    def start(self, *argv, env=None):
        """Starts a program, and waits for its first line."""
        process = subprocess.Popen([str(a) for a in argv], cwd=self.dir, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   env=clean_environment(**(env or {})))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.assertTrue(process.stdout.readline())
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def threads(self, *args):
        return self.table("info", *args)

    def nodes(self, *args):
        """One row of `instr info` for each node."""
        return list({row["node"]: row for row in reversed(self.threads(*args))}.values())[::-1]

    def node_files(self):
        return sorted(self.dir.glob("instr-traces/*/node-*.trc"))

    def assertCalls(self, expected, got):
        self.assertEqual({name: got.get(name, 0) for name in expected}, expected)
