"""Each process is a node of the same run, and knows its parent."""
import os
import shutil
import stat
import subprocess
import unittest

from support import clean_environment
from traced import TracedCase, native_only, plain, program

needs_root = unittest.skipUnless(os.geteuid() == 0, "needs to change user")


class Processes(TracedCase):
    def family(self):
        return [(node["node"], node["parent"]) for node in self.nodes()]

    def test_calls_before_a_fork_count_once_and_children_hang_under_them(self):
        for flags in [(), ("-static",)]:
            self.both("processes", "forks", flags=flags)
            self.assertEqual(self.family(), [("0", ""), ("1", "0"), ("2", "1")])
            self.assertEqual(self.paths(), {
                "main": 1, "main;forks": 1, "main;forks;work": 11, "main;forks;reap": 3,
                "main;forks;in_child": 2, "main;forks;in_child;work": 60000})

    @native_only
    def test_forks_that_skip_the_handlers(self):
        self.both("processes", "fork_without_handlers")
        self.assertEqual(self.family(), [("0", ""), ("1", "0"), ("2", "0")])
        self.assertCalls({"main": 1, "in_child": 2, "work": 90010}, self.calls())

    def test_a_handler_that_forks_inside_a_probe(self):
        self.assertEqual(self.both("processes", "forks_in_handler").stdout, "0\n")

    def test_a_fiber_that_a_grandchild_resumes_keeps_its_name(self):
        self.both("processes", "forks_with_waiting_fiber")
        self.assertCalls({"fiber": 1, "fiber;work": 1}, self.paths())

    def test_a_child_writes_only_the_names_that_it_uses(self):
        self.both("processes", "forks_with_waiting_fiber")
        self.assertEqual([b"\tfiber\t" in file.read_bytes() for file in self.node_files()].count(True), 2)
        self.assertEqual(len(self.node_files()), 3)

    def test_a_fork_with_no_descriptor_to_spare(self):
        self.both("processes", "forks_at_descriptor_limit")
        self.assertEqual(self.calls()["work"], 30000)

    def test_the_parent_of_a_daemon_has_exited(self):
        self.both("processes", "becomes_daemon")
        self.assertEqual([node["end"] for node in self.nodes()], ["_exit", "exit"])

    def test_no_buffer_file_outlives_an_exec(self):
        (self.dir / "buffers").mkdir()
        self.call(program("processes"), "execs", env={"INSTR_BUFFER_DIR": self.dir / "buffers"})
        self.assertEqual(os.listdir(self.dir / "buffers"), [])
        self.instr("check")

    def test_fork_while_another_thread_records(self):
        self.both("processes", "fork_beside_threads")
        self.assertCalls({"main;fork_beside_threads;in_child;work": 900000}, self.paths())

    def test_children_that_start_together_get_numbers_of_their_own(self):
        self.both("processes", "many_forks", 60)
        self.assertEqual(self.family(), [("0", "")] + [(str(n), "0") for n in range(1, 61)])
        self.assertEqual(self.calls()["work"], 60)

    def test_a_child_without_events_writes_no_file(self):
        self.both("processes", "silent_child")
        self.assertEqual(len(self.node_files()), 1)

    @native_only
    def test_new_images_join_the_run(self):
        for scenario in ["vforks", "execs", "spawns", "shells"]:
            with self.subTest(scenario):
                self.both("processes", scenario)
                self.assertEqual(self.family(), [("0", ""), ("1", "0")])
                self.assertEqual(self.paths()["main;child;in_child;work"], 30000)
                self.assertEqual(self.nodes()[0]["end"], "exec" if scenario == "execs" else "exit")

    @native_only
    def test_the_stack_is_right_after_vfork(self):
        self.both("processes", "vforks")
        self.assertCalls({"main;vforks;after": 1}, self.paths())

    @native_only
    def test_a_traced_image_joins_with_an_environment_of_its_own(self):
        other = shutil.copy(program("processes"), self.dir / "other")
        for scenario, name in [("execs_bare", other), ("spawns_bare", "other")]:
            with self.subTest(scenario):
                shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
                self.call(program("processes"), scenario, name, env={"PATH": f"/bin:{self.dir}"})
                self.assertEqual(self.family(), [("0", ""), ("1", "0")])

    def test_an_untraced_image_gets_exactly_the_environment_it_was_given(self):
        self.assertEqual(self.both("processes", "execs_env").stdout, "A=1\n")

    def test_a_child_with_another_folder_starts_its_own_run(self):
        self.call(program("processes"), "other_dir")
        self.assertNotIn("child", self.calls())
        self.assertEqual(self.calls("elsewhere")["child"], 1)

    def test_runs_that_start_together_do_not_mix(self):
        runs = [subprocess.Popen([program("processes"), "forks"], cwd=self.dir,
                                 env=clean_environment()) for _ in range(12)]
        self.assertEqual([run.wait() for run in runs], [0] * 12)
        folders = list((self.dir / "instr-traces").iterdir())
        self.assertEqual([self.calls(folder)["work"] for folder in folders], [60011] * 12)

    def test_runs_that_choose_one_name_do_not_mix(self):
        """As happens with the same process id on two hosts, or in two containers."""
        for run_id in (111, 222):
            self.call(program("processes"), "forks",
                      env={"INSTR_RUN": f"4294967295:{run_id}:0:{self.dir}/runs/same"})
        folders = sorted((self.dir / "runs").iterdir())
        self.assertEqual([len(self.nodes(folder)) for folder in folders], [3, 3])

    def test_only_the_owner_can_read_a_run(self):
        self.call(program("processes"), "child", umask=0)
        file = self.node_files()[0]
        self.assertRegex(file.parent.name, r"^processes-\d{8}-\d{6}-\d+$")
        self.assertEqual(os.listdir(file.parent), ["node-0000.trc"])
        self.assertEqual([stat.S_IMODE(p.stat().st_mode) for p in (file.parent, file)],
                         [0o700, 0o600])

    @needs_root
    @native_only
    def test_a_daemon_goes_on_tracing_without_its_privileges(self):
        for env in ({}, {"INSTR_FLUSH_INTERVAL": "5ms"}):
            self.both("processes", "daemonize", 0, env=env)
            self.assertCalls({"serve": 2, "work": 400000}, self.calls())

    @needs_root
    def test_its_children_are_reported_as_missing(self):
        done = self.both("processes", "daemonize", 3, whole=False)
        self.assertRegex(done.stderr, r"\Ainstr: cannot create .*Permission denied.*\n\Z")
        self.assertIn("3 child processes could not create", self.instr("check", status=1).stderr)

    @needs_root
    def test_so_are_children_in_another_root(self):
        self.call(program("processes"), "forks_in_jail")
        self.assertEqual(os.listdir(self.dir / "jail"), [])
        self.assertIn("1 child process could not create", self.instr("check", status=1).stderr)

    @needs_root
    @native_only
    def test_so_are_the_traced_programs_that_it_runs(self):
        self.call(program("processes", "-static"), "execs_as_nobody")
        self.assertIn("2 child processes could not create", self.instr("check", status=1).stderr)


class Plugins(TracedCase):
    def test_loading_and_unloading(self):
        plugin = program("plugin", "-shared", "-fPIC")
        for host, prefix in [(program, "main;plugins;use_plugin;"), (plain, "")]:
            with self.subTest(host=host.__name__):
                shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
                self.assertEqual(self.call(host("processes"), "plugins", plugin).stdout, "1\n")
                self.instr("check")
                self.assertCalls({f"{prefix}plugin_loaded": 4, f"{prefix}plugin_unloaded": 4,
                                  f"{prefix}plugin_run;plugin_step": 40000, "plugin_fiber": 4},
                                 self.paths())
                self.assertEqual(self.nodes()[0]["end"], "exit")

    def test_a_host_that_mocks_the_clock_and_frees_its_environment(self):
        self.call(plain("odd_host", "-rdynamic"), program("plugin", "-shared", "-fPIC"))
        self.assertEqual(self.calls()["plugin_step"], 10000)

    def test_a_crash_of_an_untraced_host_is_recorded(self):
        self.call(plain("processes"), "crash_after_plugin", program("plugin", "-shared", "-fPIC"),
                  status=-11)
        self.assertEqual((self.nodes()[0]["end"], self.calls()["plugin_step"]), ("signal", 10000))
