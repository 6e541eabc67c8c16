"""What the benchmarks share.

The contenders of each comparison take turns, and each one's best round counts, so that the
machine's noise falls on all alike. Traces go to a folder under BUILD, on a real file system.
"""
import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
DUKTAPE = Path("/usr/share/duktape")
UFTRACE_RECORD = ["uftrace", "record", "--no-libcall", "--no-event", "-d"]


def run(*argv: object, **options: object) -> subprocess.CompletedProcess:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
    done = subprocess.run([str(a) for a in argv], **options)
    if done.returncode:
        sys.exit(f"{argv} exited {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done


def remove(*paths: str) -> None:
    for path in map(Path, paths):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def seconds(*argv: object, fresh: str | None = None, stdout_to: str = os.devnull,
            **settings: object) -> float:
    """Wall time of a command with these variables, once its earlier output `fresh` is gone."""
    env = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    if fresh:
        remove(fresh)
    with open(stdout_to, "wb") as output:
        start = time.perf_counter()
        run(*argv, stdout=output, env=env)
        return time.perf_counter() - start


def best(rounds: int, **contenders: Callable[[], float]) -> dict[str, float]:
    times = [{name: contender() for name, contender in contenders.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in contenders}


def size(path: str) -> int:
    return sum(f.stat().st_size for f in [Path(path), *Path(path).rglob("*")] if f.is_file())


def show(what: str, value: float, unit: str, at_most: float | None = None,
         at_least: float | None = None) -> None:
    verdict = ""
    if at_most is not None:
        verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"  {what:<52}{value:9.2f} {unit:<11}{verdict}".rstrip(), flush=True)


def calls_in(trace: str) -> int:
    table = run("instr", "report", "--format", "csv", trace, stdout=subprocess.PIPE).stdout.decode()
    return sum(int(row["calls"]) for row in csv.DictReader(io.StringIO(table)))


def main(**benches: Callable[[], None]) -> None:
    """Runs the benchmarks that the command line names, or all, each in a folder of its own."""
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(benches):
        sys.exit(f"usage: {sys.argv[0]} BUILD [{'|'.join(benches)}]...")
    build = Path(sys.argv[1]).resolve()
    for name in [name for name in os.environ if name.startswith("INSTR_")]:
        del os.environ[name]
    os.environ["PATH"] = f"{build / 'bin'}:{os.environ['PATH']}"
    for name in sys.argv[2:] or benches:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as folder:
            os.chdir(folder)
            benches[name]()
            os.chdir(build)
