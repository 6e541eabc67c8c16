"""The runtime's promises, at sizes that take minutes."""
import test_deaths
from traced import program


class Stress(test_deaths.Killing):
    def test_1000_kills_at_random_moments(self):
        self.kill_at_random(1000, seed=3)

    def test_200_kills_with_buffers_on_the_host(self):
        self.kill_at_random(200, seed=4, env={"INSTR_BUFFER_DIR": self.dir})

    def test_200_kills_in_each_mode_that_keeps_totals(self):
        for env in [{"INSTR_MODE": "profile"}, {"INSTR_BUDGET": "5%"}, {"INSTR_MAX_SIZE": "128K"},
                    {"INSTR_MODE": "profile", "INSTR_BUDGET": "50%", "INSTR_BUFFER_DIR": self.dir}]:
            self.kill_at_random(200, seed=5, env=env)

    def test_2000_live_threads(self):
        self.assertEqual(self.both("unobtrusive", "live_threads", 2000).stdout, "0 3\n")
        self.assertEqual(self.paths()["waiting;work"], 2000 * 1500)

    def test_100000_short_threads(self):
        pages_gained = int(self.call(program("unobtrusive"), "short_threads", 100000).stdout)
        self.assertLess(pages_gained, 2000)
        self.instr("check")
        self.assertEqual((self.paths()["brief;work"], len(self.threads())), (100000, 100001))

    def test_1000_forks(self):
        self.both("processes", "many_forks", 1000)
        self.assertEqual((self.paths()["main;many_forks;work"], len(self.nodes())), (1000, 1001))

    def test_100000_functions(self):
        names = [f"f{number}" for number in range(100000)]
        source = self.write("many.c", "".join(f"void {name}(void) {{}}\n" for name in names) + f"""
            void (*const all[])(void) = {{{",".join(names)}}};
            int main(void) {{ for (int i = 0; i < 300000; i++) all[i % 100000](); }}""")
        self.call(self.wrapper_for(source), "-w", source, "-o", "many", timeout=900)
        self.call("./many")
        self.instr("check")
        self.instr("merge", "-o", "merged")
        for trace in ("instr-traces", "merged"):
            self.assertEqual(self.calls(trace), {"main": 1, **dict.fromkeys(names, 3)})
