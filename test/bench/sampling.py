"""What INSTR_SAMPLE costs a program that was never instrumented."""
import subprocess
import time

from measure import PROGRAMS, best, main, run, seconds, show

THREADS = 3000


def compare(rounds: int, *args: object) -> dict[str, float]:
    """By the program's own clock, so that many short rounds can tell a percent from noise."""
    def chain(rate: int) -> float:
        done = run("instr", "run", "--sample", rate, "--", "./chain", *args, stdout=subprocess.PIPE)
        return float(done.stdout)
    return best(rounds, plain=lambda: chain(0), sampled=lambda: chain(1000))


def start(rate: int) -> float:
    time.sleep(1.5)  # the kernel is slow to switch perf events on once nobody is using them
    return seconds("instr", "run", "--sample", rate, "--", "true")


def bench_sampling() -> None:
    print("Sampling at 1 kHz")
    run("cc", "-O2", "-pthread", PROGRAMS / "chain.c", "-o", "chain")
    took = compare(30)
    show("slowdown under 20 calls", 100 * (took["sampled"] / took["plain"] - 1), "%", at_most=2)
    took = compare(3, THREADS)
    show("added to a thread's start and end", (took["sampled"] - took["plain"]) / THREADS * 1e6, "us")
    took = best(2, plain=lambda: start(0), sampled=lambda: start(1000))
    show("added to a program's start", (took["sampled"] - took["plain"]) * 1e3, "ms")


if __name__ == "__main__":
    main(sampling=bench_sampling)
