"""GoogleTest and GoogleMock: CMake, Ninja, templates and functions that macros make."""
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import debug_info
from corpus import JOBS

SOURCE = Path("/usr/src/googletest")


def build(corpus, folder, cc, cxx):
    corpus.run(folder, "cmake", "-GNinja", SOURCE, f"-DCMAKE_C_COMPILER={cc}",
               f"-DCMAKE_CXX_COMPILER={cxx}",
               "-DCMAKE_BUILD_TYPE=Debug", "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON")
    corpus.run(folder, "ninja", f"-j{JOBS}")


def results(corpus, folder):
    output = corpus.run(folder, "ctest", f"-j{JOBS}", check=False)
    return dict(re.findall(r"Test +#\d+: (\S+) \.*\** *(\w+)", output))


def compare_functions(corpus, plain):
    """Most units reach the library's headers through -isystem. -MM lists the other files."""
    own_files = {}
    for entry in json.loads(corpus.run(plain, "ninja", "-t", "compdb")):
        if entry["output"].endswith(".o"):
            flags = shlex.split(entry["command"].partition(" -MD ")[0])
            rule = corpus.run(plain, *flags, "-w", "-MM", entry["file"])
            own_files[plain / entry["output"]] = set(map(os.path.normpath, rule.split()))
    debug_info.compare(corpus, own_files, lambda unit, file: file in own_files[unit])


def compare(corpus):
    plain = corpus.once("plain", lambda folder: build(corpus, folder, "gcc", "g++"))
    traced = corpus.fresh("traced")
    build(corpus, traced, corpus.cc, corpus.cxx)
    corpus.verdict(not corpus.traces.exists(), "configuring and building leave no trace")
    corpus.verdict("no work to do" in corpus.run(traced, "ninja"), "a second ninja does nothing")

    expected, found = results(corpus, plain), results(corpus, traced)
    passed = [list(r.values()).count("Passed") for r in (expected, found)]
    corpus.verdict(passed[0] > 0 and found == expected,
                   f"of {len(expected)} tests, {passed[0]} pass plain and {passed[1]} instrumented")
    for name in (n for n in expected if expected[n] != found.get(n)):
        print(f"     differs: {name}")
    shutil.rmtree(corpus.traces)
    compare_functions(corpus, plain)
