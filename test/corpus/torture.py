"""gcc.c-torture/execute: small, odd C programs that abort when they are miscompiled."""
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import JOBS

FOLDER = "gcc/testsuite/gcc.c-torture/execute"
NOT_BUILT = "not built"
OPTIONS = re.compile(r'dg-(?:additional-)?options\s+(?:{\s*)?"([^"]*)"\s*}')

# These assert details of the optimiser, which any added code may change.
EXCUSED = {
    "20000603-1.c": "breaks the aliasing rules, which only inlining hides",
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
            return NOT_BUILT, built.stderr[-300:]
        try:
            done = subprocess.run(["./test"], timeout=120, **options)
        except subprocess.TimeoutExpired:
            return "does not end", b""
        return done.returncode, done.stdout


def compare_at(corpus, tests, level):
    def both(test):
        return [behaviour(corpus, compiler, test, level) for compiler in ("gcc", corpus.cc)]
    with ThreadPoolExecutor(JOBS) as pool:
        results = {t.name: r for t, r in zip(tests, pool.map(both, tests)) if r[0][0] != NOT_BUILT}
    different = {name: pair for name, pair in results.items() if pair[0] != pair[1]}
    corpus.verdict(results and different.keys() <= EXCUSED.keys(),
                   f"{len(results) - len(different)} of the {len(results)} programs that gcc "
                   f"builds behave the same at {level}")
    for name, (plain, traced) in different.items():
        print(f"     {name}:", EXCUSED.get(name, f"{traced}, not {plain}"), flush=True)


def compare(corpus):
    archive = max(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
    unpack = ["tar", "xf", archive, "--strip-components=1", "--wildcards",
              f"*/{FOLDER}", "*/testsuite/gcc.dg"]
    source = corpus.once("source", lambda folder: corpus.run(folder, *unpack))
    for level in "-O0", "-O2":
        compare_at(corpus, sorted((source / FOLDER).glob("*.c")), level)
