"""Instr as it is installed: moved, from a package, and through pkg-config, CMake, man and bash."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from mpis import MPIS, launch
from support import BUILD, ROOT, Case, clean_environment

PROGRAM = """
    #include <instr.h>
    #include <stdlib.h>
    int work(void);
    int main(void) { INSTR_REGION("all"); return work(); }
"""
LIBRARY = "int work(void) { return 0; }\n"
PATHS = {"main": 1, "main;all": 1, "main;all;work": 1}


def make(*arguments):
    subprocess.run(["make", "-s", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments],
                   check=True, capture_output=True, env=clean_environment())


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp(prefix="instr-prefix-")).resolve()
        cls.addClassCleanup(shutil.rmtree, folder)
        make("install", f"DESTDIR={folder}/staged", "PREFIX=/opt/instr")
        cls.prefix = (folder / "staged/opt/instr").rename(folder / "moved")

    def setUp(self):
        super().setUp()
        self.write("main.c", PROGRAM)
        self.write("work.c", LIBRARY)
        self.wrapper = self.prefix / "bin/cc-instr"

    def instr(self, *args, **options):
        return self.call(self.prefix / "bin/instr", *args, **options)

    def test_a_moved_prefix_traces_and_needs_nothing_of_the_build(self):
        for flags in ([], ["-static"]):
            self.call(self.wrapper, "main.c", "work.c", *flags)
            self.call("./a.out")
            self.assertEqual(self.paths(), PATHS)
            self.assertNotIn(str(BUILD).encode(), (self.dir / "a.out").read_bytes())
        self.assertRegex(self.instr("--version").stdout, r"^instr \d+\.\d+\.\d+ ")

    def test_other_packages_in_the_prefix_stay_out_of_a_build(self):
        for name in ("include/stdlib.h", "lib/libc.so.6"):
            (self.prefix / name).write_text("#error not this one\n")
            self.addCleanup((self.prefix / name).unlink)
        self.call(self.wrapper, "main.c", "work.c")
        self.call("./a.out")

    def test_pkg_config_links_instrumented_objects(self):
        flags = self.call("pkg-config", "--cflags", "--libs", "instr",
                          env={"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"}).stdout.split()
        self.call(self.wrapper, "-c", "work.c")
        self.call("cc", "main.c", "work.o", *flags)
        self.call("./a.out")
        self.assertEqual(self.paths(), {"work": 1})

    def test_cmake_traces_chosen_targets(self):
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.21)
            project(app C)
            find_package(Instr 0.1 REQUIRED)
            add_library(work STATIC work.c)
            add_executable(traced main.c)
            add_executable(plain main.c)
            target_link_libraries(traced work)
            target_link_libraries(plain work Instr::header)
            instr_trace(work traced OPTIONS --instr-strict)
            install(TARGETS plain)
        """)
        self.call("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call("cmake", "--build", "out")
        self.call("cmake", "--install", "out", "--prefix", "there")
        for program, paths in [("out/traced", PATHS), ("out/plain", {"work": 1}), ("there/bin/plain", {"work": 1})]:
            self.call(program)
            self.assertEqual(self.paths(), paths)

    @unittest.skipUnless(MPIS, "no MPI is installed")
    def test_cmake_records_the_mpi_calls_of_a_static_library(self):
        self.write("work.c", "#include <mpi.h>\nint work(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n")
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.21)
            project(app C)
            find_package(Instr REQUIRED)
            find_package(MPI REQUIRED)
            add_library(work STATIC work.c)
            instr_trace(work)
            target_link_libraries(work PRIVATE m MPI::MPI_C)
            add_executable(plain main.c)
            target_link_libraries(plain work)
        """)
        self.call("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DMPI_C_COMPILER={MPIS[0].cc}")
        self.call("cmake", "--build", "out")
        launch(self, MPIS[0], "-n", 1, "out/plain")
        self.assertEqual(self.paths(), {"work": 1, "work;MPI_Init": 1, "work;MPI_Finalize": 1})

    def test_a_tilde_is_the_home_folder(self):
        planned = self.call("make", "-n", "-C", ROOT, "uninstall", "PREFIX=~/.local", env={"HOME": "/home/me"})
        self.assertIn("'/home/me/.local'", planned.stdout)

    def test_the_runtime_is_versioned_and_exports_only_its_interface(self):
        library = self.prefix / "lib/libinstr.so"
        dynamic = self.call("readelf", "-d", library).stdout
        self.assertEqual(re.findall(r"\[(lib.*)\]", dynamic), ["libc.so.6", "libinstr.so.0"])

        def exports(path):
            lines = self.call("nm", "-D", "--defined-only", path).stdout.splitlines()
            return {line.split()[2].split("@")[0] for line in lines if line.split()[1] != "A"}

        of_libc = exports(self.call("cc", "-print-file-name=libc.so.6").stdout.strip())
        others = {name for name in exports(library) - of_libc if not name.startswith("__instr_")}
        self.assertEqual(others, {"__gmon_start__"})

    def test_every_command_has_help_with_an_example_and_a_manual_page(self):
        commands = re.findall(r"^  ([a-z]+) ", self.instr("--help").stdout.split("Commands:")[1], re.M)
        self.assertIn("report", commands)
        page = (self.prefix / "share/man/man1/instr.1").read_text()
        for command in commands:
            self.assertRegex(self.instr(command, "--help").stdout, f"Example:\n  .*instr {command}")
            self.assertIn(f'.SH "INSTR {command.upper()}"', page)
        self.assertIn(r"\-\-instr\-select", (self.prefix / "share/man/man1/c++-instr.1").read_text())

    def test_bash_completes_commands_options_and_choices(self):
        for words, expected in [("instr repo", "report"), ("instr report --comp", "--compensate"),
                                ("instr convert --to per", "perfetto"), ("instr ctl 1 sn", "snapshot")]:
            *_, before, last = words.split()
            script = (f". '{self.prefix}/share/bash-completion/completions/instr'; COMP_WORDS=({words}); "
                      f"COMP_CWORD={words.count(' ')}; _instr '{self.prefix}/bin/instr' {last} {before}; "
                      'echo "${COMPREPLY[@]}"')
            self.assertEqual(sorted(self.call("bash", "-c", script).stdout.split()), expected.split())

    def test_uninstall_removes_what_was_installed_and_no_more(self):
        mine = self.write("prefix/share/doc/instr/mine.txt", "mine")
        make("install", f"PREFIX={self.dir}/prefix")
        make("uninstall", f"PREFIX={self.dir}/prefix")
        self.assertEqual([p for p in (self.dir / "prefix").rglob("*") if not p.is_dir()], [mine])

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_debian_package(self):
        make("deb")
        package = max(BUILD.glob("instr_*.deb"), key=os.path.getmtime)
        self.assertRegex(self.call("dpkg-deb", "-f", package, "Depends").stdout, "libclang.*libglib")
        self.call("dpkg-deb", "-x", package, "root")
        self.call("root/usr/bin/c++-instr", "-xc++", "main.c", "work.c")
        self.call("./a.out")
        self.assertEqual(self.paths()["main;all;work()"], 1)
