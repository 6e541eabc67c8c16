"""A real program: the same result as the plain build, and the same call counts as gcov."""
import json
import unittest
from pathlib import Path

from support import CC_INSTR, ROOT, Case

DUKTAPE = Path("/usr/share/duktape")
WORKLOAD = ROOT / "test/bench/programs"
SOURCES = [f"-I{DUKTAPE}", DUKTAPE / "duktape.c", WORKLOAD / "dukmain.c", "-lm"]
GCC = {"INSTR_CC": "gcc"}


@unittest.skipUnless(DUKTAPE.exists(), "needs the package duktape-dev")
class Duktape(Case):
    def evaluate(self, program, env=None):
        return self.call(program, WORKLOAD / "work.js", 0.05, env=env).stdout

    def test_same_result(self):
        self.call("gcc", *SOURCES, "-o", "plain")
        self.call(CC_INSTR, "-O2", "-w", *SOURCES, "-o", "traced", env=GCC, timeout=600)
        self.assertEqual(self.evaluate("./traced"), self.evaluate("./plain"))
        self.instr("check")

    def test_same_counts_as_gcov(self):
        # gcov has no count for a function that gcc is forced to inline.
        self.call(CC_INSTR, "--instr-all", "--coverage", "-Dalways_inline=", "-w", *SOURCES,
                  "-o", "duk", env=GCC)
        for settings in ({}, {"INSTR_BUDGET": "5%"}, {"INSTR_MODE": "profile"}):
            with self.subTest(**settings):
                self.evaluate("./duk", settings)
                counted = self.take_gcov_counts()
                self.assertGreater(len(counted), 400)
                self.assertEqual(self.calls(), counted)

    def take_gcov_counts(self):
        files = list(self.dir.glob("*.gcda"))
        reports = self.call("gcov", "--json-format", "--stdout", *files).stdout
        for file in files:
            file.unlink()
        return {function["name"]: function["execution_count"]
                for line in reports.splitlines() for file in json.loads(line)["files"]
                for function in file["functions"] if function["execution_count"]}
