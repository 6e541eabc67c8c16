"""The wrapper behaves as the compiler does, whatever the command line."""
import os
import shutil
import signal
import subprocess
import time

from support import BUILD, CC_INSTR, clean_environment
from wrapped import C_COMPILERS, LIBRARY, PROGRAM, WrapperCase, needs


class LikeTheCompiler(WrapperCase):
    def setUp(self):
        super().setUp()
        self.write("inc/a b.h", "#define ZERO 0\n")
        self.write("app.c", '#include "inc/a b.h"\n' + PROGRAM)
        self.write("src/lib.c", LIBRARY)
        self.write("warns.c", """\
            #warning careful
            #pragma message "hello"
            int f(int x) { int unused; if (x) return 1; }
            """)
        self.write("broken.c", "int f(void) { return missing; }\n")
        self.write("out/.keep", "")

    def test_warnings_and_errors(self):
        for args in (["-Wall", "-c", "warns.c"], ["-Wall", "-Werror", "-c", "warns.c"],
                     ["-Wall", "warns.c", "app.c"], ["-Wall", "-Werror", "warns.c", "app.c"],
                     ["-c", "broken.c"], ["-w", "-c", "broken.c"], ["broken.c", "app.c"],
                     ["-c", "broken.c", "app.c"], ["-c", "app.c", "-lm", "-Werror"],
                     ["app.c", "-lm", "-L.", "-Wl,-O1", "-pie", "-Werror"]):
            self.assert_like_compiler(*args)

    def test_bad_commands(self):
        for args in ([], ["-c", "absent.c"], ["-c", "app.c", "--no-such-flag"],
                     ["-c", "app.c", "-o"],
                     ["-c", "app.c", "src/lib.c", "-o", "one.o"],
                     ["-c", "app.c", "-include", "absent.h"],
                     ["-c", "@absent"], ["app.c", "absent.o"]):
            self.assert_like_compiler(*args)

    def test_dependency_files(self):
        for args in (["-c", "-MD", "app.c"], ["-c", "-MMD", "-MP", "app.c", "-o", "out/x y$.o"],
                     ["-c", "-MD", "-MF", "out/deps.d", "-MT", "goal", "app.c"],
                     ["-c", "-Wp,-MMD,out/.k.d", "app.c", "-o", "out/k.o"],
                     ["-c", "-MMD", "app.c", "src/lib.c"], ["-MMD", "app.c", "-o", "out/app"],
                     ["-MMD", "app.c"],
                     ["-w", "-c", "-MMD", "app.c", "-o", "out/quiet.o"]):
            self.assert_like_compiler(*args)

    def test_dependency_file_from_the_environment(self):
        for quiet in [], ["-w"]:
            self.assert_like_compiler("-c", "app.c", *quiet,
                                      env={"DEPENDENCIES_OUTPUT": "out/env.d"})

    def test_side_files(self):
        for args in (["-c", "--coverage", "-g", "-gsplit-dwarf", "-fstack-usage", "app.c", "-o",
                      "out/x.o"],
                     ["--coverage", "app.c", "src/lib.c", "-o", "out/app"]):
            self.assert_like_compiler(*args)

    def test_commands_that_make_no_object(self):
        for args in (["-E", "app.c"], ["-S", "app.c", "-o", "-"], ["-MM", "app.c"], ["--version"],
                     ["-fsyntax-only", "warns.c"], ["-print-search-dirs"],
                     ["inc/a b.h", "-o", "h.gch"]):
            self.assert_like_compiler(*args)

    def test_link_error_is_the_linkers(self):
        done = self.cc("src/lib.c", status=1)
        self.assertIn("undefined reference to `main'", done.stderr)
        self.assertNotIn("cc-instr", done.stderr)


class CommandLines(WrapperCase):
    def setUp(self):
        super().setUp()
        self.source = self.write("app.c", PROGRAM).read_text()

    def test_standard_input(self):
        for compiler in C_COMPILERS:
            for name in "-", "/dev/stdin":
                self.cc(compiler, "-x", "c", name, input=self.source)
                self.assert_traced()
        self.assert_like_compiler("-Wall", "-c", "-xc", "-", input="int f(void) { int x; }\n")

    def test_a_source_is_not_written_over(self):
        source = self.write("app.c", PROGRAM).read_text()
        for flags in ([], ["-c"]):
            self.assertIn("is the same as output", self.cc("gcc", *flags, "app.c", "-o", "app.c", status=1).stderr)
            self.assertEqual((self.dir / "app.c").read_text(), source)

    def test_the_assembler_finds_included_files(self):
        self.write("assets/data.bin", "x")
        self.write("app.c", f'__asm__(".data\\n.incbin \\"data.bin\\"\\n.text");\n{PROGRAM}')
        for compiler in C_COMPILERS:
            self.cc(compiler, "--instr-strict", "-Iassets", "app.c")
            self.assert_traced()

    def test_language_flags(self):
        self.write("app.txt", PROGRAM)
        self.write("extra.S",
                   "#define NAME extra\n.globl NAME\nNAME: .long 1\n.section .note.GNU-stack\n")
        for compiler in "gcc", "g++", "clang":
            done = self.cc(compiler, "-x", "c", "app.txt", "-x", "none", "extra.S")
            self.assertEqual(done.stderr, "")
            self.assert_traced()

    def test_cxx_driver_takes_c_for_cxx(self):
        self.write("lib.c", LIBRARY)
        self.assertEqual(self.selected("g++", "lib.c"), {"twice(int)"})

    def test_preprocessed_input(self):
        for flags in [], ["-P", "-C"]:
            self.call("gcc", "-E", *flags, "app.c", "-o", "app.i")
            self.cc("app.i")
            self.assert_traced()

    def test_response_files(self):
        self.write("odd 'name'.c", '#if N != 3\n#error\n#endif\n' + PROGRAM)
        self.write("inner", b"\xef\xbb\xbf'-DN=1 + 2'\r\n--instr-exclude=main\r\n")
        self.write("outer", '@inner "odd \'name\'.c"\n-o my\\ app')
        self.cc("@outer")
        self.assertEqual(self.trace("./my app"), {"work": 1})

    def test_response_file_longer_than_a_command_can_be(self):
        self.cc("-c", "app.c")
        self.call("ar", "rc", "empty.a")
        self.write("long", "app.o\n" + ("./" * 1500 + "empty.a\n") * 800)
        self.cc("@long")
        self.assert_traced()

    def test_compiler_from_the_environment(self):
        self.write("my tools/cc", '#!/bin/sh\nexec gcc "$@"\n').chmod(0o755)
        for setting in "gcc -O1", self.dir / "my tools/cc", f"{CC_INSTR} gcc":
            self.cc("app.c", env={"INSTR_CC": setting})
            self.assert_traced()

    def test_executable_source_is_not_taken_for_a_compiler(self):
        (self.dir / "app.c").chmod(0o755)
        self.cc("./app.c")
        self.assert_traced()

    def test_bad_settings_are_named(self):
        for args, env, status, message in (
                (["--instr-typo"], {}, 1, "unknown option '--instr-typo'"),
                (["--instr-select"], {}, 1, "--instr-select=FILE"),
                ([], {"INSTR_FLAGS": "-O2"}, 1, "INSTR_FLAGS: '-O2'"),
                ([], {"INSTR_CC": "no-such-cc"}, 127, "cannot run 'no-such-cc'"),
                ([], {"INSTR_CC": CC_INSTR}, 1, "is the wrapper itself"),
                (["--instr-\x1b[2J"], {}, 1, "--instr-\\x1b[2J")):
            self.assertIn(message, self.cc("-c", "app.c", *args, env=env, status=status).stderr)

    def test_keep(self):
        self.write("out/app.instr.i", "stale " * 10000)
        self.cc("-c", "app.c", "-o", "out/app.o", "--instr-keep")
        kept = (self.dir / "out/app.instr.i").read_text()
        self.assertIn("__instr_enter(", kept)
        self.assertNotIn("stale", kept)

    def test_no_warnings_compiles_once(self):
        self.write("warns.c", "int f(void) { int unused; return 0; }\n")
        done = self.cc("-Wall", "-MD", "-c", "warns.c", "--instr-no-warnings")
        self.assertEqual(done.stderr, "")
        self.assertTrue(self.has_probes("warns.o"))
        self.assertTrue((self.dir / "warns.d").read_text().startswith("warns.o: warns.c"))

    def test_prefix_can_move(self):
        prefix = self.dir / "new, odd place"
        for folder in "bin", "lib", "libexec":
            shutil.copytree(BUILD / folder, prefix / folder, symlinks=True)
        (self.dir / "link").symlink_to(prefix / "bin/cc-instr")
        self.call("./link", "app.c")
        self.assertIn(str(prefix / "lib"), self.call("ldd", "a.out").stdout)
        self.assert_traced()

    def test_objects_are_reproducible(self):
        for compiler in C_COMPILERS:
            for flags in ["-g3"], ["-O2", "-g", "-flto" if compiler == "clang" else "-fPIC"]:
                objects = []
                for top in self.dir / "one", self.dir / "other":
                    self.write(top / "src/app.c", PROGRAM)
                    self.write(top / "build/.keep", "")
                    self.cc(compiler, *flags, f"-ffile-prefix-map={top}/build=.", "-c",
                            "../src/app.c", cwd=top / "build")
                    objects.append((top / "build/app.o").read_bytes())
                self.assertEqual(objects[0], objects[1], (compiler, flags))

    @needs("gdb")
    def test_gdb_sees_the_same_lines(self):
        self.write("steps.c", """\
            static int leaf(int x)
            {
                return x * 2;
            }
            int main(void)
            {
                int a = leaf(1);
                return a - 2;
            }
            """)
        script = [word for c in ("break main", "run", "step", "bt", "step", "step")
                  for word in ("-ex", c)]
        for compiler in C_COMPILERS:
            sessions = []
            for wrapper in [], [CC_INSTR]:
                self.call(*wrapper, compiler, "-gdwarf-4", "steps.c")
                lines = self.call("gdb", "-batch", "-nx", *script, "a.out").stdout.splitlines()
                sessions.append([line.split(" in ")[-1] for line in lines if line.endswith(";")
                                 or "steps.c" in line])
            self.assertIn("leaf (x=1) at steps.c:3", sessions[0])
            self.assertEqual(sessions[1][1:], sessions[0][1:])  # the first has an address

    def test_gcov_sees_only_the_users_functions(self):
        for level in "-O0", "-O2":
            self.cc("gcc", level, "--coverage", "app.c", "-o", "app")
            self.assert_traced("./app")
            report = self.call("gcov", "-fn", "app.c").stdout.splitlines()
            self.assertEqual({line for line in report if line.startswith(("Function", "File"))},
                             {"Function 'main'", "Function 'work'", "File 'app.c'"})


class Fallback(WrapperCase):
    def assert_falls_back(self, text, cause, *flags, name="odd.c"):
        self.write(name, text)
        warning = self.cc("gcc", *flags, "-c", name, "-o", "odd.o").stderr
        self.assertIn(f"warning: {name} is not instrumented: ", warning)
        self.assertIn(cause, warning)
        self.assertIn(b"twice", (self.dir / "odd.o").read_bytes())
        self.assertFalse(self.has_probes("odd.o"))
        (self.dir / "odd.o").unlink()
        error = self.cc("gcc", *flags, "-c", name, "-o", "odd.o", "--instr-strict", status=1).stderr
        self.assertEqual(error, warning.replace("warning", "error"))
        self.assertFalse((self.dir / "odd.o").exists())

    def test_libclang_crash(self):
        self.assert_falls_back(LIBRARY + "#pragma clang __debug parser_crash\nint x;\n", "crashed")

    def test_rewritten_text_that_does_not_compile(self):
        self.assert_falls_back("int __instr_sites;\n" + LIBRARY, "rejects the rewritten text")

    def test_foreign_target(self):
        if os.uname().machine != "x86_64":
            self.skipTest("needs -m32")
        self.assert_falls_back(LIBRARY, "no runtime for this target", "-m32")
        self.cc("-m32", "-c", "odd.c")
        self.cc("-m32", "-shared", "-nostdlib", "odd.o")

    def test_module_unit(self):
        self.assert_falls_back("export module m;\nexport " + LIBRARY, "module", "-std=c++20",
                               "-fmodules-ts", name="odd.cc")

    def test_macros_of_a_target_pragma_stay_right(self):
        if os.uname().machine != "x86_64":
            self.skipTest("needs x86")
        self.write("app.c",
                   '#pragma GCC target("sse4.2")\n#ifdef __SSE4_2__\nint main(void) { return 0; }\n'
                            '#else\nint main(void) { return 1; }\n#endif\n')
        self.cc("gcc", "app.c")
        self.call("./a.out")

    def test_macros_of_an_optimize_pragma_stay_right(self):
        self.write("app.c", '#pragma GCC optimize("fast-math")\n#ifdef __FAST_MATH__\n'
                            'int main(void) { return 0; }\n#else\nint main(void) { return 1; }\n#endif\n')
        self.cc("gcc", "app.c")
        self.call("./a.out")

    def test_one_bad_file_leaves_the_others_traced(self):
        self.write("app.c", PROGRAM)
        self.write("odd.c", "int __instr_sites;\n" + LIBRARY)
        done = self.cc("odd.c", "app.c", "--instr-list")
        self.assertIn("odd.c:0\t*\tskipped\t", done.stdout)
        self.assertEqual(done.stderr.count("not instrumented"), 1)
        self.assert_traced()

    def test_function_that_libclang_loses_is_named(self):
        self.write("lost.cc", """\
            int kept() { return 1; }
            template <int N> struct Box { int get(); };
            template <> int Box<__builtin_has_attribute(int, packed)>::get() { return 2; }
            """)
        done = self.cc("g++", "-c", "lost.cc", "--instr-list")
        self.assertRegex(done.stderr,
                         r"lost.cc:3: 'get' is not traced: libclang reports at lost.cc:3: ")
        self.assertIn("kept()\ttraced", done.stdout)
        self.cc("g++", "-c", "lost.cc", "--instr-strict", status=1)


class TemporaryFiles(WrapperCase):
    def setUp(self):
        super().setUp()
        self.temporary = self.dir / "tmp"
        self.temporary.mkdir()
        self.write("app.c", PROGRAM)

    def test_none_after_success_or_failure_and_none_beside_the_source(self):
        self.write("src/good.c", LIBRARY)
        self.write("src/bad.c", "int f(void) { oops }\n")
        before = (self.dir / "src").stat().st_mtime_ns
        self.cc("-c", "src/good.c", "src/bad.c", env={"TMPDIR": self.temporary}, status=1)
        self.assertTrue(self.has_probes("good.o"))
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual((self.dir / "src").stat().st_mtime_ns, before)

    def test_unusable_tmpdir(self):
        self.cc("app.c", env={"TMPDIR": self.dir / "absent"})
        self.assert_traced()

    def test_none_after_a_signal(self):
        # The untouched compile hangs until the other one has written the object.
        self.write("slow-cc",
                   '#!/bin/sh\ncase "$*" in *untouched*) exec sleep 60;; esac\nexec gcc "$@"\n').chmod(0o755)
        for number, kill in (signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill):
            wrapper = subprocess.Popen([CC_INSTR, "./slow-cc", "-c", "app.c"], cwd=self.dir,
                                       start_new_session=True,
                                       env=clean_environment(TMPDIR=self.temporary),
                                       preexec_fn=lambda: signal.signal(signal.SIGINT,
                                                                        signal.SIG_DFL))
            while not (self.dir / "app.o").exists() and wrapper.poll() is None:
                time.sleep(0.01)
            kill(wrapper.pid, number)
            self.assertEqual(wrapper.wait(30), -number)
            self.assertEqual(list(self.temporary.iterdir()), [])
            self.assertFalse((self.dir / "app.o").exists())
