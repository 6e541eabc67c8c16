"""Each kind of link gets the runtime that it can use."""
import os
import shlex
import shutil

from wrapped import C_COMPILERS, CALLER, LIBRARY, PROGRAM, WrapperCase


class Linking(WrapperCase):
    def setUp(self):
        super().setUp()
        self.write("app.c", PROGRAM)
        self.write("lib.c", LIBRARY)
        self.write("caller.c", CALLER)

    def test_kinds_of_executable(self):
        for compiler in C_COMPILERS:
            self.cc(compiler, "-c", "-fPIE", "app.c")
            for flags in (["-static"], ["-static-pie"], ["-no-pie"], ["-lc"], ["-static", "-lc"],
                          ["-nodefaultlibs", "-lc"], ["-Wl,--as-needed,--gc-sections,-z,defs"],
                          *([f"-fuse-ld={name}"] for name in ("gold", "lld")
                            if shutil.which(f"ld.{name}"))):
                with self.subTest(compiler=compiler, flags=flags):
                    self.cc(compiler, "app.o", *flags)
                    self.assert_traced()

    def test_static_by_the_linkers_own_flag(self):
        self.write("static.c", PROGRAM)
        self.cc("gcc", "static.c", "-static-libgcc", "-Wl,-static", "-no-pie")
        self.assert_traced()

    def test_code_generation_flags(self):
        for compiler in C_COMPILERS:
            for flags in (["-O2", "-flto"], ["-O2", "-flto", "-static"],
                          ["-fsanitize=address,undefined"],
                          ["-Os", "-fno-pie", "-no-pie", "-fvisibility=hidden"],
                          ["-O1", "-fprofile-arcs", "-fexceptions"]):
                with self.subTest(compiler=compiler, flags=flags):
                    if self.call(compiler, *flags, "app.c", status=None).returncode:
                        self.skipTest("the compiler lacks a part for this")
                    self.assertEqual(self.cc(compiler, *flags, "app.c").stderr, "")
                    self.assert_traced()

    def test_profile_guided_build(self):
        self.cc("gcc", "-O2", "-fprofile-generate", "app.c", "-o", "app")
        self.assert_traced("./app")
        self.assertEqual(self.cc("gcc", "-O2", "-Wall", "-Werror", "-fprofile-use", "app.c", "-o",
                                 "app").stderr, "")
        self.assert_traced("./app")

    def test_partial_link_gets_no_runtime(self):
        self.cc("-r", "lib.c", "caller.c", "-o", "both.o")
        self.assertIn("U __instr_enter", self.call("nm", "both.o").stdout)
        self.cc("both.o")
        self.assertEqual(self.trace("./a.out"), {"main": 1, "twice": 1})

    def test_library_and_executable_share_a_runtime(self):
        for flags in [], ["-nostdlib", "-lc"], ["-nostdlib"]:
            self.cc("-shared", "-fPIC", "lib.c", *flags, "-Wl,-z,defs", "-o", "libtwice.so")
            self.cc("caller.c", "./libtwice.so")
            self.trace("./a.out")
            self.assertEqual(self.paths("traces"), {"main": 1, "main;twice": 1})
            self.call("cc", "caller.c", "./libtwice.so")
            self.assertEqual(self.trace("./a.out"), {"twice": 1})

    def test_executable_without_probes_still_loads_the_runtime_first(self):
        self.call("cc", "-c", "app.c")
        self.cc("-Wl,--as-needed", "-lc", "app.o")
        needed = [line for line in self.call("readelf", "-d", "a.out").stdout.splitlines()
                  if "NEEDED" in line]
        self.assertIn("libinstr.so.0", needed[0])

    def test_program_without_libc(self):
        if os.uname().machine != "x86_64":
            self.skipTest("needs x86-64")
        self.write("bare.c", """\
            static int answer(void) { return 42; }
            void _start(void) { __asm__ volatile("syscall" : : "a"(60), "D"(answer())); }
            """)
        for compiler in C_COMPILERS:
            done = self.cc(compiler, "-nostdlib", "-static", "-fstack-protector-strong", "bare.c")
            self.assertEqual(done.stderr, "")
            self.call("./a.out", status=42)

    def test_flags_for_another_driver(self):
        self.cc("-c", "app.c")
        for kind in [], ["-static"]:
            self.call("g++", "app.o", *kind, *shlex.split(self.cc("--instr-libs", *kind).stdout))
            self.assert_traced()

    def test_ld_run_path_still_counts(self):
        self.call("cc", "-shared", "-fPIC", "lib.c", "-o", "libtwice.so")
        self.cc("caller.c", "-L.", "-ltwice", env={"LD_RUN_PATH": self.dir})
        self.assertEqual(self.trace("./a.out"), {"main": 1})

    def test_library_with_templates_can_be_unloaded(self):
        self.write("plugin.cc",
                   "template <class T> T same(T x) { return x; }\nint one() { return same(1); }\n")
        self.cxx("g++", "-shared", "-fPIC", "plugin.cc", "-o", "plugin.so")
        self.assertNotIn("UNIQUE", self.call("readelf", "--dyn-syms", "plugin.so").stdout)

    def test_feature_probe_links_an_instrumented_library_and_leaves_no_trace(self):
        self.write("conftest.c", CALLER)
        self.cc("-c", "-fPIC", "lib.c")
        self.cc("-shared", "lib.o", "-o", "libtwice.so")
        for library in "lib.o", "./libtwice.so":
            self.cc("conftest.c", library, "-o", "conftest")
            self.call("./conftest")
            self.assertFalse((self.dir / "instr-traces").exists(), library)
