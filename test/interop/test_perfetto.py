"""Perfetto's own trace processor loads both timelines with no error and exactly their slices."""
import subprocess
from pathlib import Path

from known_run import write_known_run
from noted_run import ITEMS, noted_trace
from profiles import Cost, reported
from support import BUILD
from timelines import fields
from traced import TracedCase, program
from tracefile import varint

APPEND, FINISH, QUERY = 1, 2, 3


def nested(field, data):
    return varint(field << 3 | 2) + varint(len(data)) + data


def request(method, argument=b""):
    return nested(1, varint(2 << 3) + varint(method) + argument)


def query(trace, *statements):
    """The texts in each statement's one column."""
    engine = next((BUILD / "perfetto").rglob("trace_processor.wasm")).parent
    requests = [request(APPEND, nested(101, trace.read_bytes())), request(FINISH)]
    requests += [request(QUERY, nested(103, nested(1, s.encode()))) for s in statements]
    replies = subprocess.run(["node", Path(__file__).with_name("trace_processor.cjs"), engine],
                             input=b"".join(requests), capture_output=True, check=True).stdout
    answers = []
    for reply in map(fields, fields(replies)[1]):
        for result in map(fields, reply[201] + reply[203]):
            assert not any(result[2]), result[2]
        for result in map(fields, reply[203]):
            texts = b"".join(text for batch in result[3] for text in fields(batch)[5])
            answers.append(texts.decode().split("\0")[:-1])
    return answers


class Perfetto(TracedCase):
    def check_exports(self):
        expected = {}
        for row in self.table("dump"):
            if row["event"] in ("enter", "resume", "flush"):
                name = row["name"] or "instr: flush"
                expected[name] = expected.get(name, 0) + 1
        unfinished = sum(int(row["unfinished"]) for row in self.table("report"))
        for to in ("perfetto", "chrome"):
            with self.subTest(to):
                self.instr("convert", "--to", to, "-o", "timeline")
                errors, counts, unclosed, marked, threads = query(
                    self.dir / "timeline",
                    "select name from stats where value > 0 and severity != 'info'",
                    "select name || '=' || count(*) from slice group by name",
                    "select name from slice where dur < 0",
                    "select name from slice join args using (arg_set_id) "
                    "where key like '%.unfinished'",
                    "select name from thread where name like '%(thread %'")
                self.assertEqual((errors, unclosed), ([], []))
                self.assertCountEqual(counts, [f"{name}={n}" for name, n in expected.items()])
                self.assertEqual((len(marked), len(threads)), (unfinished, len(self.threads())))

    def test_calls_and_times_are_those_of_report(self):
        """Flushes are slices of their own, which `report` charges to no function."""
        run = write_known_run(self)
        for to in ("perfetto", "chrome"):
            self.instr("convert", "--to", to, "-o", "timeline", run)
            rows, = query(self.dir / "timeline", """
                select name || '|' || count(*) || '|' || sum(iif(
                    exists(select 1 from ancestor_slice(s.id) a where a.name = s.name), 0,
                    dur - (select total(dur) from descendant_slice(s.id) where category = 'instr')))
                  || '|' || sum(dur - (select total(dur) from slice c where c.parent_id = s.id))
                from slice s where category is not 'instr' group by name""")
            self.assertEqual({name: Cost(*map(float, numbers))
                              for name, *numbers in (row.split("|") for row in rows)},
                             reported(self, run))

    def test_notes(self):
        trace = self.write("noted", noted_trace())
        for to in ("perfetto", "chrome"):
            self.instr("convert", "--to", to, "-o", "timeline", trace)
            errors, slices, counters, arguments = query(
                self.dir / "timeline",
                "select name from stats where value > 0 and severity != 'info'",
                "select printf('%s %s %d %d', name, ifnull(category, 'None'), ts, dur) from slice "
                "where category is not 'timer_cpu'",
                "select printf('%.5s %d %g', name, ts, value) from counter "
                "join process_counter_track t on t.id = track_id",
                "select substr(key, instr(key, '.') + 1) || '=' || display_value from slice "
                "join args using (arg_set_id) where name = 'main' and key not like 'source%'")
            self.assertEqual(errors, [])
            self.assertCountEqual(slices, [" ".join(map(str, item[1:5])) for item in ITEMS
                                           if item[0] != "counter"])
            self.assertCountEqual(counters, ["depth 50 1", "depth 320 -4", "depth 400 2.5"])
            self.assertCountEqual(arguments, ["n=-3", f"big={2 ** 60}"])

    def test_threads(self):
        self.call(program("unobtrusive"), "live_threads", 20)
        self.check_exports()

    def test_forks(self):
        self.call(program("processes"), "forks")
        self.check_exports()

    def test_exec(self):
        self.call(program("processes"), "execs")
        self.check_exports()

    def test_fibers(self):
        self.call(program("control_flow"), "fiber_changes_thread")
        self.check_exports()

    def test_a_crash(self):
        self.call(program("deaths"), "by_signal", 11, status=-11)
        self.check_exports()
