"""Instr beside uftrace and the clock's floor."""
from pathlib import Path

from measure import (DUKTAPE, PROGRAMS, UFTRACE_RECORD, best, calls_in, main, remove, run, seconds,
                     show, size)


def build_calls() -> None:
    source = ["-O2", "-pthread", PROGRAMS / "calls.c"]
    run("cc", *source, "-DFLOOR", "-o", "calls-floor")
    run("cc", *source, "-pg", "-o", "calls-uftrace")
    run("cc-instr", *source, "-o", "calls-instr")


def bench_calls() -> None:
    count = 20_000_000
    build_calls()
    for threads in (1, 2):
        args = (threads, count)
        took = best(7, floor=lambda: seconds("./calls-floor", *args),
                    instr=lambda: seconds("./calls-instr", *args, fresh="instr-traces"),
                    uftrace=lambda: seconds(*UFTRACE_RECORD, "u", "./calls-uftrace", *args,
                                            fresh="u"))
        assert calls_in("instr-traces") == threads * (count + 1) + 1
        print(f"A traced call, written to disk, with {threads} thread{'s' * (threads > 1)}")
        for name, label in [("floor", "two clock reads"), ("instr", "Instr"), ("uftrace",) * 2]:
            show(label, took[name] / count * 1e9, "ns")
        show("Instr / two clock reads", took["instr"] / took["floor"], "x", at_most=1.3)
        show("uftrace / Instr", took["uftrace"] / took["instr"], "x", at_least=2.5)
        show("size", size("instr-traces") / (threads * count), "bytes/call", at_most=6)


def bench_start() -> None:
    run("cc", "-O2", PROGRAMS / "empty.c", "-o", "empty-plain")
    run("cc-instr", "-O2", PROGRAMS / "empty.c", "-o", "empty-instr")
    rounds = [(seconds("./empty-plain"), seconds("./empty-instr")) for _ in range(301)]
    plain, traced = (sorted(times)[len(rounds) // 2] for times in zip(*rounds))
    print("An empty program (median)")
    show("plain", plain * 1e3, "ms")
    show("added by Instr", (traced - plain) * 1e3, "ms", at_most=1.5)


def compare_offline(title: str, program: str, *args: object) -> None:
    remove("instr-traces", "u")
    run(f"./{program}-instr", *args)
    run(*UFTRACE_RECORD, "u", f"./{program}-uftrace", *args)
    ours = 2 * calls_in("instr-traces")
    theirs = sum(f.stat().st_size for f in Path("u").glob("[0-9]*.dat")) // 16

    def convert(to: str) -> float:
        return seconds("instr", "convert", "--to", to, "-o", "out", fresh="out")

    took = best(3, report=lambda: seconds("instr", "report"),
                tree=lambda: seconds("instr", "tree", "--top", 100),
                check=lambda: seconds("instr", "check"),
                merge=lambda: seconds("instr", "merge", "-o", "merged", fresh="merged"),
                merged_report=lambda: seconds("instr", "report", "merged"),
                dump=lambda: seconds("instr", "dump", "--format", "csv", fresh="out",
                                     stdout_to="out"),
                chrome=lambda: convert("chrome"), perfetto=lambda: convert("perfetto"),
                uftrace_report=lambda: seconds("uftrace", "report", "-d", "u"),
                uftrace_chrome=lambda: seconds("uftrace", "dump", "--chrome", "-d", "u",
                                               fresh="out", stdout_to="out"))
    rate = {name: (theirs if "uftrace" in name else ours) / took[name] / 1e6 for name in took}
    print(f"Reading {title}: {ours / 1e6:.0f} million events ({theirs / 1e6:.0f} for uftrace)")
    for name in rate:
        show(name.replace("_", " "), rate[name], "M events/s")
    show("report / uftrace report", rate["report"] / rate["uftrace_report"], "x", at_least=20)
    show("Chrome JSON / uftrace's", rate["chrome"] / rate["uftrace_chrome"], "x", at_least=5)
    show("merge / uftrace report", rate["merge"] / rate["uftrace_report"], "x", at_least=5)
    show("merged size", 2 * size("merged") / ours, "bytes/call")
    remove("out", "merged", "u")


def bench_duktape() -> None:
    source = ["-O2", f"-I{DUKTAPE}", DUKTAPE / "duktape.c", PROGRAMS / "dukmain.c", "-lm"]
    run("cc", *source, "-o", "duk-plain")
    run("cc-instr", *source, "-o", "duk-instr")
    # -pg would see only the calls that the optimiser leaves.
    run("cc", *source, "-finstrument-functions", "-o", "duk-uftrace")
    args = (PROGRAMS / "work.js", 0.05)
    took = best(3, plain=lambda: seconds("./duk-plain", *args),
                instr=lambda: seconds("./duk-instr", *args, fresh="instr-traces"),
                uftrace=lambda: seconds(*UFTRACE_RECORD, "u", "./duk-uftrace", *args, fresh="u"))
    calls = calls_in("instr-traces")
    print(f"Duktape, {calls / 1e6:.0f} million calls")
    show("slowdown with Instr", took["instr"] / took["plain"], "x")
    show("slowdown with uftrace", took["uftrace"] / took["plain"], "x")
    show("added by Instr", (took["instr"] - took["plain"]) / calls * 1e9, "ns/call")
    show("size", size("instr-traces") / calls, "bytes/call", at_most=6)
    compare_offline("Duktape", "duk", *args)


def bench_offline() -> None:
    build_calls()
    compare_offline("one hot call", "calls", 1, 10_000_000)


def bench_memory() -> None:
    build_calls()
    remove("instr-traces")
    run("./calls-instr", 2, 125_000_000)
    print("Peak memory on 500 million events")
    commands = ["report", "tree", "info", "check", "dump --format csv", "dump --last 100",
                "convert --to chrome -o /dev/null", "convert --to perfetto -o /dev/null",
                "merge -o merged", "report merged"]
    for command in commands:
        kilobytes = run("/usr/bin/time", "-f", "%M", "instr", *command.split()).stderr.split()[-1]
        show(command, int(kilobytes) / 1000, "MB", at_most=100)


if __name__ == "__main__":
    main(calls=bench_calls, start=bench_start, offline=bench_offline, duktape=bench_duktape,
         memory=bench_memory)
