"""Every program under test/cases, with gcc and clang, at -O0 and -O2.

The traced build must give the same warnings, output and exit status as the plain one. Comment
lines in a case say what else holds:

  flags: ...          more compiler flags
  only: gcc|clang     build with this compiler alone
  calls: GLOB N       the functions matching GLOB were called N times in all
  rows: GLOB N        N distinct functions match GLOB
  path: a;b;c N       this call path (a glob) was entered N times
"""
import fnmatch
import re
import shlex
import shutil

from support import ROOT, Case

DIRECTIVE = re.compile(r"^(?://|/\*) (flags|only|calls|rows|path): (.*?)(?: \*/)?\s*$", re.M)
WARNING = re.compile(r"^(\S+:\d+):\d+: warning: .*?(\[-W[^]]*\])?$", re.M)
CXX = {"gcc": "g++", "clang": "clang++"}


class Cases(Case):
    def check_case(self, source):
        directives = DIRECTIVE.findall(source.read_text(encoding="latin-1"))
        flags = [f for kind, text in directives if kind == "flags" for f in shlex.split(text)]
        for family in [text for kind, text in directives if kind == "only"] or CXX:
            for level in ("-O0", "-O2"):
                with self.subTest(family=family, level=level):
                    compiler = family if source.suffix == ".c" else CXX[family]
                    self.check_build(source, compiler, [level, *flags])
                    self.check_trace(directives)

    def check_build(self, source, compiler, flags):
        wrapper = self.wrapper_for(source)
        plain = self.call(compiler, source, *flags, "-o", "plain")
        traced = self.call(wrapper, source, *flags, "-o", "traced",
                           env={"INSTR_CC": compiler, "INSTR_CXX": compiler})
        self.assertCountEqual(WARNING.findall(traced.stderr), WARNING.findall(plain.stderr))
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        plain = self.call("./plain", status=None)
        self.assertEqual(self.call("./traced", status=plain.returncode).stdout, plain.stdout)

    def check_trace(self, directives):
        self.instr("check")
        tables = {"function": self.table("report"), "path": self.table("tree")}
        for kind, text in directives:
            if kind in ("calls", "rows", "path"):
                glob, expected = text.rsplit(" ", 1)
                column = "path" if kind == "path" else "function"
                rows = [row for row in tables[column] if fnmatch.fnmatchcase(row[column], glob)]
                got = len(rows) if kind == "rows" else sum(int(row["calls"]) for row in rows)
                self.assertEqual(got, int(expected), f"{kind}: {glob}")


for case in sorted((ROOT / "test/cases").rglob("*")):
    if case.suffix in (".c", ".cpp"):
        name = re.sub(r"\W", "_", f"test_{case.parent.name}_{case.name}")
        setattr(Cases, name, lambda self, source=case: self.check_case(source))
