"""libgomp's test suite: OpenMP programs that abort when a construct has the wrong effect."""
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import JOBS
from torture import OPTIONS

FOLDERS = ("libgomp.c", "libgomp.c++", "libgomp.c-c++-common")
COMPILERS = {"gcc": "g++", "clang": "clang++"}


def failure(corpus, command, test):
    """Why the program does not build and pass, or None."""
    flags = shlex.split(" ".join(OPTIONS.findall(test.read_text(errors="replace"))))
    with tempfile.TemporaryDirectory() as work:
        env = {**corpus.env, "INSTR_DIR": work, "OMP_WAIT_POLICY": "passive",
               "OMP_CANCELLATION": "true", "OMP_NUM_THREADS": "5"}
        for argv in ([*command, "-w", "-O1", "-fopenmp", *flags, test, "-lm"], ["./a.out"]):
            try:
                done = subprocess.run(argv, cwd=work, env=env, capture_output=True, timeout=30)
            except subprocess.TimeoutExpired:
                return f"{argv[0]} does not end"
            if done.returncode:
                return f"{argv[0]} exits {done.returncode}: {done.stderr[-300:]}"
    return None


def compare_with(corpus, tests, family):
    def regression(test):
        plain, wrapper = (family, corpus.cc) if test.suffix == ".c" else (COMPILERS[family],
                                                                          corpus.cxx)
        traced = failure(corpus, [wrapper, plain], test)
        return traced if traced and not failure(corpus, [plain], test) else None
    with ThreadPoolExecutor(JOBS) as pool:
        broken = {test: why for test, why in zip(tests, pool.map(regression, tests)) if why}
    corpus.verdict(tests and not broken,
                   f"{len(broken)} of {len(tests)} programs pass under {family} only untraced")
    for test, why in broken.items():
        print(f"     {test.parent.name}/{test.name}: {why}", flush=True)


def compare(corpus):
    archive = max(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
    unpack = ["tar", "xf", archive, "--strip-components=3", "--wildcards", "*/libgomp/testsuite/*"]
    source = corpus.once("source", lambda folder: corpus.run(folder, *unpack))
    tests = sorted(test for folder in FOLDERS for test in (source / folder).rglob("*.[cC]"))
    for family in COMPILERS:
        compare_with(corpus, tests, family)
