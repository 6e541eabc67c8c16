"""Real build systems, with nothing changed but the compiler's name."""
import shutil

from support import CC_INSTR, CXX_INSTR
from wrapped import C_COMPILERS, CXX_COMPILERS, PROGRAM, WrapperCase, needs

WRAPPERS = {"CC": CC_INSTR, "CXX": CXX_INSTR}
CALLS = {"main": 1, "sum(int)": 2, "part": 1, "twice": 1}


class Project(WrapperCase):
    """A C library and a C++ program, in a folder with a space, sharing a header."""

    def setUp(self):
        super().setUp()
        self.write("my src/twice.c", "int twice(int x) { return 2 * x; }\n")
        self.write("my src/pch/sum.h", """\
            #ifndef SUM_H
            #define SUM_H
            #include <ctype.h>
            inline int sum(int n) { int s = 0; while (n) s += n--; return s; }
            extern "C" int twice(int), part(void);
            #endif
            """)
        self.write("my src/part.cc",
                   '#include "../my src/pch/sum.h"\nint part(void) { return sum(2); }\n')
        self.write("my src/app.cc",
                   '#include "pch/sum.h"\nint main() { return twice(sum(3)) + part() - 15; }\n')

    def assert_built(self, log, program="build/app"):
        self.assertNotIn("-instr: ", log)
        self.assertEqual(list(self.dir.rglob("instr-traces")), [])
        self.assertEqual(self.trace(program), CALLS)
        self.assertEqual(len(self.table("report", "traces")), len(CALLS))

    def output_of(self, *argv, **options):
        done = self.call(*argv, **options)
        return done.stdout + done.stderr

    def test_make(self):
        self.write("my src/Makefile", "app: app.o part.o twice.o\n\t$(CXX) $^ -o $@\n")
        log = self.output_of("make", "-j3", "-C", "my src",
                             *(f"{k}={v}" for k, v in WRAPPERS.items()))
        self.assert_built(log, "my src/app")

    def cmake(self, *settings):
        self.write("my src/CMakeLists.txt", """\
            cmake_minimum_required(VERSION 3.16)
            project(sample C CXX)
            include(CheckCSourceRuns)
            check_c_source_runs("int main(void) { return 0; }" RUNS)
            if(NOT RUNS OR CMAKE_C_IMPLICIT_LINK_LIBRARIES MATCHES instr)
              message(FATAL_ERROR "a feature probe gave another answer")
            endif()
            add_library(twice SHARED twice.c)
            add_executable(app app.cc part.cc)
            target_precompile_headers(app PRIVATE pch/sum.h)
            target_link_libraries(app twice)
            install(TARGETS app twice)
            """)
        self.call("cmake", "-S", "my src", "-B", "build", f"-DCMAKE_INSTALL_PREFIX={self.dir}/usr",
                  "-DCMAKE_INSTALL_LIBDIR=lib", "-DCMAKE_INSTALL_RPATH=$ORIGIN/../lib", *settings)
        self.assert_built(self.output_of("cmake", "--build", "build", "-j2"))

    @needs("cmake", "ninja")
    def test_cmake_with_ninja_as_compiler(self):
        self.cmake("-GNinja", f"-DCMAKE_C_COMPILER={CC_INSTR}", f"-DCMAKE_CXX_COMPILER={CXX_INSTR}")
        self.assertIn("no work to do", self.call("ninja", "-C", "build").stdout)
        self.call("cmake", "--install", "build")
        self.assertEqual(self.trace("usr/bin/app"), CALLS)

    @needs("cmake")
    def test_cmake_with_make_as_launcher_of_clang(self):
        self.cmake("-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++",
                   *(f"-DCMAKE_{language}_{step}_LAUNCHER={CC_INSTR}"
                     for language in ("C", "CXX") for step in ("COMPILER", "LINKER")))

    @needs("meson", "ninja")
    def test_meson(self):
        self.write("my src/meson.build", """\
            project('sample', 'c', 'cpp')
            assert(meson.get_compiler('c').run('int main(void) { return 0; }').returncode() == 0)
            executable('app', 'app.cc', 'part.cc', cpp_pch: 'pch/sum.h',
                       link_with: shared_library('twice', 'twice.c'))
            """)
        for cc, cxx in zip(C_COMPILERS, CXX_COMPILERS):
            shutil.rmtree(self.dir / "build", ignore_errors=True)
            self.call("meson", "setup", "build", "my src",
                      env={"CC": f"{CC_INSTR} {cc}", "CXX": f"{CXX_INSTR} {cxx}"})
            self.assert_built(self.output_of("ninja", "-C", "build"))

    @needs("autoreconf", "automake", "libtoolize")
    def test_autotools_with_libtool(self):
        self.write("my src/part.cc", '#include "pch/sum.h"\nint part(void) { return sum(2); }\n')
        source = (self.dir / "my src").rename(self.dir / "build")
        self.write(source / "configure.ac", """\
            AC_INIT([sample], [1])
            AM_INIT_AUTOMAKE([foreign])
            AC_PROG_CXX
            LT_INIT([disable-static])
            AC_RUN_IFELSE([AC_LANG_PROGRAM], [], [AC_MSG_ERROR([cannot run a probe])])
            AC_CONFIG_FILES([Makefile])
            AC_OUTPUT
            """)
        self.write(source / "Makefile.am", """\
            lib_LTLIBRARIES = libtwice.la
            libtwice_la_SOURCES = twice.c part.cc
            bin_PROGRAMS = app
            app_SOURCES = app.cc
            app_LDADD = libtwice.la
            """)
        self.call("autoreconf", "-i", cwd=source)
        self.call("./configure", cwd=source, env=WRAPPERS)
        self.assertNotIn("libinstr", (source / "libtool").read_text())
        self.assert_built(self.output_of("make", "-j2", cwd=source))


class Launchers(WrapperCase):
    @needs("ccache")
    def test_ccache_hits_and_is_never_stale(self):
        self.write("app.c", PROGRAM)
        cache = {"CCACHE_DIR": self.dir / "cache", "CCACHE_LOGFILE": self.dir / "log"}
        for rule, expected in ("main", "work"), ("work", "main"), ("main", "work"):
            self.write("select.tau", f"BEGIN_EXCLUDE_LIST\n{rule}\nEND_EXCLUDE_LIST\n")
            self.write("log", "")
            self.cc("ccache", "gcc", "-MMD", "-c", "app.c", "--instr-select=select.tau", env=cache)
            self.assertEqual((self.dir / "app.d").read_text(), "app.o: app.c\n")
            self.cc("app.o")
            self.assertEqual(self.trace("./a.out"), {expected: 1})
        self.assertEqual((self.dir / "log").read_text().count("Succeeded getting cached result"), 2)

    @needs("mpicc")
    def test_mpicc(self):
        self.write("app.c", """\
            #include <mpi.h>
            int work(void) { int started; MPI_Initialized(&started); return started; }
            int main(void) { return work(); }
            """)
        for settings in {}, {"OMPI_CC": CC_INSTR, "MPICH_CC": CC_INSTR}:
            self.assertEqual(self.cc("mpicc", "app.c", env=settings).stderr, "")
            self.assert_traced()

    @needs("gfortran")
    def test_fortran_beside_c(self):
        self.write("work.c", "void work(void) {}\n")
        self.write("app.f90",
                   "interface\nsubroutine work() bind(c)\nend\nend interface\ncall work\nend\n")
        self.cc("gfortran", "app.f90", "work.c")
        self.assertEqual(self.trace("./a.out"), {"work": 1})
