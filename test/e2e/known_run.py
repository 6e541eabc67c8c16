"""A run whose every time is a whole microsecond, which is the finest that TAU's traces keep."""
from tracefile import Node


def in_microseconds(*events):
    return [(time * 1000, what, *(v * 1000 if what == "flush" else v for v in value))
            for time, what, *value in events]


def write_known_run(case, folder="run"):
    """Two hosts and three threads, with recursion, a flush, a jump and a call that never ends."""
    first = Node().events(*in_microseconds(
        (0, "+main"), (10, "+fib"), (20, "+fib"), (50, "flush", 25), (60, "-"), (90, "-"),
        (100, "+ns::leaf<int>(char, int)"), (400, "-"), (500, "+jumper"), (510, "+fib"),
        (530, "unwind", 1), (900, "-")))
    first.events(*in_microseconds((5, "+worker"), (7, "+fib"), (18, "-"), (800, "-")), thread=1)
    second = Node(1, wall_ns=10 ** 18 + 3000, host="far").events(*in_microseconds(
        (0, "+fib"), (4, "+main"), (6, "-"), (9, "+hang")))
    case.write(f"{folder}/node-0000.trc", first.data(end_ns=900_000))
    case.write(f"{folder}/node-0001.trc", second.data(end=3, code=11, end_ns=70_000))
    return folder
