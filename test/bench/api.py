"""What each call of <instr.h> costs, beside a traced call."""
from functools import partial

from measure import PROGRAMS, best, main, run, seconds, show

# What the program calls it, what it is, and how often it is done.
USES = [("call", "a traced call", 5_000_000),
        ("region", "INSTR_REGION", 5_000_000),
        ("pair", "instr_region_begin and _end", 5_000_000),
        ("event", "instr_event", 3_000_000),
        ("counter", "instr_counter, with a double", 3_000_000),
        ("mark", "instr_mark", 3_000_000),
        ("bytes", "instr_event_bytes, with 256 bytes", 200_000),
        ("timer", "instr_timer_start and _stop", 200_000)]


def ns_each(what: str, count: int) -> float:
    return seconds("./api", what, count, fresh="instr-traces") / count * 1e9


def bench_api() -> None:
    run("cc-instr", "-O2", PROGRAMS / "api.c", "-o", "api")
    took = best(7, **{what: partial(ns_each, what, count) for what, _, count in USES})
    print("<instr.h>, written to disk, with names of 8 characters")
    for what, label, _ in USES:
        show(label, took[what], "ns")
    show("INSTR_REGION / a traced call", took["region"] / took["call"], "x", at_most=1.2)
    show("instr_region_begin and _end / a traced call", took["pair"] / took["call"], "x",
         at_most=1.2)


if __name__ == "__main__":
    main(api=bench_api)
