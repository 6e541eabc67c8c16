"""What the exports make of notes."""
from noted_run import COUNTER, ITEMS, MARK, SIGNED_ARGUMENT, NotedNode, note, noted_trace
from profiles import tau_threads
from support import Case
from timelines import chrome_items, perfetto_items


class Notes(Case):
    def convert(self, to, data, *options):
        self.said = self.instr("convert", "--to", to, "-o", to, *options, self.write("t", data)).stderr
        return self.dir / to

    def test_every_shape_is_on_both_timelines(self):
        for to, read in [("chrome", chrome_items), ("perfetto", perfetto_items)]:
            inexact = (2 ** 60, float("inf")) if to == "chrome" else ()
            self.assertCountEqual(
                [(i.shape, i.name, i.category, i.start_ns, i.duration_ns, i.values)
                 for i in read(self.convert(to, noted_trace())) if i.category != "timer_cpu"],
                [(*item, {name: str(v) if v in inexact else v for name, v in values.items()})
                 for *item, values in ITEMS])

    def test_they_are_user_events_for_tau(self):
        first, _ = tau_threads(self.convert("tau", noted_trace()))
        events = [(name, value) for name, kind, value, _ in first if kind == "TriggerValue"]
        for event in [("argument: n", -3), ("depth", -4), ("depth", 3), ("mark: say 'hi'", 1),
                      ("timer: a (ns)", 1_999_750), ("event: got", 9)]:
            self.assertIn(event, events)

    def test_a_tau_profile_has_their_statistics(self):
        self.write("app.c", """
            #include <instr.h>
            int main(void) { for (int i = 1; i <= 3; i++) instr_counter("depth", i); }""")
        self.call(self.build("app.c"))
        self.instr("convert", "--to", "tau-profile", "-o", "out")
        self.assertEqual((self.dir / "out/profile.0.0.0").read_text().splitlines()[-3:], [
            "1 userevents", "# eventname numevents max min mean sumsqr", '"depth" 3 3 1 2 14'])

    def test_max_events_thins_the_common_and_keeps_the_rare(self):
        node = NotedNode()
        events = [(0, "+main"), node.argument(SIGNED_ARGUMENT, "n", 2)]
        for i in range(1000):
            events += [(2000 * i, "+f"), node.argument(SIGNED_ARGUMENT, "i", 2 * i),
                       node.number(COUNTER, "depth", i), (2001 * i, "-")]
        data = node.events(*events, note(MARK, b"rare"), (2_000_000, "-")).data()
        items = chrome_items(self.convert("chrome", data, "--max-events", 24))
        self.assertCountEqual([(item.name, item.values) for item in items], [
            ("main", {"n": 1}), ("rare", {}), *[("f", {"i": i}) for i in range(992, 1000)],
            *[("depth", {"value": i}) for i in range(199, 1000, 200)]])
        self.assertIn("992 of 1,001 calls", self.said)
        self.assertIn("995 of 1,001 instants and counter values", self.said)
