"""`instr view`: the first picture, every zoom and pan, and memory, as the page would ask."""
import http.client
import json
import math
import os
import random
import re
import subprocess
import time
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from measure import DUKTAPE, PROGRAMS, best, main, remove, run, seconds, show

COLUMNS, ROWS = 1700, 60  # a large screen
SCENARIOS = PROGRAMS.parents[1] / "e2e/programs/viewed.c"


class Viewer:
    def __enter__(self) -> "Viewer":
        start = time.perf_counter()
        self.process = subprocess.Popen(["instr", "view", "--no-browser"], text=True,
                                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                        env={**os.environ, "XDG_CACHE_HOME": os.path.abspath("cache")})
        self.address = urlsplit(self.process.stdout.readline().strip())
        self.connection = http.client.HTTPConnection(self.address.netloc)
        self.about = json.loads(self.ask("about"))
        self.depths = [thread["depth"] for node in self.about["nodes"] for thread in node["threads"]]
        self.picture(0, self.about["until"], 0)
        self.first_picture = time.perf_counter() - start
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def ask(self, name: str, **question: object) -> bytes:
        self.connection.request("GET", f"{self.address.path}{name}?{urlencode(question)}")
        response = self.connection.getresponse()
        assert response.status == 200, (name, question)
        return response.read()

    def picture(self, since: int, length: int, first_track: int) -> float:
        """Seconds. A few tracks share the screen's rows, and many are folded."""
        shown = range(first_track, min(first_track + ROWS, len(self.depths)))
        rows = ROWS // len(shown) if len(self.depths) <= 8 else 0
        tracks = ".".join(f"{track}-0-{min(rows, self.depths[track])}" for track in shown)
        step = 2 ** max(0, round(math.log2(length / COLUMNS)))
        start = time.perf_counter()
        self.ask("picture", since=since, until=since + length, step=step, tracks=tracks)
        return time.perf_counter() - start

    def moves(self) -> list[float]:
        """Five places at each zoom, from the whole run down to a microsecond."""
        rng, whole = random.Random(1), self.about["until"]
        lengths = [whole >> power for power in range((whole // 1000).bit_length())]
        return sorted(self.picture(rng.randint(0, whole - length), length,
                                   rng.randint(0, max(0, len(self.depths) - ROWS)))
                      for length in lengths for _ in range(5))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def measure(title: str) -> None:
    def first_picture() -> float:
        remove("cache")
        with Viewer() as viewer:
            return viewer.first_picture

    took = best(2, report=partial(seconds, "instr", "report"), view=first_picture)
    remove("cache")
    with Viewer() as viewer:
        viewer.ask("table")
        moves, megabytes = viewer.moves(), viewer.peak_megabytes()
    print(f"Viewing {title}: {viewer.about['events'] / 1e6:,.0f} million events")
    show("instr report", took["report"], "s")
    show("first picture", took["view"], "s", at_most=round(max(2 * took["report"], 1), 2))
    with Viewer() as viewer:
        show("first picture, once cached", viewer.first_picture, "s", at_most=1)
    show(f"zoom or pan, the median of {len(moves)}", 1000 * moves[len(moves) // 2], "ms")
    show("zoom or pan, the slowest", 1000 * moves[-1], "ms", at_most=50)
    show("peak memory", megabytes, "MB", at_most=500)


def bench_calls(threads: int, calls: int) -> None:
    run("cc-instr", "-O2", "-pthread", PROGRAMS / "calls.c", "-o", "calls")
    run("./calls", threads, calls // threads)
    measure(f"one hot call in {threads} threads")


def bench_duktape() -> None:
    run("cc-instr", "-O0", f"-I{DUKTAPE}", DUKTAPE / "duktape.c", PROGRAMS / "dukmain.c", "-lm",
        "-o", "duk")
    run("./duk", PROGRAMS / "work.js", 0.2)
    measure("Duktape")


def bench_shapes() -> None:
    run("cc-instr", "-O1", "-pthread", SCENARIOS, "-o", "viewed")
    for scenario, count, title in [("nodes", 1000, "1,000 nodes"), ("threads", 2000, "2,000 threads"),
                                   ("deep", 100000, "recursion 100,000 deep")]:
        run("./viewed", scenario, count)
        measure(title)


def bench_functions() -> None:
    Path("names.c").write_text("""
        #include <instr.h>
        #include <stdio.h>
        int main(void) {
            char name[32];
            for (long i = 0; i < 10000000; i++) {
                sprintf(name, "function_%ld", i * 7919 % 100000);
                instr_region_begin(name);
                instr_region_end(name);
            }
        }""")
    run("cc-instr", "-O1", "names.c", "-o", "names")
    run("./names")
    measure("100,000 names")


if __name__ == "__main__":
    main(shapes=bench_shapes, functions=bench_functions, duktape=bench_duktape,
         many=partial(bench_calls, 64, 50_000_000), billion=partial(bench_calls, 2, 500_000_000))
