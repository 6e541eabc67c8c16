"""Small readers of the exported timelines, for the tests that run without Perfetto itself."""
import json
from collections import defaultdict, namedtuple
from decimal import Decimal

Slice = namedtuple("Slice", "pid tid name start_ns duration_ns depth flags")


def read_varint(data, at):
    value = shift = 0
    while data[at] & 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data):
    """The values of each field of a protobuf message."""
    found, at = defaultdict(list), 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = read_varint(data, at)
        assert key & 7 in (0, 2)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        found[key >> 3].append(value)
    return found


def pair_up(marks):
    """Slices from (track, time, name or None for an end, flags), which must nest."""
    stacks, slices = defaultdict(list), []
    for track, time, name, flags in marks:
        if name is not None:
            stacks[track].append((name, time))
        else:
            name, start = stacks[track].pop()
            slices.append(Slice(*track, name, start, time - start, len(stacks[track]), flags))
    assert not any(stacks.values())
    return sorted(slices, key=lambda s: (s.pid, s.tid, s.start_ns, s.depth))


def chrome_slices(path):
    events = json.loads(path.read_text(encoding="utf-8"), parse_float=Decimal)["traceEvents"]
    assert all("name" in event for event in events)
    return pair_up(((e["pid"], e["tid"]), int(e["ts"] * 1000), e["name"] if e["ph"] == "B" else None,
                    tuple(e.get("args", ()))) for e in events if e["ph"] != "M")


def perfetto_marks(path):
    tracks, sequences = {}, {}
    for packet in map(fields, fields(path.read_bytes())[1]):
        for track in map(fields, packet[60]):
            for thread in map(fields, track[4]):
                tracks[track[1][0]] = (thread[1][0], thread[2][0])
        if packet[13] == [1]:
            uuid = fields(fields(packet[59][0])[11][0])[11][0]
            sequences[packet[10][0]] = {"track": tracks[uuid], "time": 0, "names": {}}
        state = sequences[packet[10][0]] if packet[10] else None
        for interned in map(fields, packet[12]):
            state["names"].update((entry[1][0], entry[2][0]) for entry in map(fields, interned[2]))
        for event in map(fields, packet[11]):
            state["time"] += packet[8][0]
            name = (event[23] or [state["names"][i] for i in event[10]] or [None])[0]
            assert event[9] == [2 if name is None else 1]
            flags = tuple(fields(note)[10][0].decode() for note in event[4])
            yield state["track"], state["time"], name and name.decode(), flags


def perfetto_slices(path):
    return pair_up(perfetto_marks(path))
