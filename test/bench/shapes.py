"""Every step on programs of odd shapes, at one size and at ten times that: what grows faster?"""
from collections.abc import Callable
from functools import partial
from pathlib import Path

from commands import TRACE, questions
from formats import FORMATS
from measure import main, remove, seconds, show

SHOWN = 4
MOST_GROWTH = 15
NOISE_SECONDS = 0.02
SETTINGS = ["INSTR_BUDGET=5%", "INSTR_MODE=profile", "INSTR_MODE=flight", "INSTR_MODE=off",
            "INSTR_FILTER=-*1*", "INSTR_MIN_DURATION=1us", "INSTR_EVENTS=all", "INSTR_METRICS=cpu",
            "INSTR_SAMPLE=1000", "INSTR_MODE=trace"]
LEAF = "static volatile long sink;\nvoid leaf(void) { sink++; }\n"


def recursion(depth: int) -> str:
    return LEAF + f"""void down(int n) {{ leaf(); if (n) down(n - 1); sink++; }}
        int main(void) {{ for (int i = 0; i < 20; i++) down({depth}); }}"""


def functions(count: int) -> str:
    names = [f"f{i}" for i in range(count)]
    return LEAF + "".join(f"void {name}(void) {{ leaf(); }}\n" for name in names) + f"""
        void (*const all[])(void) = {{{",".join(names)}}};
        int main(void) {{ for (int i = 0; i < 20 * {count}; i++) all[i % {count}](); }}"""


def paths(count: int) -> str:
    branches = "".join(f"void by{i}(int n) {{ if (n) next[n % 10](n / 10); else leaf(); }}\n" for i in range(10))
    return LEAF + f"""extern void (*const next[])(int);
        {branches}void (*const next[])(int) = {{{",".join(f"by{i}" for i in range(10))}}};
        int main(void) {{ for (int n = {count}; n < 2 * {count}; n++) by0(n); }}"""


def threads(count: int) -> str:
    return "#include <pthread.h>\n" + LEAF + f"""pthread_barrier_t all; pthread_t threads[{count}];
        void *work(void *none) {{ for (int i = 0; i < 1000; i++) leaf(); pthread_barrier_wait(&all); return none; }}
        int main(void) {{
            pthread_barrier_init(&all, 0, {count});
            for (int i = 0; i < {count}; i++) pthread_create(&threads[i], 0, work, 0);
            for (int i = 0; i < {count}; i++) pthread_join(threads[i], 0);
        }}"""


def forks(count: int) -> str:
    return "#include <sys/wait.h>\n#include <unistd.h>\n" + LEAF + f"""int main(void) {{
        for (int n = 0; n < {count}; n++, wait(0))
            if (!fork()) {{ for (int i = 0; i < 1000; i++) leaf(); return 0; }} }}"""


def templates(count: int) -> str:
    return "#include <map>\n#include <string>\n#include <vector>\n" + LEAF + f"""
        template <int N, class T> struct Box {{ template <class F> void each(F f) {{ f(T()); leaf(); }} }};
        template <int First, int Count> void fill() {{
            if constexpr (Count == 1)
                Box<First, std::map<std::string, std::vector<std::string>> *>().each([](auto) {{ leaf(); }});
            else
                fill<First, Count / 2>(), fill<First + Count / 2, Count - Count / 2>();
        }}
        int main() {{ for (int i = 0; i < 20; i++) fill<0, {count}>(); }}"""


def steps(source: str, is_cxx: bool) -> dict[str, float]:
    file = "app.cc" if is_cxx else "app.c"
    Path(file).write_text(source)
    took = {"compile": seconds("c++-instr" if is_cxx else "cc-instr", "-w", "-pthread", file, "-o", "app")}
    for setting in SETTINGS:
        took[setting] = seconds("env", setting, "./app", fresh=TRACE)
    for question in [*questions("leaf"), "waits", "view -o out", *(f"convert -o out --to {to}" for to in FORMATS)]:
        took[question] = seconds("instr", *question.split(), TRACE, fresh="out")
    remove("out")
    return took


def compare(shape: Callable[[int], str], size: int) -> None:
    small, large = (steps(shape(each), shape is templates) for each in (size, 10 * size))
    growth = {step: large[step] / max(small[step], NOISE_SECONDS) for step in large}
    print(f"{shape.__name__}, {10 * size:,} beside {size:,}: the steps that grow most, and the slowest")
    for step in dict.fromkeys(step for by in (growth, large) for step in sorted(by, key=by.get)[:-SHOWN - 1:-1]):
        show(f"{step[:38]} ({large[step]:.2f} s)", growth[step], "x", at_most=MOST_GROWTH)


main(**{shape.__name__: partial(compare, shape, size) for shape, size in [
    (recursion, 2000), (functions, 10_000), (paths, 100_000), (threads, 200), (forks, 200), (templates, 500)]})
