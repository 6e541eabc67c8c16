"""What tracing adds to an OpenMP region, a barrier and a shared loop, under each compiler."""
from functools import partial
from pathlib import Path

from measure import PROGRAMS, best, main, run, seconds, show

COUNT = 100_000
CONSTRUCTS = {"region": "an empty parallel region", "barrier": "a barrier",
              "for": "a short for, and its barrier"}


def ns_each(program: str, what: str) -> float:
    seconds(program, what, COUNT, fresh="instr-traces", stdout_to="took", OMP_NUM_THREADS=2,
            OMP_WAIT_POLICY="active")
    return float(Path("took").read_text()) / COUNT * 1e9


def bench_openmp() -> None:
    for compiler in "gcc", "clang":
        flags = ["-O2", "-fopenmp", PROGRAMS / "openmp.c", "-o"]
        run(compiler, *flags, "plain")
        run("cc-instr", compiler, *flags, "traced")
        print(f"OpenMP with {compiler}, 2 spinning threads, written to disk")
        for what, label in CONSTRUCTS.items():
            took = best(5, plain=partial(ns_each, "./plain", what),
                        traced=partial(ns_each, "./traced", what))
            show(f"{label}, untraced", took["plain"], "ns")
            show(f"{label}, added", took["traced"] - took["plain"], "ns")


if __name__ == "__main__":
    main(openmp=bench_openmp)
