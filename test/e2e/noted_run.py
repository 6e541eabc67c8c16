"""A trace with a note of every shape, written by hand from the headers in include/."""
import struct

from tracefile import FIRST_ID, NAMES, Node, block, record, varint

REGION, LOOP, LABEL = 3, 4, 5
SIGNED_ARGUMENT, UNSIGNED_ARGUMENT, STRING_ARGUMENT = 136, 137, 143
EVENT, COUNTER, MARK, TIMER_STOP = 144, 145, 147, 149


class NotedNode(Node):
    def named(self, name, kind=LABEL):
        if name not in self.ids:
            self.ids[name] = FIRST_ID + len(self.ids)
            body = varint(self.ids[name]) + varint(kind) + f"7\t{name}\tint\0\0".encode()
            self.blocks.append(block(NAMES, body=body))
        return self.ids[name]

    def number(self, kind, name, value):
        if isinstance(value, float):
            return note(kind, self.named(name), 2, int.from_bytes(struct.pack("<d", value), "big"))
        return note(kind, self.named(name), 0, value << 1 ^ value >> 63)

    def timer(self, name, duration_ns):
        return note(TIMER_STOP, self.named(name), duration_ns, 0, 0)

    def argument(self, kind, name, value):
        return note(kind, 2 * self.named(name), value)


def note(kind, *parts):
    body = b"".join(part if isinstance(part, bytes) else varint(part) for part in parts)
    return record(kind, len(body)) + body


def noted_trace():
    """The timers a and b overlap, cross a call's end, and begin in an earlier millisecond."""
    node = NotedNode()
    node.named("phase", REGION)
    node.named("for", LOOP)
    node.events(
        node.argument(SIGNED_ARGUMENT, "orphan", 2),
        (0, "+main"), node.argument(SIGNED_ARGUMENT, "n", 5),
        node.argument(UNSIGNED_ARGUMENT, "big", 2 ** 60),
        (100, "+phase"), (200, "+f"), node.argument(STRING_ARGUMENT, "s", b"\0text"),
        node.argument(SIGNED_ARGUMENT, "s", 14), (300, "-"), (310, "+f"), (320, "-"),
        note(MARK, b'say "hi"'), node.number(COUNTER, "depth", -4), (400, "-"),
        node.number(COUNTER, "depth", 2.5), node.number(COUNTER, "odd", float("inf")),
        (500, "+for"), (2_000_000, "-"), node.timer("a", 1_999_750),
        (2_000_100, "+f"), node.timer("b", 1_999_500), (2_000_200, "-"), node.timer("c", 50),
        node.number(EVENT, "got", 9), (3_000_000, "-"))
    node.events((50, "+worker"), node.number(COUNTER, "depth", 1), (60, "-"), thread=1)
    return node.data(end_ns=3_000_000)


# Shape, name, category, start, duration and values; without the timers' CPU times.
ITEMS = [
    ("instant", "orphan", "argument", 0, 0, {"value": 1}),
    ("call", "main", None, 0, 3_000_000, {"n": -3, "big": 2 ** 60}),
    ("call", "phase", "region", 100, 300, {}),
    ("call", "f", None, 200, 100, {"s": "text"}),
    ("instant", "s", "argument", 200, 0, {"value": 7}),
    ("call", "f", None, 310, 10, {}),
    ("instant", 'say "hi"', "mark", 320, 0, {}),
    ("counter", "depth", None, 320, 0, {"value": -4}),
    ("counter", "depth", None, 400, 0, {"value": 2.5}),
    ("instant", "odd", "counter", 400, 0, {"value": float("inf")}),
    ("call", "for", "loop", 500, 1_999_500, {}),
    ("span", "a", "timer", 250, 1_999_750, {"value": 1_999_750}),
    ("span", "b", "timer", 600, 1_999_500, {"value": 1_999_500}),
    ("span", "c", "timer", 2_000_150, 50, {"value": 50}),
    ("call", "f", None, 2_000_100, 100, {}),
    ("instant", "got", "event", 2_000_200, 0, {"value": 9}),
    ("call", "worker", None, 50, 10, {}),
    ("counter", "depth", None, 50, 0, {"value": 1}),
]
