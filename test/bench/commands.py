"""Every command that reads a trace, and every mode of `report`, beside `uftrace report`."""
import resource
from functools import partial

from formats import uftrace_rate
from measure import DUKTAPE, PROGRAMS, best, calls_in, main, run, seconds, show

TRACE = "instr-traces"


def questions(hot: str) -> list[str]:
    return ["report", "report --percentiles", f"report --histogram {hot}", "report --slowest *",
            f"report --callers {hot} --callees {hot}", "report --by file", "report --by node",
            "report --by thread", "report --across mean", "report --interval 1ms",
            "report --min-duration 1us", f"report --under {hot}", "tree", "replay",
            "replay --no-fold", "replay --format csv", "dump", "dump --format csv",
            "dump --format json", "info", "check", "advise", "merge -o /dev/null",
            f"diff {TRACE}", f"diff --flow {TRACE}"]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(title: str, hot: str, rounds: int) -> None:
    events, theirs = 2 * calls_in(TRACE), uftrace_rate()
    print(f"Reading {title}: {events / 1e6:.0f} million events")
    show("uftrace report", theirs / 1e6, "M events/s")
    for question in questions(hot):
        before = cpu_seconds()
        times = [seconds("instr", *question.split(), TRACE) for _ in range(rounds)]
        cores = (cpu_seconds() - before) / sum(times)
        read = events * (2 if question.startswith("diff") else 1)
        show(f"{question.removesuffix(' ' + TRACE)[:38]} ({cores:.1f} cores)", read / min(times) / 1e6,
             "M events/s", at_least=round(theirs / 1e6, 1))


def record_calls(count: int) -> None:
    run("cc-instr", "-O2", "-pthread", PROGRAMS / "calls.c", "-o", "calls")
    run("./calls", 2, count // 2)


def bench_calls(count: int, rounds: int) -> None:
    record_calls(count)
    compare("one hot call", "step", rounds)


def bench_duktape() -> None:
    """Many functions and paths, and calls that hardly repeat."""
    run("cc-instr", "-O0", f"-I{DUKTAPE}", DUKTAPE / "duktape.c", PROGRAMS / "dukmain.c", "-lm",
        "-o", "duk")
    run("./duk", PROGRAMS / "work.js", 0.05)
    compare("Duktape", "duk_heap_mem_alloc", 1)


def bench_window() -> None:
    record_calls(500_000_000)
    window = ["--since", "-2s", "--until", "+1ms", TRACE]
    print(f"A window of 1 ms out of {2 * calls_in(TRACE) / 1e6:.0f} million events")
    for question in ["report", "report --percentiles", "report --slowest *", "report --by thread",
                     "tree", "replay", "dump", "convert --to perfetto -o /dev/null"]:
        took = best(3, ours=partial(seconds, "instr", *question.split(), *window))["ours"]
        show(question, took * 1e3, "ms", at_most=100)


if __name__ == "__main__":
    main(small=partial(bench_calls, 500_000, 3), duktape=bench_duktape,
         large=partial(bench_calls, 50_000_000, 1), window=bench_window)
