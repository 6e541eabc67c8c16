"""The traced program behaves as it does untraced."""
import os
import pty
import shutil
import unittest

from support import BUILD
from traced import TracedCase, native_only, plain, program


class Unobtrusive(TracedCase):
    def test_no_malloc(self):
        self.assertEqual(self.both("unobtrusive", "heap").stdout, "0\n")

    def test_errno_is_kept(self):
        self.assertEqual(self.both("unobtrusive", "keep_errno").stdout, "33\n")

    def test_no_cancellation_point(self):
        self.assertEqual(self.both("unobtrusive", "no_cancellation_point").stdout, "1\n")

    def test_little_stack(self):
        self.assertLess(int(self.call(program("unobtrusive"), "stack_use").stdout), 2048)

    def test_signal_dispositions_are_the_programs_own(self):
        for flags in [(), ("-static",)]:
            self.both("unobtrusive", "dispositions", flags=flags)

    def test_no_descriptor_for_a_thread_and_none_in_the_way(self):
        self.assertEqual(self.both("unobtrusive", "live_threads", 100).stdout, "0 3\n")
        self.assertEqual(self.calls()["work"], 150000)

    @native_only
    def test_threads_that_have_ended_cost_only_their_events(self):
        pages_gained = int(self.call(program("unobtrusive"), "short_threads", 3000).stdout)
        self.assertLess(pages_gained, 2000)
        self.assertLess(self.node_files()[0].stat().st_size, 3000 * 200 + 500000)
        self.assertEqual((self.paths()["brief;work"], len(self.threads())), (3000, 3001))

    def test_descriptors_that_are_taken_from_under_us(self):
        self.assertEqual(self.both("unobtrusive", "takes_every_descriptor").stdout, "0\n")
        self.assertEqual(self.calls()["work"], 300000)

    def test_the_programs_own_libc_functions_are_not_called(self):
        self.both("own_libc", flags=("-fno-builtin",))
        self.assertEqual(self.calls(), {"main": 1, "work": 100000, "close": 1})

    def test_the_auxiliary_vector_still_follows_the_environment(self):
        self.assertIn("page size", self.both("unobtrusive", "auxiliary_vector").stdout)

    def test_a_process_title_can_be_set(self):
        self.assertEqual(self.both("unobtrusive", "process_title").stdout, "renamed\n")

    def test_the_runtime_needs_libc_alone(self):
        dynamic = self.call("readelf", "-d", BUILD / "lib/libinstr.so").stdout
        needed = [line.split("[")[1] for line in dynamic.splitlines() if "(NEEDED)" in line]
        self.assertEqual([name for name in needed if not name.startswith("ld-linux")],
                         ["libc.so.6]"])

    def test_one_line_at_exit_on_a_terminal(self):
        reading_end, terminal = pty.openpty()
        self.call(program("processes"), "forks", stderr=terminal)
        os.close(terminal)
        with os.fdopen(reading_end, "rb", buffering=0) as screen:
            shown = screen.read(4096).decode()
        size = sum(file.stat().st_size for file in self.node_files())
        self.assertEqual(shown, f"instr: trace in {self.node_files()[0].parent} "
                                f"({size // 100 / 10} kB)\r\n")

    @unittest.skipUnless(os.geteuid() == 0, "needs to give a file away")
    @native_only
    def test_a_set_uid_program_writes_nothing(self):
        if os.statvfs(self.dir).f_flag & os.ST_NOSUID:
            self.skipTest("the folder does not honour set-uid")
        self.dir.chmod(0o777)
        app = shutil.copy(program("unobtrusive", "-static"), self.dir / "app")
        os.chown(app, 65534, 65534)
        os.chmod(app, 0o4755)
        done = self.call(app, "many_calls", 1000, env={"INSTR_DIR": "traces", "INSTR_CLOCK": "bad"})
        self.assertEqual((done.stdout, done.stderr), ("done\n", ""))
        self.assertEqual(os.listdir(self.dir), ["app"])

    def test_a_program_without_events_writes_nothing(self):
        self.call(plain("unobtrusive"), "many_calls", 10,
                  env={"LD_PRELOAD": BUILD / "lib/libinstr.so"})
        self.assertEqual(os.listdir(self.dir), [])
