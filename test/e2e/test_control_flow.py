"""The call tree is right after every way of leaving a function, and its depth does not drift."""
from traced import TracedCase, plain, program


class ControlFlow(TracedCase):
    def tree_of(self, scenario, **options):
        """The paths, with `main;<scenario>` spelled as a dot."""
        self.both("control_flow", scenario, **options)
        return {path.replace(f"main;{scenario}", ".", 1): calls
                for path, calls in self.paths().items() if path not in ("main", "destructor")}

    def test_handlers_that_jump_out_of_probes(self):
        for env in ({}, {"INSTR_CLOCK": "system"}):
            tree = self.tree_of("jump_out_of_probes", env=env)
            self.assertEqual(tree[".;after"], 1)
            self.assertGreaterEqual(self.calls()["jump_out"], 2000)
            self.assertLessEqual({path.replace(";jump_out", "") for path in tree},
                                 {".", ".;spin", ".;spin;work", ".;after"})

    def test_handlers_that_drain_under_a_probe(self):
        done = self.call(program("control_flow"), "drain_under_probes")
        self.instr("check")
        self.assertCalls({"work": int(done.stderr), "in_storm": 2000000}, self.calls())
        self.assertEqual(self.paths()["main;drain_under_probes;after"], 1)

    def test_alternate_signal_stack(self):
        self.assertEqual(self.tree_of("alternate_stack"),
                         {".": 1, ".;on_other_stack": 1, ".;on_other_stack;work": 40000,
                          ".;after": 1})

    def test_cancellation_and_destructors_at_thread_exit(self):
        self.assertEqual(self.tree_of("cancellation"),
                         {".": 1, ".;in_thread": 2, "cancelled": 2, "cancelled;blocked": 2,
                          "cancelled;clean_up": 2, "drop": 8})
        self.assertEqual({row["unfinished"] for row in self.table("report")}, {"0"})

    def test_main_thread_leaves_first(self):
        for env in ({}, {"INSTR_FLUSH_INTERVAL": "1s"}):
            self.assertEqual(self.tree_of("main_leaves_first", env=env),
                             {".": 1, "outlive": 1, "outlive;work": 1})

    def test_destructors_after_main(self):
        for flags in [(), ("-static",)]:
            self.assertEqual(self.tree_of("destructors", flags=flags),
                             {".": 1, "at_exit": 1, "at_exit;work": 1, "destructor;work": 40000})
            self.assertEqual(self.table("dump", "--last", 1)[0]["event"], "close")

    def test_a_fiber_that_changes_thread_and_returns(self):
        self.assertEqual(self.tree_of("fiber_changes_thread"), {
            ".": 1, ".;start_fiber": 1, ".;resume": 2, ".;resume;after": 2, ".;in_thread": 1,
            "resuming": 1, "resuming;resume": 1, "resuming;resume;after": 1,
            "twice": 1, "twice;yield": 2, "twice;yield;work": 2})

    def test_many_switches(self):
        for flags in [(), ("-static",)]:
            self.assertEqual(self.tree_of("many_switches", flags=flags), {
                ".": 1, ".;start_fiber": 1, ".;resume": 20000, ".;resume;after": 20000,
                "endless": 1, "endless;yield": 20000, "endless;yield;work": 19999})

    def test_a_jump_out_of_a_fiber(self):
        self.assertEqual(self.tree_of("jump_out_of_fiber", flags=("-U_FORTIFY_SOURCE",)),
                         {".": 1, ".;start_fiber": 1, ".;resume": 1, "give_up": 1, ".;after": 1})

    def test_a_jump_inside_a_library_that_is_not_instrumented(self):
        library = plain("protect", "-shared", "-fPIC")
        self.assertEqual(self.tree_of("jump_in_library", flags=("-Wl,--no-as-needed", library)),
                         {".": 1, ".;failing": 1000, ".;failing;inner": 1000, ".;after": 1})

    def test_recursion_deeper_than_a_block_repeats(self):
        self.both("control_flow", "deep")
        rows = {row["function"]: row for row in self.table("report")}
        self.assertEqual((rows["descend"]["calls"], rows["work"]["calls"]), ("20001", "100000"))
        self.assertEqual(int(rows["descend"]["total_ns"]),
                         int(rows["descend"]["self_ns"]) + int(rows["work"]["total_ns"]))
        self.assertEqual(self.table("dump", "--last", 30000), self.table("dump")[-30000:])
