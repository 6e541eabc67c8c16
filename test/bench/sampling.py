"""What INSTR_SAMPLE costs a program that was never instrumented."""
import time

from measure import PROGRAMS, best, main, run, seconds, show

THREADS = 5000


def sampled(*argv: object) -> float:
    return seconds("instr", "run", "--sample", 1000, "--", *argv, fresh="instr-traces")


def sampling() -> None:
    print("Sampling at 1 kHz, with a chain of 20 calls")
    run("cc", "-O2", "-pthread", PROGRAMS / "chain.c", "-o", "chain")
    took = best(5, plain=lambda: seconds("instr", "run", "--", "./chain"),
                sampled=lambda: sampled("./chain"))
    show("slowdown", 100 * (took["sampled"] / took["plain"] - 1), "%", at_most=2)
    took = best(3, plain=lambda: seconds("instr", "run", "--", "./chain", THREADS),
                sampled=lambda: sampled("./chain", THREADS))
    time.sleep(2)  # the kernel takes a while to switch perf events on when nobody has used them
    first = sampled("true") - seconds("instr", "run", "--", "true")
    show("added to a first program's start", first * 1e3, "ms")
    show("added to a thread's start and end", (took["sampled"] - took["plain"]) / THREADS * 1e6, "us")


if __name__ == "__main__":
    main(sampling=sampling)
