"""What the event classes and the metrics cost, used and unused."""
from measure import PROGRAMS, best, main, seconds, show

OPERATIONS = {"locks": ("lock and unlock of a free mutex", 5000000),
              "memory": ("malloc and free", 3000000),
              "io": ("read of 16 bytes", 300000)}


def build(compiler, output, *flags):
    seconds(compiler, "-O2", "-pthread", PROGRAMS / "watched.c", *flags, "-o", output)


def timed(program, operation, times, **settings):
    def ns_each():
        seconds(program, operation, times, fresh="instr-traces", stdout_to="ns", **settings)
        with open("ns") as result:
            return float(result.read())
    return ns_each


def classes():
    for link in ["-pie", "-static"]:
        build("cc", "plain", link)
        build("cc-instr", "traced", link)
        print(f"Event classes, {link}")
        for name, (what, times) in OPERATIONS.items():
            ns = best(5, plain=timed("./plain", name, times), unused=timed("./traced", name, times),
                      used=timed("./traced", name, times, INSTR_EVENTS=f"+{name}"))
            show(f"{what}, untraced", ns["plain"], "ns")
            show(f"  added without {name}", ns["unused"] - ns["plain"], "ns",
                 at_most=max(1, round(ns["plain"] / 50)))  # a system call's time varies by 1%
            show(f"  added with {name}", ns["used"] - ns["plain"], "ns")


def metrics():
    build("cc-instr", "traced")
    print("Metrics")
    for chosen in ["", "cpu", "faults,switches", "minor-faults"]:
        ns = best(5, call=timed("./traced", "calls", 100000, INSTR_METRICS=chosen))
        show(f"traced call with INSTR_METRICS={chosen}", ns["call"], "ns")


if __name__ == "__main__":
    main(classes=classes, metrics=metrics)
