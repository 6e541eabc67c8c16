"""Small readers of the exported timelines, for the tests that run without Perfetto itself."""
import json
import struct
import zlib
from collections import defaultdict, namedtuple
from decimal import Decimal

Slice = namedtuple("Slice", "pid tid name start_ns duration_ns depth flags")
# A shape is call, instant, counter or span. `values` holds a call's arguments, or the "value".
Item = namedtuple("Item", "shape pid tid name category start_ns duration_ns depth values")


def read_varint(data, at):
    value = shift = 0
    while data[at] & 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data):
    """The values of each field of a protobuf message. One of eight fixed bytes is a double."""
    found, at = defaultdict(list), 0
    while at < len(data):
        key, at = read_varint(data, at)
        assert key & 7 in (0, 1, 2)
        if key & 7 == 1:
            value, at = struct.unpack_from("<d", data, at)[0], at + 8
        else:
            value, at = read_varint(data, at)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        found[key >> 3].append(value)
    return found


def pair_up(marks):
    """Items from (Chrome's phase, lane, track, time, name, category, values). A lane's must nest."""
    stacks, items = defaultdict(list), []
    for phase, lane, track, time, name, category, values in marks:
        if phase in "Bb":
            stacks[lane].append((name, category, time, values))
        elif phase in "Ee":
            name, category, start, first_values = stacks[lane].pop()
            items.append(Item("call" if phase == "E" else "span", *track, name, category, start,
                              time - start, len(stacks[lane]), {**first_values, **values}))
        elif phase == "C":
            items.append(Item("counter", track[0], 0, name, None, time, 0, 0, values))
        else:
            items.append(Item("instant", *track, name, category, time, 0, 0, values))
    assert not any(stacks.values())
    return sorted(items, key=lambda s: (s.pid, s.tid, s.start_ns, s.depth))


def chrome_marks(path):
    for event in json.loads(path.read_text(encoding="utf-8"), parse_float=Decimal)["traceEvents"]:
        track = event["pid"], event["tid"]
        values = {name: float(value) if isinstance(value, Decimal) else value
                  for name, value in event.get("args", {}).items()}
        if event["ph"] != "M":
            yield (event["ph"], event.get("id", track), track, int(event["ts"] * 1000),
                   event["name"], event.get("cat"), values)


def signed(value):
    return value - (value >> 63 << 64)


def annotations(event):
    return {note[10][0].decode(): [*map(bool, note[2]), *note[3], *map(signed, note[4]), *note[5],
                                   *map(bytes.decode, note[6])][0] for note in map(fields, event[4])}


def perfetto_packets(path):
    for outer in fields(path.read_bytes())[1]:
        assert len(outer) < 512_000
        yield from map(fields, fields(zlib.decompress(fields(outer)[50][0]))[1])


def perfetto_marks(path):
    tracks, titles, sequences = {}, {}, {}
    for packet in perfetto_packets(path):
        for track in map(fields, packet[60]):
            uuid, titles[track[1][0]] = track[1][0], track[2]
            owner = fields((track[3] + track[4] + [b""])[0])
            tracks[uuid] = tracks[track[5][0]] if track[5] else (owner[1][0], (owner[2] or [0])[0])
        if packet[13] == [1]:
            uuid = fields(fields(packet[59][0])[11][0])[11][0]
            sequences[packet[10][0]] = {"uuid": uuid, "time": 0, 1: {}, 2: {}}
        state = sequences[packet[10][0]] if packet[10] else None
        for interned in map(fields, packet[12]):
            for table in (1, 2):
                state[table].update((e[1][0], e[2][0]) for e in map(fields, interned[table]))
        for event in map(fields, packet[11]):
            state["time"] += 0 if packet[58] else packet[8][0]
            uuid = (event[11] or [state["uuid"]])[0]
            phase = (" beiC" if event[11] else " BEiC")[event[9][0]]
            name = event[23] or [state[2][i] for i in event[10]] or titles[uuid] or [b""]
            category = event[22] or [state[1][i] for i in event[3]]
            values = {"value": value for value in [*map(signed, event[30]), *event[44]]}
            yield (phase, uuid, tracks[uuid], packet[8][0] if packet[58] else state["time"],
                   name[0].decode(), category[0].decode() if category else None,
                   values or annotations(event))


def chrome_items(path):
    return pair_up(chrome_marks(path))


def perfetto_items(path):
    return pair_up(perfetto_marks(path))


def slices(items):
    return [Slice(i.pid, i.tid, i.name, i.start_ns, i.duration_ns, i.depth, tuple(i.values))
            for i in items if i.shape == "call"]


def chrome_slices(path):
    return slices(chrome_items(path))


def perfetto_slices(path):
    return slices(perfetto_items(path))
