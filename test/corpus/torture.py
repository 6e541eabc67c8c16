"""gcc.c-torture/execute: small, odd C programs that abort when they are miscompiled."""
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import JOBS

FOLDER = "gcc/testsuite/gcc.c-torture/execute"
OPTIONS = re.compile(r'dg-(?:additional-)?options\s+(?:{\s*)?"([^"]*)"\s*}')

# These assert details of the optimiser, which any added code may change.
EXCUSED = {
    "20000603-1.c": "breaks the aliasing rules, which only inlining hides",
    "990208-1.c": "expects two copies of an inlined label",
    "stkalign.c": "compares the layout of stack frames",
    "return-addr.c": "prints stack addresses",
}


def behaviour(corpus, compiler, test, level):
    """The exit status and output of the program, or why it was not built."""
    flags = shlex.split(" ".join(OPTIONS.findall(test.read_text(errors="replace"))))
    with tempfile.TemporaryDirectory() as work:
        options = {"cwd": work, "env": {**corpus.env, "INSTR_DIR": work}, "capture_output": True,
                   "stdin": subprocess.DEVNULL}
        built = subprocess.run([compiler, "-w", level, *flags, test, "-lm", "-o", "test"],
                               **options)
        if built.returncode:
            return "not built", built.stderr[-300:]
        try:
            done = subprocess.run(["./test"], timeout=120, **options)
        except subprocess.TimeoutExpired:
            return "does not end", b""
        return done.returncode, done.stdout


def difference(corpus, test, level):
    plain, traced = (behaviour(corpus, compiler, test, level) for compiler in ("gcc", corpus.cc))
    return None if plain == traced or plain[0] == traced[
        0] == "not built" else f"{traced}, not {plain}"


def compare(corpus):
    archive = max(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
    source = corpus.once("source", lambda folder: corpus.run(
        folder, "tar", "xf", archive, "--strip-components=1", "--wildcards", f"*/{FOLDER}",
                                                             "*/testsuite/gcc.dg"))
    tests = sorted((source / FOLDER).glob("*.c"))
    for level in ("-O0", "-O2"):
        with ThreadPoolExecutor(JOBS) as pool:
            found = pool.map(lambda test: difference(corpus, test, level), tests)
        different = {test.name: text for test, text in zip(tests, found) if text}
        corpus.verdict(tests and different.keys() <= EXCUSED.keys(),
                       f"{len(tests) - len(different)} of {len(tests)} programs behave the same at {level}")
        for name, text in different.items():
            print(f"     {name}: {EXCUSED.get(name, text)}", flush=True)
