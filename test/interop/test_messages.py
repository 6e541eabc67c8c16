"""The readers of each timeline find the messages and collectives of a real job."""
import re
from collections import Counter

from mpis import for_each_mpi, launch, mpi_program
from test_perfetto import query
from traced import TracedCase


class Messages(TracedCase):
    def record(self, mpi):
        """Returns the sender, receiver, tag and size of each message."""
        launch(self, mpi, "-n", 3, mpi_program(mpi, "mpi_job"), "transfers", "collectives")
        self.rows = self.table("dump")
        return [(row["node"], *re.findall(r"\d+", row["param"])[:3]) for row in self.rows
                if row["event"] == "send" and "tag 6, 0 bytes" not in row["param"]]

    @for_each_mpi
    def test_arrows_join_the_calls(self, mpi):
        sent = self.record(mpi)
        for to in "perfetto", "chrome":
            self.instr("convert", "--to", to, "-o", "timeline")
            errors, arrows = query(
                self.dir / "timeline",
                "select name from stats where value > 0 and severity != 'info'",
                """with call as (select slice.id, slice.name, process.name as process from slice
                        join thread_track on track_id = thread_track.id join thread using (utid)
                        join process using (upid))
                   select a.process || a.name || b.process || b.name from flow
                        join call a on a.id = slice_out join call b on b.id = slice_in""")
            self.assertEqual(errors, [])
            pattern = r".*node (\d)\)MPI_(?:\w*end\w*|Start\w*)mpi.*node (\d)\)MPI_\w+"
            self.assertEqual([arrow for arrow in arrows if not re.fullmatch(pattern, arrow)], [], to)
            self.assertEqual(Counter(re.fullmatch(pattern, arrow).groups() for arrow in arrows),
                             Counter(message[:2] for message in sent))

    @for_each_mpi
    def test_otf2(self, mpi):
        sent = self.record(mpi)
        self.instr("convert", "--to", "otf2", "-o", "otf2")
        done = self.call("otf2-print", "-Werror", "--show-all", "otf2/traces.otf2")
        self.assertEqual(done.stderr, "")
        self.assertNotIn("INVALID", done.stdout)
        records = re.findall(r"^MPI_I?(SEND|RECV) +(\d) +\d+ +\w+: \d \(.*?<(\d)>\).*Tag: (\d+), "
                             r"Length: (\d+)", done.stdout, re.M)
        self.assertCountEqual([r[1:] for r in records if r[0] == "SEND" and r[4] != "0"], sent)
        self.assertCountEqual([(r[2], r[1], r[3]) for r in records if r[0] == "RECV"],
                              [message[:3] for message in sent])
        kinds = Counter(re.findall(r"^\w+", done.stdout, re.M))
        self.assertEqual(kinds["MPI_COLLECTIVE_END"] + kinds["NON_BLOCKING_COLLECTIVE_COMPLETE"],
                         sum(row["event"] == "collective" for row in self.rows))
        for line in [r"MPI_COLLECTIVE_END +2 .*BCAST.*Root: 1 .*Sent: 0, Received: 20",
                     r"MPI_RECV +1 ", r'COMM .*"others"', r'REGION .*"MPI_Send".*Paradigm: MPI']:
            self.assertRegex(done.stdout, line)
