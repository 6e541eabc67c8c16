"""What the parts of the corpus share: a work folder, logged commands and verdicts."""
import os
import shutil
import subprocess
import sys

JOBS = int(os.environ.get("CORPUS_JOBS", os.cpu_count()))


class Corpus:
    def __init__(self, build, name):
        self.name = name
        self.dir = build / "corpus" / name
        self.dir.mkdir(parents=True, exist_ok=True)
        self.cc, self.cxx, self.instr = (build / "bin" / n
                                         for n in ("cc-instr", "c++-instr", "instr"))
        self.list = self.dir / "functions.tsv"
        self.traces = self.dir / "traces"
        self.failures = 0
        self.list.unlink(missing_ok=True)
        shutil.rmtree(self.traces, ignore_errors=True)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("INSTR_", "MAKE"))}
        # Strict, so that a file which falls back to its plain object stops the build.
        self.env.update(INSTR_CC="gcc", INSTR_CXX="g++", INSTR_DIR=str(self.traces),
                        INSTR_FLAGS=f"--instr-strict '--instr-list={self.list}'")

    def run(self, folder, *argv, check=True):
        """Runs a command, keeps its output in the folder's log, and returns the output."""
        done = subprocess.run([str(a) for a in argv], cwd=folder, env=self.env, text=True,
                              errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        with open(folder / "corpus.log", "a") as log:
            log.write(done.stdout)
        if check and done.returncode:
            sys.exit(f"{self.name}: {argv[0]} failed; see {folder}/corpus.log")
        return done.stdout

    def fresh(self, name):
        folder = self.dir / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def once(self, name, fill):
        """A folder that `fill` has filled, now or in an earlier run."""
        stamp = self.dir / f"{name}.done"
        if not stamp.exists():
            fill(self.fresh(name))
            stamp.touch()
        return self.dir / name

    def verdict(self, holds, text):
        print(f"{'ok  ' if holds else 'FAIL'} {self.name}: {text}", flush=True)
        self.failures += not holds
