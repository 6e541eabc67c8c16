"""What an argument and a timed loop add to a traced call."""
from functools import partial

from measure import PROGRAMS, best, main, run, seconds, show, size

OPTIONS = {"call": [], "integer": ["--instr-args=step:x"], "string": ["--instr-args=step:word"],
           "loop": ["--instr-loops=step"]}


def bench_arguments() -> None:
    counts = {name: 1_000_000 if name == "string" else 10_000_000 for name in OPTIONS}
    for name, options in OPTIONS.items():
        run("cc-instr", "-O2", PROGRAMS / "arguments.c", *options, "-o", name)
    took = best(5, **{name: partial(seconds, f"./{name}", counts[name], fresh=f"{name}-traces",
                                    INSTR_DIR=f"{name}-traces") for name in OPTIONS})
    each = {name: took[name] / counts[name] * 1e9 for name in OPTIONS}
    print("Arguments and loops")
    show("a traced call", each["call"], "ns")
    show("with one integer argument", each["integer"], "ns")
    show("with one integer argument / without", each["integer"] / each["call"], "x", at_most=1.5)
    show("size with one integer argument", size("integer-traces") / counts["integer"], "bytes/call")
    show("with a string of 16 bytes", each["string"], "ns")
    show("added by one run of a timed loop", each["loop"] - each["call"], "ns")


if __name__ == "__main__":
    main(arguments=bench_arguments)
