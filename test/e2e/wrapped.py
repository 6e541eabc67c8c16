"""What the tests of the wrapper share: sample sources, and comparing it with the real compiler."""
import shutil
import unittest

from support import CC_INSTR, CXX_INSTR, Case

C_COMPILERS = ("gcc", "clang")
CXX_COMPILERS = ("g++", "clang++")

PROGRAM = """\
    int puts(const char *);
    int work(void) { return puts("work") < 0; }
    int main(void) { return work(); }
    """
LIBRARY = "int twice(int x) { return 2 * x; }\n"
CALLER = "int twice(int);\nint main(void) { return twice(2) - 4; }\n"


def needs(*programs):
    missing = [p for p in programs if not shutil.which(p)]
    return unittest.skipIf(missing, f"{' and '.join(missing)} not installed")


class WrapperCase(Case):
    def cc(self, *args, **options):
        return self.call(CC_INSTR, *args, **options)

    def cxx(self, *args, **options):
        return self.call(CXX_INSTR, *args, **options)

    def trace(self, *argv):
        """Runs a program, and returns its calls by function."""
        shutil.rmtree(self.dir / "traces", ignore_errors=True)
        self.call(*argv, env={"INSTR_DIR": self.dir / "traces"})
        return self.calls("traces")

    def assert_traced(self, program="./a.out"):
        """For a build of PROGRAM."""
        self.assertEqual(self.trace(program), {"main": 1, "work": 1})

    def has_probes(self, path):
        return b"__instr_enter" in (self.dir / path).read_bytes()

    def files(self):
        return {p.relative_to(self.dir) for p in self.dir.rglob("*") if p.is_file()}

    def fates(self, *args, **options):
        """Each function's reason, from --instr-list. That of a traced one is "selected"."""
        listing = self.cc(*args, "-c", "--instr-list", **options).stdout
        rows = [line.split("\t") for line in listing.splitlines()]
        for _, _, fate, reason in rows:
            self.assertEqual(fate, "traced" if reason == "selected" else "skipped")
        return {name: reason for _, name, _, reason in rows}

    def selected(self, *args, **options):
        return {name for name, reason in self.fates(*args, **options).items()
                if reason == "selected"}

    def outcome(self, *argv, **options):
        """A command's status, its output, the files it makes, and the dependency files' text."""
        before = self.files()
        done = self.call(*argv, status=None, **options)
        made = sorted(self.files() - before)
        rules = [(self.dir / p).read_text().replace("\\\n", "").split() for p in made
                 if p.suffix == ".d"]
        for path in made:
            (self.dir / path).unlink()
        return done.returncode, done.stdout, done.stderr, made, rules

    def assert_like_compiler(self, *args, compilers=C_COMPILERS, **options):
        for compiler in compilers:
            with self.subTest(compiler=compiler, args=args):
                self.assertEqual(self.outcome(CC_INSTR, compiler, *args, **options),
                                 self.outcome(compiler, *args, **options))
