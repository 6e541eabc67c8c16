"""Every export, and reading TAU's traces, beside `uftrace report`."""
from functools import partial
from pathlib import Path

from measure import (DUKTAPE, PROGRAMS, UFTRACE_RECORD, best, calls_in, main, remove, run, seconds,
                     show, size)

FORMATS = ["perfetto", "chrome", "otf2", "tau", "tau-profile", "pprof", "speedscope", "folded",
           "callgrind", "flame"]


def uftrace_rate() -> float:
    run("cc", "-O2", "-pthread", PROGRAMS / "calls.c", "-pg", "-o", "calls-uftrace")
    run(*UFTRACE_RECORD, "u", "./calls-uftrace", 1, 2_000_000)
    events = sum(f.stat().st_size for f in Path("u").glob("[0-9]*.dat")) // 16
    return events / best(3, report=lambda: seconds("uftrace", "report", "-d", "u"))["report"]


def compare(title: str, rounds: int) -> None:
    events, theirs = 2 * calls_in("instr-traces"), uftrace_rate()
    print(f"Converting {title}: {events / 1e6:.0f} million events")
    show("uftrace report", theirs / 1e6, "M events/s")

    def time(what: str, *args: object, fresh: str | None = None) -> None:
        took = best(rounds, ours=partial(seconds, "instr", *args, fresh=fresh))["ours"]
        written = f" ({size(fresh) / events:.1f} bytes an event)" if fresh else ""
        show(what + written, events / took / 1e6, "M events/s", at_least=round(theirs / 1e6, 1))

    for to in FORMATS:
        time(to, "convert", "--to", to, "-o", "out", fresh="out")
        if to == "tau":
            time("report of that TAU trace", "report", "out")
        remove("out")
    time("perfetto, 1,000,000 kept", "convert", "--to", "perfetto", "--max-events", 1_000_000,
         "-o", "out", fresh="out")


def bench_calls(count: int, rounds: int) -> None:
    run("cc-instr", "-O2", "-pthread", PROGRAMS / "calls.c", "-o", "calls")
    run("./calls", 2, count // 2)
    compare("one hot call", rounds)


def bench_duktape() -> None:
    """Many call paths, which is the hard case for the formats that hold sums."""
    run("cc-instr", "-O0", f"-I{DUKTAPE}", DUKTAPE / "duktape.c", PROGRAMS / "dukmain.c", "-lm",
        "-o", "duk")
    run("./duk", PROGRAMS / "work.js", 0.05)
    compare("Duktape", 2)


if __name__ == "__main__":
    main(small=partial(bench_calls, 500_000, 3), duktape=bench_duktape,
         large=partial(bench_calls, 50_000_000, 1))
