"""Traces made from call trees, with every time chosen."""
import json
import struct

from noted_run import MARK, NotedNode, note
from support import Case
from tracefile import EVENTS, FIRST_ID, NAMES, block, varint

EVENTS_PER_PART = 1 << 19
FIRST_NOTE = 128


class PlacedNode(NotedNode):
    """A name may be "name@file#line"."""

    def __init__(self, number=0, **head):
        super().__init__(number, pid=500 + number, **head)

    def events(self, *events, thread=0):
        """Also says in the block's head which notes it has, as readers skip the others."""
        super().events(*events, thread=thread)
        kinds = {struct.unpack_from("<H", e, 1)[0] for e in events if isinstance(e, bytes) and e}
        groups = sum({1 << (kind - FIRST_NOTE) // 8 for kind in kinds if FIRST_NOTE <= kind < FIRST_ID})
        head_size, body_size = struct.unpack_from("<HI", self.blocks[-1], 14)
        head, body = self.blocks[-1][32:32 + head_size], self.blocks[-1][32 + head_size:][:body_size]
        if groups:
            self.blocks[-1] = block(EVENTS, head[:52] + struct.pack("<H", groups) + head[54:], body)
        return self

    def id_of(self, name):
        if "@" in name and name not in self.ids:
            self.ids[name] = FIRST_ID + len(self.ids)
            bare, place = name.split("@")
            file, line = place.split("#")
            where = f"{line}\t{bare}\t{file}\0\0".encode()
            self.blocks.append(block(NAMES, body=varint(self.ids[name]) + b"\1" + where))
        return super().id_of(name)

    def fill_part(self, thread=0):
        """Enough calls of `filler`, taking no time, that another reader gets what follows."""
        calls = 1 << 14
        body = (struct.pack("<BH", 2, self.id_of("filler")) + b"\0") * calls
        for _ in range(EVENTS_PER_PART // (2 * calls)):
            self.events(body, *[b""] * (2 * calls - 1), thread=thread)
        return self

    def play(self, *calls, thread=0, start=0):
        events = timed(calls, start)[0]
        for first in range(0, len(events), 10_000):
            self.events(*events[first:first + 10_000], thread=thread)
        return self


def call(name, own_ns, *inside):
    """Its own time passes first. Inside are calls, or notes."""
    return name, own_ns, inside


def mark(text):
    return note(MARK, text.encode())


def timed(calls, now):
    events = []
    for item in calls:
        if isinstance(item, bytes):
            events.append(item)
            continue
        name, own_ns, inside = item
        inner, end = timed(inside, now + own_ns)
        events += [(now, "+" + name), *inner, (end, "-")]
        now = end
    return events, now


class Planted(Case):
    def save(self, *nodes, name="run", **status):
        for number, node in enumerate(nodes):
            self.write(f"{name}/node-{number:04}.trc", node.data(**status))
        return name

    def rows(self, columns, command, *args):
        """These columns of the CSV table, once the JSON one has been found to agree."""
        table = self.table(command, *args)
        objects = json.loads(self.instr(command, "--format", "json", *args).stdout)
        self.assertEqual([{k: "" if v is None else str(v) for k, v in row.items()} for row in objects],
                         table)
        return [tuple(row[column] for column in columns.split()) for row in objects]

    def lines(self, *args):
        return self.instr(*args).stdout.splitlines()
