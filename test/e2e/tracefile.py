"""Writes and takes apart trace files from docs/trace-format.md alone, sharing no code with Instr."""
import struct

MASK = 2 ** 64 - 1
P1, P2, P3, P4, P5 = (0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                      0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5)
NODE, NAMES, EVENTS, RING, INDEX = 1, 2, 3, 4, 8
RECORDS = {"gap": 1, "unwind": 3, "suspend": 4, "resume": 5, "flush": 6, "setup": 7}
FIRST_ID = 256


def checksum(data):
    def rotate(value, bits):
        return (value << bits | value >> 64 - bits) & MASK

    def stir(lane, word):
        return rotate(lane + word * P2 & MASK, 31) * P1 & MASK

    total, tail = P5, len(data) - len(data) % 32
    if tail:
        lanes = [P1 + P2 & MASK, P2, 0, -P1 & MASK]
        for words in struct.iter_unpack("<4Q", data[:tail]):
            lanes = list(map(stir, lanes, words))
        total = sum(map(rotate, lanes, (1, 7, 12, 18))) & MASK
        for lane in lanes:
            total = (total ^ stir(0, lane)) * P1 + P4 & MASK
    total, rest = total + len(data) & MASK, data[tail:]
    while rest:
        size = 8 if len(rest) >= 8 else 4 if len(rest) >= 4 else 1
        word, rest = int.from_bytes(rest[:size], "little"), rest[size:]
        mixed, bits, times, plus = {8: (stir(0, word), 27, P1, P4), 4: (word * P1, 23, P2, P3),
                                    1: (word * P5, 11, P1, 0)}[size]
        total = rotate(total ^ mixed & MASK, bits) * times + plus & MASK
    total = (total ^ total >> 33) * P2 & MASK
    total = (total ^ total >> 29) * P3 & MASK
    return (total ^ total >> 32) & 0xFFFFFFFF


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def block(kind, head=b"", body=b"", size=None):
    size = len(body) if size is None else size
    checked = struct.pack("<IBBHIIII", checksum(body), kind, 0, len(head), size, size, 0, 0) + head
    return struct.pack("<II", 0x4B4C42E9, checksum(checked)) + checked + body + bytes(-len(body) % 8)


def record(code, value, delta=0):
    return struct.pack("<BH", delta << 2 | 2, code) + varint(value)


def blocks_in(data):
    """(kind, offset, size) of each block."""
    offset = 128
    while offset < len(data):
        kind, _, head_size, body_size = struct.unpack_from("<BBHI", data, offset + 12)
        size = -(-(32 + head_size + body_size) // 8) * 8
        yield kind, offset, size
        offset += size


class Node:
    """Times are nanoseconds since the node began."""

    def __init__(self, number=0, wall_ns=10 ** 18, start_ns=1000, host="host", run_id=1, pid=500, budget_ppm=0):
        self.start_ns, self.run_id = start_ns, run_id
        self.ids, self.threads = {}, {}
        head = struct.pack("<3Q4I", run_id, start_ns, wall_ns, number, 2 ** 32 - 1, pid, 1)
        head += struct.pack("<2I24x", 0, budget_ppm) if budget_ppm else b""
        self.blocks = [block(NODE, head, b"\0".join([host.encode(), b"/bin/app", b"app", b"", b""]))]

    def id_of(self, name):
        if name not in self.ids:
            self.ids[name] = FIRST_ID + len(self.ids)
            where = b"7\t" + name.encode(errors="surrogateescape") + b"\t/src/app.c"
            self.blocks.append(block(NAMES, body=varint(self.ids[name]) + b"\1" + where + b"\0\0"))
        return self.ids[name]

    def events(self, *events, thread=0):
        """Each is (time, "+name"), (time, "-"), (time, record, value), (time, a note's type,
        its varints...), or bytes to copy."""
        position, now, stack = self.threads.get(thread, (0, 0, []))
        start, depth, body = now, len(stack), b"".join(map(varint, stack))
        groups = 0
        for event in events:
            if isinstance(event, bytes):
                body += event
                continue
            time, what, *value = event
            body += record(RECORDS["gap"], time - now)
            now = time
            if isinstance(what, int):
                fields = b"".join(map(varint, value))
                body += record(what, len(fields)) + fields
                groups |= 1 << (what - 128) // 8
            elif what == "-":
                body += b"\0"
                stack.pop()
            elif what[0] == "+":
                stack.append(self.id_of(what[1:]))
                body += struct.pack("<BH", 2, stack[-1])
            else:
                number = self.id_of(value[0]) if what == "resume" else value[0]
                body += record(RECORDS[what], number)
                stack = {"resume": stack + [number], "unwind": stack[:number],
                         "suspend": stack[:number]}.get(what, stack)
        head = struct.pack("<2I4Q4I16s", thread, 500 + thread, position, position + len(events),
                           self.start_ns + start, self.start_ns + now, depth, depth, len(events),
                           groups, b"app")
        self.blocks.append(block(EVENTS, head, body))
        self.threads[thread] = (position + len(events), now, stack)
        return self

    def data(self, end=1, code=0, end_ns=0):
        body = b"".join(self.blocks)
        length = 128 + len(body)
        sealed = length | (length + 1) * 0x9E3779B97F4A7C15 & 0xFFFF << 48
        return struct.pack("<8s2I2Q2IQ80x", b"INSTRTRC", 1, 1, sealed, self.run_id, end, code,
                           self.start_ns + end_ns) + body
