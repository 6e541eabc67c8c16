"""Times the wrapper beside the plain compiler, taking turns, and prints the ratios.

usage: compile_time.py BUILD_FOLDER [FILE...]     FILE is small.c, duktape.c or gtest-all.cc

Needs Debian's duktape-dev and googletest, and a machine with two idle cores.
"""
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GTEST = Path("/usr/src/googletest/googletest")
LIMITS = {"-O0": 1.5, "-O2": 1.8}
ADDED_MS_LIMIT = 3

# name: source, flags, rounds, and whether the limits apply
SUBJECTS = {
    "small.c": (ROOT / "test/bench/programs/dukmain.c", ["-I/usr/share/duktape"], 9, False),
    "duktape.c": (Path("/usr/share/duktape/duktape.c"), [], 3, True),
    "gtest-all.cc": (GTEST / "src/gtest-all.cc", [f"-I{GTEST}", f"-I{GTEST}/include"], 3, True),
}


def measure(argv, folder):
    """Wall and CPU seconds of a command and its children."""
    def cpu():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    env = {k: v for k, v in os.environ.items() if not k.startswith("INSTR_")}
    start = time.perf_counter(), cpu()
    subprocess.run([str(a) for a in argv], cwd=folder, env=env, check=True,
                   stdout=subprocess.DEVNULL)
    return time.perf_counter() - start[0], cpu() - start[1]


def take_turns(commands, rounds, folder, summary=min):
    """(wall, CPU) for each command."""
    runs = [[measure(argv, folder) for argv in commands] for _ in range(rounds)]
    return [tuple(map(summary, zip(*results))) for results in zip(*runs)]


def judge(holds):
    return "ok" if holds else "MISSED"


def time_compiles(wrapper, name, folder):
    source, flags, rounds, is_judged = SUBJECTS[name]
    for level, limit in LIMITS.items():
        plain = ["gcc" if source.suffix == ".c" else "g++", level, *flags, "-c", source, "-o",
                 "out.o"]
        traced = [wrapper, "--instr-strict", *plain]
        base, usual, quiet = take_turns([plain, traced, [*traced, "--instr-no-warnings"]], rounds,
                                        folder)
        wall, cpu = usual[0] / base[0], quiet[1] / base[1]
        verdict = f"at most {limit}x: {judge(max(wall, cpu) <= limit)}" if is_judged else ""
        print(f"{name:13}{level:5}{base[0] * 1000:7.0f} ms{wall:8.2f}x{usual[1] / base[1]:8.2f}x"
              f"{cpu:19.2f}x   {verdict}", flush=True)


def time_commands(wrapper, folder):
    (Path(folder) / "empty.c").write_text("int main(void) { return 0; }\n")
    measure(["gcc", "-c", "empty.c"], folder)
    for name, plain in ("link", ["gcc", "empty.o"]), ("pass-through", ["gcc", "-E", "empty.c"]):
        base, wrapped = take_turns([plain, [wrapper, *plain]], 101, folder, statistics.median)
        added = (wrapped[0] - base[0]) * 1000
        print(f"{name:18}{base[0] * 1000:7.1f} ms, and the wrapper adds {added:.1f} ms   "
              f"under {ADDED_MS_LIMIT} ms: {judge(added < ADDED_MS_LIMIT)}")


def main(arguments):
    if not arguments or not set(arguments[1:]) <= set(SUBJECTS):
        sys.exit(__doc__)
    wrapper = Path(arguments[0]).resolve() / "bin/cc-instr"
    names = arguments[1:] or list(SUBJECTS)
    for name in names:
        if not SUBJECTS[name][0].exists():
            sys.exit(f"{SUBJECTS[name][0]} is missing: sudo apt-get install duktape-dev googletest")
    print(f"{'compile time':18}{'plain':>10}{'wall':>9}{'CPU':>9}{'CPU, no warnings':>20}")
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            time_compiles(wrapper, name, folder)
        time_commands(wrapper, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
