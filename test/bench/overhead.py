"""What each way of lowering the overhead leaves of it, against the plain build."""
import csv
import io
import subprocess
from pathlib import Path

from measure import DUKTAPE, PROGRAMS, best, calls_in, main, remove, run, seconds, show, size
from tracing import build_calls


def advice(path: str, budget: str) -> dict[str, float]:
    table = run("instr", "advise", "--budget", budget, "-o", path, "--format", "csv", "whole",
                stdout=subprocess.PIPE).stdout.decode()
    return {row["way"]: int(row["slowdown_permille"]) / 1000
            for row in csv.DictReader(io.StringIO(table))}


def compare(title: str, compiler: str, source: list[object], args: list[object],
            budget_limit: float, off_limit: float) -> None:
    def traced(program: str = "./traced", **settings: object) -> float:
        return seconds(program, *args, fresh="instr-traces", **settings)

    run(compiler, "-O2", *source, "-o", "plain")
    run(f"{compiler}-instr", "-O2", *source, "-o", "traced")
    seconds("./traced", *args, INSTR_DIR="whole")
    predicted = advice("lean", "5%")
    run(f"{compiler}-instr", "-O2", *source, "--instr-select=lean", "-o", "lean-build")
    traced(INSTR_BUDGET="5%")
    calls = calls_in("whole")
    assert abs(calls_in("instr-traces") / calls - 1) < 0.02  # Duktape sorts with random pivots

    took = best(9, plain=lambda: seconds("./plain", *args), off=lambda: traced(INSTR_MODE="off"),
                budget=lambda: traced(INSTR_BUDGET="5%"), rebuilt=lambda: traced("./lean-build"),
                filtered=lambda: traced(INSTR_FILTER="lean"))
    took |= best(2, all=traced, profile=lambda: traced(INSTR_MODE="profile"),
                 flight=lambda: traced(INSTR_MODE="flight", INSTR_MAX_SIZE="64M"),
                 brief=lambda: traced(INSTR_MIN_DURATION="10us"),
                 paused=lambda: traced(INSTR_START="paused"),
                 tick=lambda: seconds("instr", "run", "--clock", "tick", "--", "./traced", *args,
                                      fresh="instr-traces"))
    slowdown = {name: took[name] / took["plain"] for name in took}
    print(f"{title}: {calls / 1e6:.0f} million calls, one in {took['plain'] / calls * 1e9:.1f} ns")
    show("a budget of 5%, with exact counts", slowdown["budget"], "x", at_most=budget_limit)
    show("switched off", slowdown["off"], "x", at_most=off_limit)
    show("rebuilt with the advised selection", slowdown["rebuilt"], "x", at_most=1.05)
    for name, label in [("filtered", "that selection as INSTR_FILTER"), ("all", "every call"),
                        ("profile", "profile mode"), ("flight", "flight mode"),
                        ("brief", "a minimum duration of 10 us"), ("paused", "paused"),
                        ("tick", "the tick clock")]:
        show(label, slowdown[name], "x")
    for way in ("rebuilt", "filtered", "all"):
        show(f"error of the predicted slowdown: {way} ({predicted[way]:.2f}x)",
             100 * abs(predicted[way] / slowdown[way] - 1), "%", at_most=20)
    remove("whole")


def bench_duktape() -> None:
    compare("Duktape", "cc", [f"-I{DUKTAPE}", DUKTAPE / "duktape.c", PROGRAMS / "dukmain.c", "-lm"],
            [PROGRAMS / "work.js", 0.2], budget_limit=1.6, off_limit=1.3)


def bench_images() -> None:
    compare("stb's image codecs", "cc", ["-I/usr/include/stb", PROGRAMS / "images.c", "-lm"], [4],
            budget_limit=1.2, off_limit=1.05)


def bench_json() -> None:
    Path("rapidjson").symlink_to("/usr/include/rapidjson")  # so that it is no system header
    compare("RapidJSON", "c++", ["-I.", "-DNDEBUG", PROGRAMS / "json.cc"], [16],
            budget_limit=1.2, off_limit=1.05)


def bench_tick() -> None:
    count = 50_000_000
    build_calls()
    took = best(7, floor=lambda: seconds("./calls-floor", 1, count),
                tick=lambda: seconds("instr", "run", "--clock", "tick", "--", "./calls-instr", 1,
                                     count, fresh="instr-traces"))
    assert calls_in("instr-traces") == count + 2
    print("A traced call with the tick clock, written to disk")
    show("two clock reads", took["floor"] / count * 1e9, "ns")
    show("Instr", took["tick"] / count * 1e9, "ns")
    show("Instr / two clock reads", took["tick"] / took["floor"], "x", at_most=0.4)
    show("size", size("instr-traces") / count, "bytes/call")


if __name__ == "__main__":
    main(tick=bench_tick, duktape=bench_duktape, images=bench_images, json=bench_json)
