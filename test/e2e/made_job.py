"""The traces of MPI jobs that never ran, written from include/instr_message_notes.h."""
from collections import Counter

from tracefile import Node

WORLD, COMMUNICATOR, _, CLOCK, SEND, POST, COLLECTIVE, AWAIT, SENT, RECEIVE, _, _, CANCELLED, SEQUENCE = range(200, 214)
MS = 10 ** 6


class Rank:
    """Its methods take true times, which `clock` turns into what its host reads."""

    def __init__(self, number, size, host="host", clock=lambda time: time):
        self.number, self.size, self.host, self.clock = number, size, host, clock
        self.events, self.counts = [(0, "+main")], Counter()
        self.call("MPI_Init", 0, 0, after=[(WORLD, 2 * number, size)])

    def count(self, *what):
        self.counts[what] += 1
        return self.counts[what]

    def call(self, name, begin, end, before=(), after=()):
        """It never ends if `end` is None."""
        self.events += [(begin, "+" + name), *((begin, *note) for note in before)]
        if end is not None:
            self.events += [*((end, *note) for note in after), (end, "-")]

    def send_note(self, peer, tag=0, size=8, request=0):
        return SEND, 1, 2 * peer, 2 * tag, request, self.count("to", peer, tag), size, 0

    def receive_notes(self, peer, tag=0, size=8):
        channel = 1, 2 * peer, 2 * tag, self.count("request")
        return (POST, *channel), (RECEIVE, *channel, self.count("from", peer, tag), size)

    def send(self, peer, begin, end, **message):
        self.call("MPI_Send", begin, end, [self.send_note(peer, **message)])

    def receive(self, peer, begin, end, **message):
        post, receive = self.receive_notes(peer, **message)
        self.call("MPI_Recv", begin, end, [post], [receive])

    def barrier(self, begin, end):
        self.call("MPI_Barrier", begin, end, [(COLLECTIVE, 1, 3, self.count("all"), 0, 0, self.size, 0, 0, 0)])

    def write(self, folder, end=None, killed=False):
        zero = self.clock(0)
        node = Node(self.number, 10 ** 18 + zero, 10 ** 12 + zero, self.host, pid=500 + self.number)
        end = end or self.events[-1][0]
        events = [(self.clock(time) - zero, *rest) for time, *rest in self.events + [(end, "-")] * (not killed)]
        for first in range(0, len(events), 10000):
            node.events(*events[first:first + 10000])
        folder.mkdir(exist_ok=True)
        (folder / f"node-{self.number:04}.trc").write_bytes(
            node.data(*(3, 9) if killed else (1, 0), self.clock(end) - zero))


def ring(size, laps, host=lambda number: "host", clock=lambda number: lambda time: time):
    """Each rank sends to both neighbours once a millisecond, and a message takes 2 microseconds."""
    for number in range(size):
        rank = Rank(number, size, host(number), clock(number))
        for lap in range(1, laps + 1):
            for tag, way in enumerate((1, -1)):
                time = lap * MS + tag * MS // 2
                rank.send((number + way) % size, time + number % 2 * 500, time + 600, tag=tag)
                rank.receive((number - way) % size, time + 600, time + 2500, tag=tag)
        yield rank
